package streaming

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// pipePath stands for stdin as an input, and for stdout as the output.
const pipePath = "-"

// spoolStdin makes it a file, so that it can be split and read again.
func (l *line) spoolStdin(ctx context.Context, dir string) error {
	if !slices.Contains(l.Inputs, pipePath) {
		return nil
	}
	file, err := os.Create(filepath.Join(dir, "stdin"))
	if err != nil {
		return err
	}
	for i, input := range l.Inputs {
		if input == pipePath {
			l.Inputs[i] = file.Name()
		}
	}
	return cmp.Or(copyUntilDone(ctx, file, os.Stdin), file.Close())
}

// copyUntilDone gives up when ctx is done, even in a read or a write that would block for ever.
func copyUntilDone(ctx context.Context, dst io.Writer, src io.Reader) error {
	done := make(chan error, 1)
	go func() {
		_, err := io.Copy(dst, src)
		done <- err
	}()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// eachPart opens an output's part files, in order. Those that it returns are the tasks' other files.
func eachPart(dir string, use func(*os.File) error) (others []string, err error) {
	err = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || entry.IsDir() || strings.HasPrefix(entry.Name(), "_"):
			return err
		case !strings.HasPrefix(entry.Name(), "part-"):
			others = append(others, entry.Name())
			return nil
		}
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		return cmp.Or(use(file), file.Close())
	})
	return others, err
}

// printParts takes it for success if the reader has had enough, as head does.
func printParts(ctx context.Context, dir string) error {
	others, err := eachPart(dir, func(part *os.File) error { return copyUntilDone(ctx, os.Stdout, part) })
	switch {
	case errors.Is(err, syscall.EPIPE):
		return nil
	case err == nil && len(others) > 0:
		return fmt.Errorf("the tasks also wrote files such as %s, which a pipe cannot hold; give -output a folder", others[0])
	default:
		return err
	}
}
