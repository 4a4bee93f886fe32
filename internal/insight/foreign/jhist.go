package foreign

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/linkedin/goavro/v2"

	"github.com/rackfold/rackfold/internal/control/events"
	"github.com/rackfold/rackfold/internal/counters"
	"github.com/rackfold/rackfold/internal/ids"
	"github.com/rackfold/rackfold/internal/insight/model"
	"github.com/rackfold/rackfold/internal/settings"
	"github.com/rackfold/rackfold/internal/wire"
)

// No list in a history is longer, and a damaged count must not take all memory.
func init() { goavro.MaxBlockCount = 1 << 20 }

// record is a decoded one. What it lacks reads as zero.
type record map[string]any

// get looks through a union, which decodes as a map from its type's name.
func get[T any](r record, field string) T {
	value := r[field]
	if union, _ := value.(map[string]any); len(union) == 1 {
		value = slices.Collect(maps.Values(union))[0]
	}
	typed, _ := value.(T)
	return typed
}

func (r record) text(field string) string    { return get[string](r, field) }
func (r record) time(field string) time.Time { return time.UnixMilli(get[int64](r, field)) }
func (r record) child(field string) record   { return get[map[string]any](r, field) }

func (r record) list(field string) (items []record) {
	for _, item := range get[[]any](r, field) {
		fields, _ := item.(map[string]any)
		items = append(items, fields)
	}
	return items
}

func (r record) counters() counters.Set {
	set := counters.Set{}
	for _, group := range r.child("counters").list("groups") {
		for _, count := range group.list("counts") {
			set.Add(counters.Key{Group: group.text("name"), Name: count.text("name")}, get[int64](count, "value"))
		}
	}
	return set
}

// jobHistory gathers a .jhist, which tells an attempt's host and its input's size only at its end.
type jobHistory struct {
	job      ids.Job
	plan     events.Plan
	replicas map[string][]string // by task
	starts   map[string]record   // by attempt
	racks    map[string]string
	events   []events.Event
}

// parseJobHistory reads a line that names the encoding, a line of Avro schema, and then the events.
func parseJobHistory(in *bufio.Reader) (*model.Run, error) {
	data, err := io.ReadAll(in)
	if err != nil {
		return nil, err
	}
	encoding, data, _ := bytes.Cut(data, []byte("\n"))
	schema, data, _ := bytes.Cut(data, []byte("\n"))
	codec, err := goavro.NewCodec(string(schema))
	if err != nil {
		return nil, fmt.Errorf("its schema is damaged: %.200s", err.Error())
	}
	decode, padding := codec.NativeFromBinary, ""
	if string(encoding) == "Avro-Json" {
		decode, padding = codec.NativeFromTextual, " \r\n"
	}
	h := &jobHistory{replicas: map[string][]string{}, starts: map[string]record{}, racks: map[string]string{}}
	for number := 1; len(bytes.TrimLeft(data, padding)) > 0; number++ {
		decoded, rest, err := decode(bytes.TrimLeft(data, padding))
		event, isRecord := decoded.(map[string]any)
		if err != nil || !isRecord || len(rest) == len(data) {
			return nil, fmt.Errorf("its event %d is damaged or cut off; if the job still runs, wait for its end", number)
		}
		data = rest
		h.hear(record(event).text("type"), record(event).child("event"))
	}
	if h.job == (ids.Job{}) {
		return nil, errors.New("it names no job")
	}
	return h.run(), nil
}

func (h *jobHistory) hear(kind string, e record) {
	switch kind {
	case "JOB_SUBMITTED":
		_ = h.job.UnmarshalText([]byte(e.text("jobid"))) // a job with none is refused
		h.plan.Name = e.text("jobName")
	case "JOB_INITED":
		h.plan.Reduces = int(get[int32](e, "totalReduces"))
		h.events = append(h.events, events.Event{Type: events.JobSubmitted, Time: e.time("launchTime"), Job: h.job, Plan: &h.plan})
	case "TASK_STARTED":
		if h.replicas[e.text("taskid")] = settings.List(e.text("splitLocations")); e.text("taskType") == "MAP" {
			h.plan.Splits = append(h.plan.Splits, events.Split{})
		}
	case "MAP_ATTEMPT_STARTED", "REDUCE_ATTEMPT_STARTED":
		h.starts[e.text("attemptId")] = e
	case "MAP_ATTEMPT_FINISHED", "REDUCE_ATTEMPT_FINISHED":
		h.finish(e)
	case "JOB_FINISHED", "JOB_FAILED", "JOB_ERROR", "JOB_KILLED":
		end := cmp.Or(map[string]events.Type{"JOB_FINISHED": events.JobSucceeded, "JOB_KILLED": events.JobKilled}[kind], events.JobFailed)
		h.events = append(h.events, events.Event{Type: end, Time: e.time("finishTime"), Job: h.job})
	}
}

func (h *jobHistory) finish(e record) {
	var id ids.Attempt
	start := h.starts[e.text("attemptId")]
	if id.UnmarshalText([]byte(e.text("attemptId"))) != nil || start == nil {
		return
	}
	host, counts, work := e.text("hostname"), e.counters(), &wire.Work{}
	h.racks[host] = e.text("rackname")
	placement := &events.Placement{Replicas: h.replicas[e.text("taskid")]}
	if id.Task.Kind == ids.Reduce {
		copied := e.time("shuffleFinishTime")
		work.Phases = []wire.Phase{
			{Name: wire.Copying, Millis: float64(copied.Sub(start.time("startTime")).Milliseconds())},
			{Name: wire.Reducing, Millis: float64(e.time("finishTime").Sub(copied).Milliseconds())},
		}
	} else if number := id.Task.Number; number >= 0 && number < len(h.plan.Splits) {
		placement.Locality = levels[strings.ToUpper(start.text("locality"))]
		h.plan.Splits[number] = events.Split{Length: cmp.Or(counts.Get(counters.InputBytes), counts.Get(counters.HDFSBytesRead)), Hosts: placement.Replicas}
	}
	h.events = append(h.events,
		events.Event{Type: events.AttemptStarted, Time: start.time("startTime"), Attempt: id, Host: host, Rack: h.racks[host], Placement: placement},
		events.Event{Type: events.AttemptSucceeded, Time: e.time("finishTime"), Attempt: id, Counters: counts, Work: work})
}

func (h *jobHistory) run() *model.Run {
	run := replay(model.MapReduce, h.job.Started, h.events)
	for _, host := range slices.Sorted(maps.Keys(h.racks)) {
		run.Hosts = append(run.Hosts, events.Host{Name: host, Rack: h.racks[host]})
	}
	return run
}
