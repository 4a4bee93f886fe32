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
)

// Order goes to a worker.
type Order struct {
	// Program comes with the first order.
	Program *Program
	// Run starts an attempt, once the one before has been reported.
	Run *Assignment
	// Outputs are for the running reduce attempt.
	Outputs []shuffle.MapOutput
}

// Program is all that a worker needs to build the client's plan again.
type Program struct {
	Plan        string // the name of its function
	Args        []byte
	Settings    settings.Settings
	Fingerprint string
}

// Assignment is one attempt.
type Assignment struct {
	Attempt  ids.Attempt
	Settings settings.Settings
	Maps     int
	Reduces  int
	// Splits has a map's one split, or all of the job's for a sample.
	Splits []format.Split
	Cuts   [][]byte // of a total order

	Scratch   string
	OutputDir string
	Log       string
	Secret    []byte // signs fetches
}

// Report comes from a worker. One with neither Result nor Failure only tells of progress.
type Report struct {
	Attempt  ids.Attempt
	Progress float64
	Counters counters.Set
	Result   *Result
	Failure  *Failure
}

// Result is what a successful attempt made.
type Result struct {
	Files     []string // for the job's output
	MapOutput shuffle.MapOutput
	Cuts      [][]byte
}

// Failure is why an attempt failed.
type Failure struct {
	Message string
	// Fatal is set if another attempt would fail in the same way.
	Fatal bool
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
