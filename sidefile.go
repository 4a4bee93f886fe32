package rackfold

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"math"
	"sync"

	"github.com/rackfold/rackfold/internal/mount"
	"github.com/rackfold/rackfold/internal/record/compress"
	"github.com/rackfold/rackfold/internal/task"
)

// SideFile declares a file that every task needs, such as a list of stop words, and returns the function
// by which mappers and reducers get its content. load runs once in each worker, on first use. Its reader
// is decompressed as for [Plan.Lines], and has no byte order mark. Its error fails the job.
//
// The result counts against each worker's memory, and must not be changed. For a large table, use [Join].
func SideFile[T any](p *Plan, path string, load func(file io.Reader) (T, error)) func() T {
	p.sideFiles = append(p.sideFiles, path)
	return sync.OnceValue(func() T {
		content, err := loadSideFile(p, path, load)
		if err != nil {
			panic(task.FatalError{Err: fmt.Errorf("side file %s: %w", path, err)})
		}
		return content
	})
}

func loadSideFile[T any](p *Plan, written string, load func(io.Reader) (T, error)) (content T, err error) {
	store := &mount.Table{Settings: p.settings}
	defer store.Close()
	path, err := store.Resolve(cmp.Or(p.stagedFiles[written], written))
	if err != nil {
		return content, err
	}
	file, err := store.Open(path)
	if err != nil {
		return content, err
	}
	defer func() { _ = file.Close() }()
	text := bufio.NewReader(io.NewSectionReader(file, 0, math.MaxInt64))
	if codec, _ := compress.Of(path); codec != nil { // load may know a suffix that we do not
		expanded, err := codec.NewReader(text)
		if err != nil {
			return content, err
		}
		defer func() { _ = expanded.Close() }()
		text = bufio.NewReader(expanded)
	}
	if first, _, err := text.ReadRune(); err == nil && first != '\ufeff' {
		_ = text.UnreadRune() // cannot fail after a ReadRune
	}
	return load(text)
}
