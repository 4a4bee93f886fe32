// Package wire is what a coordinator and its workers say to each other.
//
// Both ends are the same binary, so the encoding needs no versions. It is gob and not JSON because
// file names and keys need not be UTF-8.
package wire

import (
	"encoding/gob"
	"io"
	"sync"

	"github.com/rackfold/rackfold/internal/counters"
	"github.com/rackfold/rackfold/internal/ids"
	"github.com/rackfold/rackfold/internal/record/format"
	"github.com/rackfold/rackfold/internal/record/shuffle"
	"github.com/rackfold/rackfold/internal/settings"
	"github.com/rackfold/rackfold/internal/storage"
)

// Order goes to a worker.
type Order struct {
	// Program comes with the first order.
	Program *Program
	// Run starts an attempt, once the one before has been reported.
	Run *Assignment
	// Outputs are for the running reduce attempt.
	Outputs []shuffle.MapOutput
	// Dump asks a hung worker to put its stacks in the attempt's log.
	Dump bool
}

// Program is all that a worker needs to build the client's plan again.
type Program struct {
	Plan        string // the name of its function
	Args        []byte
	Settings    settings.Settings
	Fingerprint string
	Flags       map[string]string // those of package flag that the client has set
	// SideFiles has, by the path that the plan gave, where a copy is that every host can read.
	SideFiles map[string]string
}

// Assignment is one attempt.
type Assignment struct {
	Attempt  ids.Attempt
	Settings settings.Settings
	Maps     int
	Reduces  int
	// Inputs has a map's one input, or all of the job's for a sample.
	Inputs []Input
	Order  int      // a map's place in input order, which is the order of equal keys' values
	Cuts   [][]byte // of a total order

	Scratch string
	// SharedDir takes what later jobs read, if they may run on other hosts.
	SharedDir  string
	Shipped    string // the folder that the plan's Setup filled
	OutputDir  string // empty if the job writes no folder
	Log        string // empty leaves what it prints where the worker's output goes
	Secret     []byte // signs fetches
	ShuffleJob string // see shuffle.Options.Job
	Probe      *Probe // nil unless a replay is narrowing a failure down
}

// Probe gives a mapper only the records from From up to To, counted from 0, and asks to see record Show.
type Probe struct{ From, To, Show int64 }

// Probed answers a Probe: how many records were read, and the one that was asked for.
type Probed struct {
	Records int64
	File    string
	Offset  int64
	Size    int
	Text    []byte // its start
}

// Input is splits, in input order, for one of a job's sources.
type Input struct {
	Source int
	Splits []format.Split
}

// Report comes from a worker. One with neither Result nor Failure only tells of progress.
type Report struct {
	Attempt  ids.Attempt
	Progress float64
	// InputBytes is a reducer's, once it knows.
	InputBytes int64
	// Worked is set if it has done anything since its last report. Else Stall may say what it waits for.
	Worked bool
	Stall  string
	// Dumped answers Order.Dump.
	Dumped bool
	// Lost is a map's output that a reducer cannot get, and waits to have made again.
	Lost     *Failure
	Counters counters.Set
	Result   *Result
	Failure  *Failure
	Profile  []byte // of the CPU, if one was asked for
	Work     *Work  // comes with Result or Failure
	Probed   *Probed
}

// Result is what a successful attempt made.
type Result struct {
	Files     []string // for the job's output
	MapOutput shuffle.MapOutput
	Digest    uint64 // of that
	Cuts      [][]byte
	Stored    map[int]storage.Info // by channel
	Bad       BadRecords
}

// BadRecords is those that an attempt skipped.
type BadRecords struct {
	Count int
	File  string
	Last  string // its error
}

// Failure is why an attempt failed.
type Failure struct {
	Message string
	// Fatal is set if another attempt would fail in the same way.
	Fatal bool
	// DiskFull is as bad, unless there is another host.
	DiskFull bool
	// LostMap is the attempt whose output a reducer could not read, if that was the cause.
	LostMap *ids.Attempt
}

// Conn sends messages of type Out and receives those of type In.
type Conn[In, Out any] struct {
	decoder *gob.Decoder
	sending sync.Mutex
	encoder *gob.Encoder
}

// NewConn wraps one end of a stream.
func NewConn[In, Out any](stream io.ReadWriter) *Conn[In, Out] {
	return &Conn[In, Out]{decoder: gob.NewDecoder(stream), encoder: gob.NewEncoder(stream)}
}

// Send is safe for concurrent use.
func (c *Conn[In, Out]) Send(message Out) error {
	c.sending.Lock()
	defer c.sending.Unlock()
	return c.encoder.Encode(message)
}

// Receive waits for the next message.
func (c *Conn[In, Out]) Receive() (message In, err error) {
	err = c.decoder.Decode(&message)
	return message, err
}
