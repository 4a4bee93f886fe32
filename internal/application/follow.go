package application

import (
	"bufio"
	"context"
	"encoding/gob"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"strings"
	"time"

	"github.com/rackfold/rackfold/internal/control/coordinator"
	"github.com/rackfold/rackfold/internal/control/events"
	"github.com/rackfold/rackfold/internal/control/history"
	"github.com/rackfold/rackfold/internal/hadoop/yarn"
	"github.com/rackfold/rackfold/internal/ids"
	"github.com/rackfold/rackfold/internal/launch/containers"
	"github.com/rackfold/rackfold/internal/storage"
)

const (
	// The client looks often at a young job, and seldom at an old one.
	minPause, maxPause = 5 * time.Millisecond, time.Second
	reportEvery        = 250 * time.Millisecond
	// acceptedPatience is how long a job may wait for its ApplicationMaster before it says why.
	acceptedPatience = 5 * time.Second
)

// follower reads a run's event log as it grows.
type follower struct {
	*Application
	show     func(events.Event)
	offset   int64
	outcomes []coordinator.Outcome
	end      *events.Event
	told     string
}

// Follow shows the events until the run ends. Cancelling ctx kills it. The caller ends with Close.
func (a *Application) Follow(ctx context.Context, show func(events.Event)) ([]coordinator.Outcome, error) {
	swept := make(chan struct{})
	go func() {
		defer close(swept)
		a.sweep(ctx)
	}()
	defer func() { <-swept }()
	f := &follower{Application: a, show: show}
	for i, job := range a.ticket.Jobs {
		f.outcomes = append(f.outcomes, coordinator.Outcome{ID: ids.Job{Started: Started(a.ID), Number: i + 1}, Name: job.Name, Err: errUnfinished})
	}
	err := f.follow(ctx)
	if ctx.Err() != nil && f.end == nil {
		err = fmt.Errorf("%s was stopped: %w", a.ID, context.Cause(ctx))
		if killErr := a.Kill(context.WithoutCancel(ctx), a.ID); killErr != nil {
			err = fmt.Errorf("%s may still be running: %w", a.ID, killErr)
		}
	}
	if a.ended = f.end != nil; a.ended && f.end.Error != "" {
		return nil, errors.New(f.end.Error)
	}
	for i := range f.outcomes {
		if outcome := &f.outcomes[i]; errors.Is(outcome.Err, errUnfinished) {
			outcome.Err, outcome.Skipped = err, true
		}
	}
	return f.outcomes, err
}

var errUnfinished = errors.New("unfinished")

// Kill ends an application, and clears up after it.
func (h *Home) Kill(ctx context.Context, id yarn.ApplicationID) error {
	err := h.Manager.Kill(ctx, id)
	if err == nil {
		h.Clear(id)
	}
	return err
}

func (f *follower) follow(ctx context.Context) error {
	var reported time.Time
	for start := time.Now(); ctx.Err() == nil; time.Sleep(min(minPause+time.Since(start)/100, maxPause)) {
		var report yarn.Report
		if time.Since(reported) >= reportEvery {
			var err error
			if report, err = f.Report(ctx); err != nil {
				return fmt.Errorf("%s may still be running, as rackfold job -status shows: %w", f.ID, err)
			}
			reported = time.Now()
		}
		// A log that cannot be read now is read later, or was being written again.
		readErr := f.readEvents()
		switch {
		case f.end != nil:
			return nil
		case report.State == yarn.Finished && readErr != nil:
			return fmt.Errorf("%s has finished, but its log cannot be read: %w", f.ID, readErr)
		case report.State >= yarn.Finished:
			f.Clear(f.ID)
			return fmt.Errorf("%s ended as %s: %s", f.ID, report.State, containers.Explain(report.Diagnostics))
		case report.State == yarn.Accepted && time.Since(start) > acceptedPatience:
			f.explainWait(ctx, report)
		}
	}
	return nil
}

// Report submits again to a ResourceManager that has lost the application before it was saved.
func (a *Application) Report(ctx context.Context) (yarn.Report, error) {
	report, err := a.Manager.Report(ctx, a.ID)
	if !yarn.IsUnknown(err) {
		return report, err
	}
	if _, statErr := a.files.Stat(a.eventsPath()); errors.Is(statErr, fs.ErrNotExist) {
		return report, a.Manager.Submit(ctx, a.submission)
	}
	return yarn.Report{State: yarn.Failed, Diagnostics: "the ResourceManager has restarted, and does not recover applications"}, nil
}

func (a *Application) eventsPath() string {
	return storage.Join(a.RunDir(Started(a.ID)), history.EventsFile)
}

func (f *follower) explainWait(ctx context.Context, report yarn.Report) {
	why := containers.Explain(report.Diagnostics)
	if nodes, err := f.Manager.Nodes(ctx, yarn.NodeRunning); err == nil && len(nodes) == 0 {
		why = "no NodeManager is running and healthy; see rackfold node -list -all"
	}
	if gist, _, _ := strings.Cut(why, "Details"); gist != f.told { // figures follow, which change all the time
		f.told = gist
		f.show(events.Event{Type: events.Warning, Error: fmt.Sprintf("%s is waiting in queue %s: %s", f.ID, report.Queue, why)})
	}
}

func (f *follower) readEvents() error {
	file, err := f.files.Open(f.eventsPath())
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }() // it was only read
	for lines := bufio.NewReaderSize(io.NewSectionReader(file, f.offset, math.MaxInt64-f.offset), 64<<10); ; {
		line, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return nil
		}
		var event events.Event
		if err == nil {
			f.offset += int64(len(line))
			err = json.Unmarshal(line, &event)
		}
		if err != nil {
			return err
		}
		f.hear(event)
	}
}

func (f *follower) hear(event events.Event) {
	f.show(event)
	switch event.Type {
	case events.RunEnded:
		f.end = &event
	case events.JobSubmitted:
		f.outcomes[event.Job.Number-1].Name = event.Plan.Name
	case events.JobSucceeded, events.JobReused, events.JobFailed, events.JobKilled, events.JobSkipped:
		outcome := &f.outcomes[event.Job.Number-1]
		outcome.Counters, outcome.Skipped, outcome.Err, outcome.Kept = event.Counters, event.Type == events.JobSkipped, nil, nil
		if event.Error != "" {
			outcome.Err = errors.New(event.Error)
		}
		for _, stored := range event.Stored {
			outcome.Kept = append(outcome.Kept, storage.Info{Path: stored.File, Size: stored.Length})
		}
	default:
	}
}

// Profiles returns the attempts' CPU profiles, if any were asked for.
func (a *Application) Profiles() (profiles [][]byte) {
	if a.ticket.ClientClears {
		_ = storage.Read(a.files, a.workDir(a.ID, profilesFile), func(r io.Reader) error { return gob.NewDecoder(r).Decode(&profiles) })
	}
	return profiles
}

// Close removes the results that the client has fetched.
func (a *Application) Close() {
	if a.ticket.ClientClears && a.ended {
		_ = a.files.Remove(a.workDir(a.ID)) // else a later sweep has it
	}
}
