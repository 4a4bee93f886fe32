// Package events is the one record of a run: JSON Lines, described in docs/formats.md.
package events

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"net/url"
	"time"

	"github.com/rackfold/rackfold/internal/counters"
	"github.com/rackfold/rackfold/internal/ids"
	"github.com/rackfold/rackfold/internal/record/commit"
	"github.com/rackfold/rackfold/internal/settings"
	"github.com/rackfold/rackfold/internal/storage"
	"github.com/rackfold/rackfold/internal/wire"
)

// Version rises only when an older reader would misread a log. New types and fields leave it alone.
const Version = 1

// Type says what happened, and so which fields are set.
type Type string

// The types of event.
const (
	LogStarted       Type = "log_started"
	MasterStarted    Type = "master_started"
	RunEnded         Type = "run_ended"
	JobWaiting       Type = "job_waiting"
	JobReused        Type = "job_reused"
	JobSubmitted     Type = "job_submitted"
	HostsSeen        Type = "hosts_seen"
	WorkerStarted    Type = "worker_started"
	WorkerExited     Type = "worker_exited"
	AttemptStarted   Type = "attempt_started"
	AttemptSucceeded Type = "attempt_succeeded"
	AttemptFailed    Type = "attempt_failed"
	AttemptKilled    Type = "attempt_killed"
	AttemptRevoked   Type = "attempt_revoked"
	TaskDropped      Type = "task_dropped"
	HostAvoided      Type = "host_avoided"
	HostLost         Type = "host_lost"
	JobProgress      Type = "job_progress"
	JobCommitting    Type = "job_committing"
	JobSucceeded     Type = "job_succeeded"
	JobFailed        Type = "job_failed"
	JobKilled        Type = "job_killed"
	Warning          Type = "warning"
	JobSkipped       Type = "job_skipped"
	BadRecordsKept   Type = "bad_records_kept"
)

// Event is one line of the log.
type Event struct {
	Time    time.Time   `json:"time"`
	Type    Type        `json:"type"`
	Version int         `json:"version,omitzero"`
	Job     ids.Job     `json:"job,omitzero"`
	Attempt ids.Attempt `json:"attempt,omitzero"`
	Worker  int         `json:"worker,omitzero"`
	PID     int         `json:"pid,omitzero"`
	Host    string      `json:"host,omitzero"`
	Rack    string      `json:"rack,omitzero"`

	Plan      *Plan         `json:"plan,omitzero"`
	Placement *Placement    `json:"placement,omitzero"`
	Progress  *Progress     `json:"progress,omitzero"`
	Files     []commit.File `json:"files,omitzero"`
	Counters  counters.Set  `json:"counters,omitzero"`
	Error     string        `json:"error,omitzero"`
	Kept      *Kept         `json:"kept,omitzero"`
	Work      *wire.Work    `json:"work,omitzero"`
	Hosts     []Host        `json:"hosts,omitzero"`
	Simulated bool          `json:"simulated,omitzero"`
	// Submitted is when YARN was given the application.
	Submitted time.Time `json:"submitted,omitzero"`
	// Stored is the files of the records that a job keeps for its client.
	Stored []Split `json:"stored,omitzero"`
	// Result lets another ApplicationMaster of the same run take an attempt's success over.
	Result json.RawMessage `json:"result,omitzero"`
	// Log names the attempt's log, if it has one, in the folder "logs" beside the event log.
	Log string `json:"log,omitzero"`
}

// About returns the job that an event belongs to, if any.
func (e Event) About() ids.Job { return cmp.Or(e.Job, e.Attempt.Task.Job) }

// Plan is a job as submitted.
type Plan struct {
	Name     string            `json:"name"`
	Output   string            `json:"output,omitzero"` // a URI
	After    []ids.Job         `json:"after,omitzero"`  // the jobs that it waited for
	Reduces  int               `json:"reduces"`
	Splits   []Split           `json:"splits"`   // by map number
	Settings settings.Settings `json:"settings"` // masked
}

// Split is a map's input: bytes of a file or, if there is none, row numbers.
type Split struct {
	File   string   `json:"file,omitzero"` // a URI
	Start  int64    `json:"start"`
	Length int64    `json:"length"`
	Order  int      `json:"order"`
	Hosts  []string `json:"hosts,omitzero"`
	// Then is what else the same map reads.
	Then []Split `json:"then,omitzero"`
}

// All returns the split, and then the others that its map reads.
func (s Split) All() []Split { return append([]Split{s}, s.Then...) }

func (s Split) String() string {
	return fmt.Sprintf("%s:%d+%d", cmp.Or(Path(s.File), "rows"), s.Start, s.Length)
}

// Host is a machine that runs workers, holds input, or both.
type Host struct {
	Name    string `json:"name"`
	Address string `json:"address,omitzero"`
	// Rack is the one that YARN gives it, and DataRack the one that HDFS does.
	Rack     string `json:"rack,omitzero"`
	DataRack string `json:"dataRack,omitzero"`
	// MemoryMB and Vcores are what it has for workers.
	MemoryMB int `json:"memoryMB,omitzero"`
	Vcores   int `json:"vcores,omitzero"`
}

// The levels of locality.
const (
	NodeLocal = "node"
	RackLocal = "rack"
	OffSwitch = "off-switch"
)

// Placement is why an attempt runs where it does.
type Placement struct {
	Locality string   `json:"locality,omitzero"` // a map's: node, rack or off-switch
	Replicas []string `json:"replicas,omitzero"`
	// Reason is one word, for programs, and Why a sentence.
	Reason       string `json:"reason"`
	Why          string `json:"why"`
	WaitedMillis int64  `json:"waitedMillis"`
}

// Kept is a file of bad records.
type Kept struct {
	Records int    `json:"records"`
	File    string `json:"file"`
}

// Progress is in whole percent.
type Progress struct {
	Map    int `json:"map"`
	Reduce int `json:"reduce"`
}

// URI spells a local path so that JSON keeps it, even if it is not UTF-8.
func URI(path string) string {
	if path == "" || !storage.IsLocal(path) { // a name on HDFS is UTF-8
		return path
	}
	return (&url.URL{Scheme: "file", Path: path}).String()
}

// Path undoes URI.
func Path(uri string) string {
	if parsed, err := url.Parse(uri); err == nil && parsed.Scheme == "file" {
		return parsed.Path
	}
	return uri
}

// Log writes events, and passes each to a listener. Its first failure to write sticks.
type Log struct {
	// Now stamps the events. The simulator replaces it.
	Now func() time.Time

	encoder  *json.Encoder
	listener func(Event)
	err      error
}

// NewLog starts a log.
func NewLog(w io.Writer, listener func(Event)) *Log {
	l := Continue(w, listener)
	l.Record(Event{Type: LogStarted, Version: Version})
	return l
}

// Continue adds to a log that has been started.
func Continue(w io.Writer, listener func(Event)) *Log {
	l := &Log{Now: time.Now, encoder: json.NewEncoder(w), listener: listener}
	l.encoder.SetEscapeHTML(false)
	return l
}

// Record stamps an event with the time, and writes it.
func (l *Log) Record(event Event) {
	event.Time = l.Now().UTC().Truncate(time.Microsecond)
	if l.err == nil {
		l.err = l.encoder.Encode(event)
	}
	l.listener(event)
}

// Err returns the first failure to write.
func (l *Log) Err() error { return l.err }

// Read yields a log's events, and then at most one error. A last line with no ending was cut off by
// its writer's death, or is still being written, and is left out.
func Read(r io.Reader) iter.Seq2[Event, error] { return new(Tail).Read(r) }

// Tail is a place in a log that may still grow.
type Tail struct {
	Offset int64
	lines  int
}

// Read is the function of that name, for a reader that starts at Offset.
func (t *Tail) Read(r io.Reader) iter.Seq2[Event, error] {
	return func(yield func(Event, error) bool) {
		lines := bufio.NewReaderSize(r, 256<<10)
		for number := t.lines + 1; ; number++ {
			line, err := lines.ReadBytes('\n')
			if errors.Is(err, io.EOF) {
				return
			}
			var event Event
			if err == nil {
				err = json.Unmarshal(line, &event)
			}
			if err == nil && number == 1 && (event.Type != LogStarted || event.Version > Version) {
				err = fmt.Errorf("not an event log of version %d or older; a newer Rackfold may read it", Version)
			}
			if err != nil {
				yield(Event{}, fmt.Errorf("line %d: %w", number, err))
				return
			}
			if t.Offset, t.lines = t.Offset+int64(len(line)), number; !yield(event, nil) {
				return
			}
		}
	}
}
