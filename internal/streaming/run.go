package streaming

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/rackfold/rackfold/internal/application"
	"github.com/rackfold/rackfold/internal/client"
	"github.com/rackfold/rackfold/internal/counters"
	"github.com/rackfold/rackfold/internal/hadoop/writable"
	"github.com/rackfold/rackfold/internal/plan"
	"github.com/rackfold/rackfold/internal/record/format"
	"github.com/rackfold/rackfold/internal/scratch"
	"github.com/rackfold/rackfold/internal/settings"
	"github.com/rackfold/rackfold/internal/ship"
	"github.com/rackfold/rackfold/internal/storage"
)

//go:embed usage.txt
var usage string

// The exit statuses are Hadoop's, apart from the last.
const (
	exitFailed      = 1
	exitBadPath     = 5
	exitInterrupted = 130
)

// Main runs a command line, and returns the exit status. console takes all that is not the job's output.
func Main(name string, args []string, console io.Writer) int {
	l, err := parse(args)
	if err != nil {
		_, _ = fmt.Fprintf(console, "%s: %v\nusage: %s -input PATH -output DIR -mapper COMMAND -reducer COMMAND (-help says more)\n", name, err, name)
		return exitFailed
	}
	if l.help {
		fmt.Print(usage)
		return 0
	}
	return exitStatus(name, console, func(ctx context.Context) error {
		defer l.store.Close()
		return l.run(ctx, console)
	})
}

// exitStatus runs a verb until Ctrl-C, and reports its error.
func exitStatus(name string, console io.Writer, run func(context.Context) error) int {
	ctx, stop := client.Interruptible()
	defer stop()
	err := run(ctx)
	if err == nil {
		return 0
	}
	_, _ = fmt.Fprintf(console, "%s: %v\n", name, err)
	if ctx.Err() != nil {
		return exitInterrupted
	}
	if _, ok := errors.AsType[plan.PathError](err); ok {
		return exitBadPath
	}
	return exitFailed
}

// compile also gathers the job's warnings.
func (l *line) compile() (*job, error) {
	j, err := compile(l.spec, l.settings)
	if err == nil && j.order.partitioning == byFile && !j.mapOnly {
		if err = l.readCuts(j.shuffled.key); err == nil {
			j, err = compile(l.spec, l.settings)
		}
	}
	if err != nil {
		return nil, err
	}
	if _, leftOut := export(l.settings); len(leftOut) > 0 {
		j.warn("%s is too long for the commands' environment, and is left out of it; ship it as a file", strings.Join(leftOut, ", "))
	}
	l.warnings = append(l.warnings, j.warnings...)
	return j, nil
}

func (l *line) run(ctx context.Context, console io.Writer) error {
	l.findPipes()
	j, err := l.compile()
	if err != nil {
		return err
	}
	for _, warning := range l.warnings {
		_, _ = fmt.Fprintf(console, "warning: %s\n", warning)
	}
	submit := func() error {
		totals, err := l.submit(ctx, l.spec, l.settings, console)
		j.warnOfOddities(totals, console)
		return err
	}
	if !l.check && l.Output != pipePath && !slices.Contains(l.Inputs, pipePath) {
		return submit()
	}
	if l.check { // its samples are small, and it reads their results
		l.settings[settings.Framework.Name] = "local"
	}
	dir, remove, err := l.tempDir()
	if err != nil {
		return err
	}
	defer remove()
	if err := l.spoolStdin(ctx, dir, j.input.layout.Kind == format.Lines); err != nil {
		return scratch.Explain(err, dir)
	}
	switch {
	case l.check:
		return l.runCheck(ctx, j, dir, console)
	case l.Output != pipePath:
		return submit()
	}
	output := storage.Join(dir, "stdout")
	l.Output = storage.Qualified(output)
	if err := submit(); err != nil {
		return err
	}
	return l.printParts(ctx, output)
}

// tempDir makes a private folder that the tasks can reach. What remove leaves, a later run clears.
func (l *line) tempDir() (dir string, remove func(), err error) {
	if home, _ := application.FindHome(l.store); home != nil && onYARN(l.settings) {
		dir, err = home.TempDir()
		return dir, func() { _ = l.store.Remove(dir) }, err
	}
	space, err := scratch.Open(l.settings, l.store)
	if err != nil {
		return "", nil, err
	}
	return space.Dirs[0], func() { _ = space.Remove() }, nil
}

// submit runs a job, and returns its counters if it succeeds.
func (l *line) submit(ctx context.Context, s spec, set settings.Settings, console io.Writer) (counters.Set, error) {
	only, err := l.step("streamjob", s, set)
	if err != nil {
		return nil, err
	}
	request, err := newRequest(l.store, set, only)
	if err != nil {
		return nil, err
	}
	request.Overwrite, request.Console, request.Background = l.overwrite, console, l.background
	outcomes, err := client.Run(ctx, request)
	if err != nil || l.background {
		return nil, err
	}
	return outcomes[0].Counters, nil
}

// readCuts reads TotalOrderPartitioner's file, which may be a shipped one.
func (l *line) readCuts(keys writable.Type) error {
	name := settings.PartitionFile.Get(l.settings)
	path, err := l.store.Resolve(name)
	if i := slices.IndexFunc(l.ships, func(file ship.File) bool { return file.Link == name }); i >= 0 {
		path, err = l.store.Resolve(storage.Qualified(l.ships[i].Path))
	}
	info, statErr := l.store.Stat(path)
	if err := cmp.Or(err, statErr); err != nil {
		return fmt.Errorf("TotalOrderPartitioner needs its cuts in %s: %w; -totalOrder finds them by itself", settings.PartitionFile.Name, err)
	}
	in, err := format.Open(l.store, format.Split{Path: path, Length: info.Size, FileSize: info.Size}, format.Layout{Kind: format.Sequence, MaxRecord: 64 << 20})
	if err != nil {
		return err
	}
	defer in.Close()
	if file := in.Sequence; file != nil {
		if file.KeyClass != keys.Class() {
			return fmt.Errorf("the cuts in %s are %q, but the mapper's keys are %s", name, file.KeyClass, keys)
		}
		for _, key, _, ok := file.Next(); ok && len(l.Cuts) <= settings.MaxReduces; _, key, _, ok = file.Next() {
			if key, err = keys.Payload(key); err != nil {
				return fmt.Errorf("%s is corrupt: %w", name, err)
			}
			l.Cuts = append(l.Cuts, bytes.Clone(key))
		}
	}
	if reduces := settings.Reduces.Get(l.settings); in.Err() == nil && len(l.Cuts) != reduces-1 {
		return fmt.Errorf("%s has %d cuts, which is for %d reducers and not %d", name, len(l.Cuts), len(l.Cuts)+1, reduces)
	}
	return in.Err()
}
