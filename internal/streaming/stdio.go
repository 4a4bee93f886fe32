package streaming

import (
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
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
	file, err := os.Create(filepath.Join(dir, "stdin"))
	if err != nil {
		return err
	}
	err = copyUntilDone(ctx, file, os.Stdin)
	path, start := file.Name(), make([]byte, 10)
	_, _ = file.ReadAt(start, 0) // a shorter stream is not compressed
	for suffix, magic := range suffixes {
		if isText && magic.MatchString(hex.EncodeToString(start)) {
			path += suffix
		}
	}
	for i, input := range l.Inputs {
		if input == pipePath {
			l.Inputs[i] = path
		}
	}
	return cmp.Or(err, file.Close(), os.Rename(file.Name(), path))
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
func (l *line) printParts(ctx context.Context, dir string) error {
	parts := 0
	others, err := eachPart(dir, func(*os.File) error { parts++; return nil })
	switch {
	case err != nil:
		return err
	case len(others) > 0:
		return fmt.Errorf("the tasks also wrote files such as %s, which a pipe cannot hold; give -output a folder", others[0])
	case parts > 1 && strings.HasPrefix(shortName(l.OutputFormat), "SequenceFile"):
		return fmt.Errorf("the tasks wrote %d SequenceFiles, and a pipe can hold only one; give -output a folder, or use one reducer", parts)
	}
	if _, err = eachPart(dir, func(part *os.File) error { return copyUntilDone(ctx, os.Stdout, part) }); errors.Is(err, syscall.EPIPE) {
		return nil
	}
	return err
}
