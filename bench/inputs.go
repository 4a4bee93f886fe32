package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"strconv"

	"github.com/rackfold/rackfold/bench/internal/dataset"
	"github.com/rackfold/rackfold/bench/internal/verify"
)

const (
	mb  = 1_000_000
	gb  = 1000 * mb
	mib = 1 << 20
)

// An input is a kind and amount of data.
type input struct {
	name string
	size int64
	// files are in the input's folder, in the order that the sides take them. With none, they take the folder.
	files []string
	// text has the same records, if the files are not plain text.
	text []string
	// generate creates the harness's output folder.
	generate func(ctx context.Context, h *harness, size int64) error
}

func words(size int64) input { return textInput("words", dataset.Words, size) }
func lines(size int64) input { return textInput("lines", dataset.Lines, size) }
func logs(size int64) input  { return textInput("logs", dataset.Logs, size) }

func textInput(name string, shape dataset.Shape, size int64) input {
	file := name + ".txt"
	generate := func(ctx context.Context, h *harness, size int64) error { return h.generateFile(ctx, file, shape, size) }
	return input{name: name, size: size, files: []string{file}, generate: generate}
}

func (h *harness) generateFile(ctx context.Context, name string, shape dataset.Shape, size int64) error {
	if err := os.MkdirAll(h.outputDir(), 0o750); err != nil {
		return err
	}
	file, err := os.Create(filepath.Join(h.outputDir(), name))
	if err != nil {
		return err
	}
	return errors.Join(shape.Write(ctx, file, h.seed, size), file.Close())
}

// teraRows come from stock Hadoop's teragen, which takes no seed.
func teraRows(size int64) input {
	generate := func(ctx context.Context, h *harness, size int64) error {
		if _, err := installHadoop(ctx, h); err != nil {
			return err
		}
		rows := strconv.FormatInt(max(1, size/verify.TeraRecordSize), 10)
		_, err := h.execute(ctx, "teragen", hadoopExampleCommand(h, "teragen", rows, h.outputDir()))
		return err
	}
	return input{name: "rows", size: size, generate: generate}
}

func (in input) scaledSize(scale float64) int64 { return max(1, int64(float64(in.size)*scale)) }

// within returns the paths of files in dir or, with none, dir itself.
func within(dir string, files []string) []string {
	if len(files) == 0 {
		return []string{dir}
	}
	paths := make([]string, len(files))
	for i, file := range files {
		paths[i] = filepath.Join(dir, file)
	}
	return paths
}

// inputDir returns the folder that holds in, generating it on first use.
func (h *harness) inputDir(ctx context.Context, in input) (string, error) {
	size := in.scaledSize(h.scale)
	dir := filepath.Join(h.workDir, "data", fmt.Sprintf("%s-%d-seed%d", in.name, size, h.seed))
	if _, err := os.Stat(dir); err == nil {
		return dir, nil
	}
	log.Println("generating", dir)
	if err := errors.Join(h.resetRunDir(), os.MkdirAll(filepath.Dir(dir), 0o750)); err != nil {
		return "", err
	}
	// The rename keeps an interrupted input from passing for a whole one.
	if err := in.generate(ctx, h, size); err != nil {
		return "", fmt.Errorf("generate %s: %w", in.name, err)
	}
	return dir, os.Rename(h.outputDir(), dir)
}

// loadPageCache reads files, and the data files in folders.
func loadPageCache(paths []string) error {
	var parts []string
	for _, path := range paths {
		more, err := verify.Parts(path)
		if err != nil {
			return err
		}
		parts = append(parts, more...)
	}
	for _, part := range parts {
		file, err := os.Open(part)
		if err != nil {
			return err
		}
		_, err = io.Copy(io.Discard, file)
		if err := errors.Join(err, file.Close()); err != nil {
			return err
		}
	}
	return nil
}
