package streaming

import (
	"bufio"
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"github.com/rackfold/rackfold/internal/storage"
)

// pipePath stands for stdin as an input, and for stdout as the output.
const pipePath = "-"

// findPipes knows the streams by their paths too, which in a worker would mean the worker's own.
func (l *line) findPipes() {
	for i, input := range l.Inputs {
		if input == "/dev/stdin" {
			l.Inputs[i] = pipePath
		}
	}
	if l.Output == "/dev/stdout" {
		l.Output = pipePath
	}
}

// suffixes stand in for the name that tells how a file is compressed, by how a stream starts.
var suffixes = map[string]*regexp.Regexp{
	".gz": regexp.MustCompile(`^1f8b08`), ".zst": regexp.MustCompile(`^28b52ffd`), ".bz2": regexp.MustCompile(`^425a683.314159265359`),
}

// spoolStdin makes it a file, so that it can be split and read again.
func (l *line) spoolStdin(ctx context.Context, dir string, isText bool) error {
	if !slices.Contains(l.Inputs, pipePath) {
		return nil
	}
	stdin, file := bufio.NewReaderSize(os.Stdin, 256<<10), storage.Join(dir, "stdin")
	err := untilDone(ctx, func() error {
		start, _ := stdin.Peek(10) // a shorter stream is not compressed
		for suffix, magic := range suffixes {
			if isText && magic.MatchString(hex.EncodeToString(start)) {
				file += suffix
			}
		}
		spool, err := l.store.Create(file, storage.CreateOptions{Temporary: true})
		if err != nil {
			return err
		}
		_, err = stdin.WriteTo(spool)
		return cmp.Or(err, spool.Close())
	})
	for i, input := range l.Inputs {
		if input == pipePath && err == nil {
			l.Inputs[i] = storage.Qualified(file)
		}
	}
	return err
}

// untilDone gives up when ctx is done, even in a read or a write that would block for ever.
func untilDone(ctx context.Context, work func() error) error {
	done := make(chan error, 1)
	go func() { done <- work() }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// listParts returns an output's part files in order, and the names of the tasks' other files.
func (l *line) listParts(dir string) (parts, others []string, err error) {
	files, err := l.store.Collect(dir)
	for _, file := range files {
		if name := path.Base(file); strings.HasPrefix(name, "part-") {
			parts = append(parts, file)
		} else if !strings.HasPrefix(name, "_") {
			others = append(others, name)
		}
	}
	return parts, others, err
}

// printParts takes it for success if the reader has had enough, as head does.
func (l *line) printParts(ctx context.Context, dir string) error {
	parts, others, err := l.listParts(dir)
	switch {
	case err != nil:
		return err
	case len(others) > 0:
		return fmt.Errorf("the tasks also wrote files such as %s, which a pipe cannot hold; give -output a folder", others[0])
	case len(parts) > 1 && strings.HasPrefix(shortName(l.OutputFormat), "SequenceFile"):
		return fmt.Errorf("the tasks wrote %d SequenceFiles, and a pipe can hold only one; give -output a folder, or use one reducer", len(parts))
	}
	for _, part := range parts {
		if err := untilDone(ctx, func() error { return storage.CopyTo(os.Stdout, l.store, part) }); errors.Is(err, syscall.EPIPE) {
			break
		} else if err != nil {
			return err
		}
	}
	return nil
}
