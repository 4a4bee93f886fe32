package rackfold

import (
	"errors"
	"io"
	"strconv"

	"github.com/rackfold/rackfold/internal/settings"
)

// Option changes how one step runs.
type Option interface{ applyToStep(*stepOptions) error }

// RunOption changes how [Run] runs a plan.
type RunOption interface{ applyToRun(*runOptions) error }

type stepOptions struct {
	settings    settings.Settings
	totalOrder  bool
	byKey       bool
	partitioner any // a Partitioner or a func(K, int) int, of the step's types if the user has made no mistake
	dialect     *Dialect
	header      []string
	ties
}

type runOptions struct {
	settings         settings.Settings
	overwrite, quiet bool
	console          io.Writer
	rerun            []string
	watch            func(JobResult)
}

type (
	stepOption func(*stepOptions)
	runOption  func(*runOptions)
)

func (o stepOption) applyToStep(options *stepOptions) error { o(options); return nil }
func (o runOption) applyToRun(options *runOptions) error    { o(options); return nil }

// Setting is a key and its value. As an [Option] it holds for that step's job, and beats the command
// line; as a [RunOption] it holds for every job.
type Setting struct{ key, value string }

func (s Setting) applyToStep(options *stepOptions) error { return options.settings.Set(s.key, s.value) }
func (s Setting) applyToRun(options *runOptions) error   { return options.settings.Set(s.key, s.value) }

// Set is what -D key=value is on the command line.
func Set(key, value string) Setting { return Setting{key, value} }

// Reducers sets the number of reducers, and so of part files. Unset, it follows from the input's size.
func Reducers(n int) Setting { return Set(settings.Reduces.Name, strconv.Itoa(n)) }

// TotalOrder partitions keys by ranges, which a sample of the input finds, so that the part files, one
// after another, are in key order. Without it, only each part is.
func TotalOrder() Option { return stepOption(func(o *stepOptions) { o.totalOrder = true }) }

// Partitioner returns the reducer for a record, from 0 to reduces-1.
type Partitioner[K, V any] func(key K, val V, reduces int) int

// PartitionBy replaces the default partitioner, which hashes the key. A key that partitioner sends to
// several reducers is reduced in each.
func PartitionBy[K, V any](partitioner Partitioner[K, V]) Option {
	return stepOption(func(o *stepOptions) { o.partitioner = partitioner })
}

// PartitionByKey is [PartitionBy] for a partitioner that needs only the key, as those of a join or of
// [Aggregate] must.
func PartitionByKey[K any](partitioner func(key K, reduces int) int) Option {
	return stepOption(func(o *stepOptions) { o.partitioner = partitioner })
}

// ByKey makes a write put each key's records in a folder of their own inside the output, which is named
// after the key, with - between its fields. Bytes that a name cannot have are escaped as in a URL. Where
// many keys come mixed, it writes many small files, so sort or reduce by the key first.
func ByKey() Option { return stepOption(func(o *stepOptions) { o.byKey = true }) }

var errByKey = errors.New("ByKey is an option only of WriteText, WriteCSV, WriteTSV, WriteJSON and Write")

// Overwrite lets a job replace an output folder that holds only what an earlier job wrote there.
// A plan of several jobs then runs them all, and skips none as up to date.
func Overwrite() RunOption { return runOption(func(o *runOptions) { o.overwrite = true }) }

// Console shows warnings, progress and counters on w. Without it, [Run] prints nothing.
func Console(w io.Writer) RunOption { return runOption(func(o *runOptions) { o.console = w }) }

func (p *Plan) stepOptions(inherited settings.Settings, options []Option) stepOptions {
	step := stepOptions{settings: inherited.With(nil)}
	for _, option := range options {
		p.refuse(option.applyToStep(&step))
	}
	return step
}
