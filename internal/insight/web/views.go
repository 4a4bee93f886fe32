package web

import (
	"maps"
	"math"
	"slices"
	"time"

	"github.com/rackfold/rackfold/internal/control/events"
	"github.com/rackfold/rackfold/internal/counters"
	"github.com/rackfold/rackfold/internal/ids"
	"github.com/rackfold/rackfold/internal/insight/doctor"
	"github.com/rackfold/rackfold/internal/insight/model"
	"github.com/rackfold/rackfold/internal/settings"
	"github.com/rackfold/rackfold/internal/wire"
)

type jobList struct {
	Jobs    []jobRow `json:"jobs"`
	Earlier int      `json:"earlier"` // runs
	Problem string   `json:"problem,omitzero"`
}

type jobRow struct {
	ID       ids.Job         `json:"id"`
	Name     string          `json:"name"`
	State    model.State     `json:"state"`
	Why      string          `json:"why,omitzero"`
	Reused   bool            `json:"reused,omitzero"`
	After    []ids.Job       `json:"after,omitzero"`
	Where    string          `json:"where"`
	Start    time.Time       `json:"start,omitzero"`
	Seconds  float64         `json:"seconds"`
	Maps     int             `json:"maps"`
	Reduces  int             `json:"reduces"`
	Progress events.Progress `json:"progress"`
}

func rowOf(j *model.Job) jobRow {
	state, why := j.State()
	return jobRow{j.ID, j.Plan.Name, state, why, j.Reused, j.Plan.After, j.Run.Where, j.Start, j.Seconds(), len(j.Plan.Splits), j.Plan.Reduces, j.Progress}
}

func rowsOf(run *model.Run) (rows []jobRow) {
	for _, j := range run.Jobs {
		rows = append(rows, rowOf(j))
	}
	return rows
}

type jobView struct {
	jobRow
	Live     bool             `json:"live"`
	Output   string           `json:"output,omitzero"`
	Graph    []jobRow         `json:"graph"`
	Warnings []string         `json:"warnings,omitzero"`
	Findings []doctor.Finding `json:"findings"`
	Locality model.Locality   `json:"locality"`
	Counters []counters.Group `json:"counters"`
	Settings []setting        `json:"settings"`
	Attempts []attemptRow     `json:"attempts"`
}

type setting struct {
	Key     string `json:"key"`
	Value   string `json:"value"`
	Default string `json:"default,omitzero"`
}

type attemptRow struct {
	ID     ids.Attempt `json:"id"`
	State  model.State `json:"state"`
	Rack   string      `json:"rack"`
	Host   string      `json:"host"`
	Worker int         `json:"worker"`
	// Start and End are in seconds from the job's start.
	Start    float64      `json:"start"`
	End      float64      `json:"end"`
	Locality string       `json:"locality,omitzero"`
	Reason   string       `json:"reason,omitzero"`
	Bytes    int64        `json:"bytes"`
	Phases   []wire.Phase `json:"phases,omitzero"`
}

func viewOf(j *model.Job) jobView {
	view := jobView{
		jobRow: rowOf(j), Live: j.Run.IsAlive(), Output: events.Path(j.Plan.Output), Graph: rowsOf(j.Run), Warnings: j.Run.Warnings,
		Findings: doctor.Examine(j, nil), Locality: j.Locality(), Counters: j.Totals().Groups(), Settings: []setting{}, Attempts: []attemptRow{},
	}
	masked := j.Plan.Settings.Masked() // again, since we may know more secrets than the log's writer did
	for _, key := range slices.Sorted(maps.Keys(masked)) {
		if usual := (settings.Settings{}).Text(key); masked[key] != usual {
			view.Settings = append(view.Settings, setting{key, masked[key], usual})
		}
	}
	since := func(t time.Time) float64 { return math.Round(t.Sub(j.Start).Seconds()*1e4) / 1e4 }
	for _, a := range j.Attempts {
		row := attemptRow{a.ID, a.State(), a.Rack, a.Host, a.Worker, since(a.Start), since(a.End()), "", a.Reason, a.Bytes(), a.Phases}
		if len(a.Replicas) > 0 {
			row.Locality = a.Locality
		}
		view.Attempts = append(view.Attempts, row)
	}
	return view
}

type attemptDetail struct {
	events.Placement
	wire.Work
	Error    string           `json:"error,omitzero"`
	Input    []string         `json:"input,omitzero"`
	Counters []counters.Group `json:"counters"`
	Log      string           `json:"log,omitzero"`
}

func detailOf(a *model.Attempt, log string) attemptDetail {
	detail := attemptDetail{Placement: a.Placement, Work: a.Work, Error: a.Error, Counters: a.Counters().Groups(), Log: log}
	for _, split := range a.Splits() {
		detail.Input = append(detail.Input, split.String())
	}
	return detail
}
