package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/rackfold/rackfold/bench/internal/verify"
	"github.com/rackfold/rackfold/internal/record/compress"
)

const (
	formatBytes = 300 * mb
	// packedParts gives each core whole files, since most codecs cannot be split.
	packedParts = 8
)

// formatJobs read and write each format, with cat as mapper and reducer.
var formatJobs = []job{
	codecJob("gzip"), codecJob("deflate"), codecJob("zstd"), codecJob("snappy"), codecJob("lz4"), codecJob("bzip2"),
	formatJob("sequence",
		[]string{"-inputformat", "org.apache.hadoop.mapred.SequenceFileAsTextInputFormat"},
		[]string{"-outputformat", "org.apache.hadoop.mapred.SequenceFileOutputFormat"}),
}

func formatJob(name string, reading, writing []string) job {
	j := job{name: "streaming-" + name, input: packedLogs(name, writing), rules: verify.Shuffle, packed: true, targets: streamingTargets}
	return streaming(j, "", slices.Concat(writing, reading, catAndCat)...)
}

func codecJob(name string) job {
	codec := compress.Named(name)
	j := formatJob(name, nil, defines("mapreduce.output.fileoutputformat.compress=true", "mapreduce.output.fileoutputformat.compress.codec="+codec.Class))
	j.ownTime = func(h *harness, inputs []string) (time.Duration, error) {
		return codecTime(codec, inputs[0], h.outputDir())
	}
	if name == "zstd" { // Hadoop reads it only through its native library
		j.peers, j.targets = nil, nil
	}
	plainJob := streaming(job{input: logs(formatBytes), rules: verify.Shuffle}, "", catAndCat...)
	return j.beside("plain text", plainJob, withinOwnTime(1.25, "the codec's"))
}

// packedLogs are written by a job with those arguments, in the order of the plain file.
func packedLogs(format string, writing []string) input {
	in := logs(formatBytes)
	in.name, in.text, in.files = "logs-as-"+format, in.files, []string{"packed"}
	generateText := in.generate
	in.generate = func(ctx context.Context, h *harness, size int64) error {
		if err := generateText(ctx, h, size); err != nil {
			return err
		}
		_, err := firstLine(ctx, h.rackfoldPath, slices.Concat(
			[]string{"streaming"}, rackfoldSettings(h, fmt.Sprint("fs.local.block.size=", size/packedParts+1)), writing,
			[]string{"-mapper", "cat", "-reducer", "NONE", "-input", filepath.Join(h.outputDir(), in.text[0]), "-output", filepath.Join(h.outputDir(), in.files[0])},
		)...)
		return err
	}
	return in
}

// unpack replaces each part of the output with its text.
func (h *harness) unpack(ctx context.Context) error {
	parts, err := verify.Parts(h.outputDir())
	for _, part := range parts {
		if err == nil {
			_, err = firstLine(ctx, "sh", "-ec", `"$0" fs -text "$1" > "$1.txt"; rm "$1"`, h.rackfoldPath, part)
		}
	}
	return err
}

// codecTime is what one core takes to expand the input and to compress the output, in memory.
func codecTime(codec *compress.Codec, packedDir, textDir string) (spent time.Duration, err error) {
	decoder, encoder := codec.NewDecoder(), codec.NewEncoder()
	for dir, code := range map[string]func([]byte) error{
		packedDir: func(data []byte) error {
			err := decoder.Reset(bytes.NewReader(data))
			if err == nil {
				_, err = io.Copy(io.Discard, decoder)
			}
			return err
		},
		textDir: func(data []byte) error {
			encoder.Reset(io.Discard)
			_, err := encoder.Write(data)
			return errors.Join(err, encoder.Close())
		},
	} {
		parts, err := verify.Parts(dir)
		if err != nil {
			return 0, err
		}
		for _, part := range parts {
			data, err := os.ReadFile(part)
			start := time.Now()
			if err := errors.Join(err, code(data)); err != nil {
				return 0, err
			}
			spent += time.Since(start)
		}
	}
	return spent, nil
}
