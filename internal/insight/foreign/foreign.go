// Package foreign reads other engines' histories into the model, as far as locality and skew need.
package foreign

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/klauspost/compress/zstd"

	"github.com/rackfold/rackfold/internal/control/events"
	"github.com/rackfold/rackfold/internal/insight/model"
	"github.com/rackfold/rackfold/internal/storage"
)

// Read takes a .jhist file, or a Spark event log, which may be a folder. A path with no scheme is on this
// machine if there is such a file, since histories are so often copied out.
func Read(store storage.Store, written string) (*model.Run, error) {
	resolved, err := filepath.Abs(written)
	var info storage.Info
	if err == nil {
		info, err = store.Stat(resolved)
	}
	if err != nil {
		if resolved, err = store.Resolve(written); err == nil {
			info, err = store.Stat(resolved)
		}
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s is neither a file nor a job's id, such as job_1700000000000_0001", written)
	}
	parts := []storage.Info{info}
	if err == nil && info.Kind == storage.Folder {
		parts, err = rolledParts(store, resolved)
	}
	if err != nil {
		return nil, err
	}
	whole, filling := io.Pipe()
	defer func() { _ = whole.Close() }() // which ends the copying
	go func() {
		var err error
		for i := 0; i < len(parts) && err == nil; i++ {
			err = storage.CopyTo(filling, store, parts[i].Path)
		}
		filling.CloseWithError(err)
	}()
	run, err := Parse(whole)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", written, err)
	}
	return run, nil
}

// rolledParts returns the files events_1_APP, events_2_APP and so on.
func rolledParts(store storage.Store, dir string) ([]storage.Info, error) {
	parts, err := store.List(dir)
	parts = slices.DeleteFunc(parts, func(part storage.Info) bool { return !strings.HasPrefix(path.Base(part.Path), "events_") })
	slices.SortFunc(parts, func(a, b storage.Info) int { return cmp.Or(len(a.Path)-len(b.Path), cmp.Compare(a.Path, b.Path)) })
	if err == nil && len(parts) == 0 {
		err = fmt.Errorf("%s is a folder, but not that of one Spark application, such as eventlog_v2_app-1; name a file in it", dir)
	}
	return parts, err
}

// Parse tells a history's kind by its content.
func Parse(r io.Reader) (*model.Run, error) {
	in := bufio.NewReaderSize(r, 64<<10)
	start, err := in.Peek(4096)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	starts := func(text string) bool { return bytes.HasPrefix(start, []byte(text)) }
	switch {
	case starts("Avro-"):
		return parseJobHistory(in)
	case starts(`{"Event":`):
		return parseSpark(in)
	case starts("\x28\xb5\x2f\xfd"):
		expanded, err := zstd.NewReader(in, zstd.WithDecoderConcurrency(1))
		if err != nil {
			return nil, err
		}
		defer expanded.Close()
		return parseSpark(expanded)
	case bytes.Contains(start, []byte("TEZ_")) || bytes.Contains(start, []byte("org.apache.tez")):
		return nil, errors.New("this is Tez's history, which the doctor cannot read; Tez's own UI shows its locality counters")
	case starts("LZ4Block") || starts("\x82SNAPPY") || starts("ZV"):
		return nil, errors.New("a Spark event log in lz4, snappy or lzf cannot be read; have it written with --conf spark.eventLog.compression.codec=zstd")
	default:
		return nil, errors.New("this is neither MapReduce's .jhist nor a Spark event log")
	}
}

// levels has both engines' words.
var levels = map[string]string{
	"PROCESS_LOCAL": events.NodeLocal, "NODE_LOCAL": events.NodeLocal, "RACK_LOCAL": events.RackLocal, "OFF_SWITCH": events.OffSwitch, "ANY": events.OffSwitch,
}

// replay tells events to a model in the order of their times.
func replay(engine model.Engine, started int64, told []events.Event) *model.Run {
	slices.SortStableFunc(told, func(a, b events.Event) int { return a.Time.Compare(b.Time) })
	run := model.New(started)
	run.Engine = engine
	for _, event := range told {
		run.Hear(event)
	}
	run.Jobs = slices.DeleteFunc(run.Jobs, func(j *model.Job) bool { return j.Start.IsZero() })
	slices.SortFunc(run.Jobs, func(a, b *model.Job) int { return cmp.Compare(a.ID.Number, b.ID.Number) })
	return run
}
