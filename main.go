package rackfold

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/rackfold/rackfold/internal/client"
	"github.com/rackfold/rackfold/internal/cmdline"
)

// The exit statuses of [Command].
const (
	exitFailed      = 1
	exitUsage       = 2
	exitInterrupted = 130
)

// Main is the whole main function of a program with one plan: [Init], then [Command], then exit.
func Main[A any](plan func(*Plan, A)) {
	Init(plan)
	os.Exit(Command(filepath.Base(os.Args[0]), plan, os.Args[1:]))
}

// Command runs a plan that was given to [Init], from a command line. It shows progress, counters and
// errors on stderr, stops on Ctrl-C, and returns the exit status: 0, 1 if the plan failed, 2 for a wrong
// command line, or 130 if it was interrupted. name is how the usage text calls the command.
//
// The fields of A are the arguments, in order. A field tagged `flag:"name"` is the flag --name instead.
// The tags `help:"..."` and `default:"..."` serve both. The last argument may be a slice, which takes
// the rest. Every command also has -D key=value, -conf FILE, --overwrite, --quiet, --sample N%,
// --rerun STEP, --cpuprofile FILE and --help.
func Command[A any](name string, plan func(*Plan, A), args []string) int {
	var planArgs A
	line, err := cmdline.Parse(name, &planArgs, args)
	if help, asked := errors.AsType[cmdline.Help](err); asked {
		fmt.Print(help)
		return 0
	}
	if err != nil {
		fmt.Fprintf(os.Stderr, "%s: %v\n", name, err)
		return exitUsage
	}
	ctx, stop := client.Interruptible()
	defer stop()
	_, err = Run(ctx, plan, planArgs, runOption(func(o *runOptions) {
		o.settings, o.overwrite, o.quiet, o.rerun, o.console = line.Settings, line.Overwrite, line.Quiet, line.Rerun, os.Stderr
	}))
	if err == nil {
		return 0
	}
	fmt.Fprintf(os.Stderr, "%s: %v\n", name, err)
	if ctx.Err() != nil {
		return exitInterrupted
	}
	if errors.As(err, new(refusal)) {
		return exitUsage
	}
	return exitFailed
}
