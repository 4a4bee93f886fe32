package jobtool

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/rackfold/rackfold/internal/admin"
	"github.com/rackfold/rackfold/internal/ids"
	"github.com/rackfold/rackfold/internal/mount"
	"github.com/rackfold/rackfold/internal/replay"
)

// Replay fails if the attempt does, unless it was to find the record at fault, and did.
func Replay(ctx context.Context, store *mount.Table, args []string, out io.Writer) (err error) {
	var options replay.Options
	flags := newFlags()
	bisect := flags.Bool("bisect", false, "")
	flags.StringVar(&options.Program, "program", "", "")
	flags.StringVar(&options.Files, "files", "", "")
	if flags.Parse(args) != nil || flags.NArg() != 1 {
		return admin.ErrUsage
	}
	id := &options.Attempt
	if err := id.UnmarshalText([]byte(flags.Arg(0))); err != nil {
		return err
	} else if id.Task.Kind == ids.Reduce {
		return fmt.Errorf("%s is a reducer, whose input went with the run; only a map can be replayed", id)
	}
	j, err := Find(ctx, store, id.Task.Job.String())
	if err != nil {
		return err
	}
	if j.Attempt(*id) == nil {
		return fmt.Errorf("%s has no %s; rackfold job -status %[1]s names the one that failed", j.ID, id)
	}
	options.RunDir = j.Run.Dir
	m, err := replay.Open(store, options)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, m.Close()) }()
	report, err := m.Run(nil, os.Stderr)
	switch {
	case err != nil:
	case report.Failure == nil:
		_, err = fmt.Fprintf(out, "%s succeeds here. Its output was thrown away.\n", id)
	case *bisect:
		fmt.Fprintf(os.Stderr, "%s fails: %s\nLooking for the record...\n", id, report.Failure.Message)
		err = m.Bisect(report.Failure, out)
	default:
		err = fmt.Errorf("%s fails: %s", id, report.Failure.Message)
	}
	return err
}
