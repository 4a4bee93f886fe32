// Package fsshell is "hadoop fs": the commands that scripts use around a job, with Hadoop's layouts, error
// lines and exit statuses, since those scripts parse them.
package fsshell

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
	"syscall"

	"github.com/rackfold/rackfold/internal/mount"
	"github.com/rackfold/rackfold/internal/settings"
	"github.com/rackfold/rackfold/internal/storage"
)

// Shell runs commands.
type Shell struct {
	// Store holds the paths that commands name. Local holds the other end of a -put or a -get. If nil, the settings give both.
	Store, Local storage.Editor
	In           io.Reader
	Out, Err     io.Writer
}

const (
	statusFailed = 1
	statusUsage  = 255
)

// Run takes the arguments after "fs", and returns the exit status.
func (s Shell) Run(args []string) int {
	set, args, err := settings.ForTool(args)
	table := &mount.Table{Settings: set, Tidy: true}
	if s.Store == nil {
		s.Store, s.Local = table, &mount.Table{Settings: set.With(settings.Settings{settings.DefaultFS.Name: "file:///"}), Tidy: true}
	}
	switch {
	case err != nil:
		say(s.Err, "fs: %v", err)
		return statusUsage
	case len(args) == 0:
		printUsage(s.Err)
		return statusUsage
	case slices.Contains([]string{"-help", "-usage", "--help", "-h"}, args[0]):
		printUsage(s.Out)
		return 0
	}
	i := slices.IndexFunc(commands, func(c command) bool { return c.name == args[0] })
	if i < 0 {
		say(s.Err, "%s: Unknown command", args[0])
		printUsage(s.Err)
		return statusUsage
	}
	return s.run(commands[i], table, args[1:])
}

func (s Shell) run(command command, table *mount.Table, args []string) int {
	c := &call{Shell: s, table: table, verb: command.name[1:]}
	var err error
	if c.flags, c.args, err = command.parse(args); err == nil {
		err = command.run(c)
	}
	if _, misuse := errors.AsType[usageError](err); misuse {
		say(s.Err, "%s: %v\n%s %s %s", command.name, err, usagePrefix, command.name, command.usage)
		return statusUsage
	}
	c.report(err)
	return c.status
}

// A call is one run of a command. A path that fails is reported, and the others still get their turn.
type call struct {
	Shell
	table  *mount.Table
	verb   string
	flags  map[string]bool
	args   []string
	status int
}

func (c *call) report(err error) {
	if err != nil {
		say(c.Err, "%s: %v", c.verb, err)
		c.status = statusFailed
	}
}

func (c *call) println(line string) error {
	_, err := fmt.Fprintln(c.Out, line)
	return err
}

// say is for messages, whose own failure there is no way to report.
func say(w io.Writer, format string, args ...any) { _, _ = fmt.Fprintf(w, format+"\n", args...) }

// A problem is an error in Hadoop's words.
type problem string

func (p problem) Error() string { return string(p) }

const (
	errMissing   problem = "No such file or directory"
	errExists    problem = "File exists"
	errFolder    problem = "Is a directory"
	errNotFolder problem = "Is not a directory"
)

// pathError says which path an error is about.
type pathError struct {
	name string
	err  error
}

func (e pathError) Error() string { return fmt.Sprintf("`%s': %v", e.name, e.err) }
func (e pathError) Unwrap() error { return e.err }

// about names the path as the user knows it, in place of the system's own account of the call that failed.
func about(name string, err error) error {
	if _, named := errors.AsType[pathError](err); named || err == nil {
		return err
	}
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		err = problem(strings.ToUpper(errno.Error()[:1]) + errno.Error()[1:])
	}
	return pathError{name, err}
}

func isAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}
