package foreign

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/rackfold/rackfold/internal/control/events"
	"github.com/rackfold/rackfold/internal/counters"
	"github.com/rackfold/rackfold/internal/ids"
	"github.com/rackfold/rackfold/internal/insight/model"
)

type sparkEvent struct {
	Event string
	Stage struct {
		ID        int    `json:"Stage ID"`
		Name      string `json:"Stage Name"`
		Submitted int64  `json:"Submission Time"`
		Completed int64  `json:"Completion Time"`
		Failure   string `json:"Failure Reason"`
	} `json:"Stage Info"`
	StageID int                     `json:"Stage ID"`
	End     struct{ Reason string } `json:"Task End Reason"`
	Task    struct {
		ID             int `json:"Task ID"`
		Index          int
		Host, Locality string
		Launched       int64 `json:"Launch Time"`
		Finished       int64 `json:"Finish Time"`
	} `json:"Task Info"`
	Metrics struct {
		Input struct {
			Bytes int64 `json:"Bytes Read"`
		} `json:"Input Metrics"`
		Shuffle struct {
			Remote  int64 `json:"Remote Bytes Read"`
			Local   int64 `json:"Local Bytes Read"`
			Records int64 `json:"Total Records Read"`
		} `json:"Shuffle Read Metrics"`
	} `json:"Task Metrics"`
}

// maxSkippedTasks bounds what damaged indexes can take, in all stages together.
const maxSkippedTasks = 1 << 22

// stage is a job to us. Its tasks are maps, unless it reads a shuffle.
type stage struct {
	plan      events.Plan
	tasks     []sparkEvent
	shuffles  bool
	lastIndex int
}

func stageID(number int) ids.Job { return ids.Job{Started: 1, Number: number} }

func parseSpark(in io.Reader) (*model.Run, error) {
	var told []events.Event
	stages, skippable := map[int]*stage{}, maxSkippedTasks
	for lines, number := json.NewDecoder(in), 1; ; number++ {
		var e sparkEvent
		err := lines.Decode(&e)
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) { // the application may still be running
			break
		} else if _, odd := errors.AsType[*json.UnmarshalTypeError](err); err != nil && !odd { // other events reuse our fields' names
			return nil, fmt.Errorf("its event %d is damaged: %w", number, err)
		}
		switch s := stages[e.StageID]; {
		case e.Event == "SparkListenerStageSubmitted" && stages[e.Stage.ID] == nil:
			stages[e.Stage.ID] = &stage{plan: events.Plan{Name: e.Stage.Name}}
			told = append(told, events.Event{Type: events.JobSubmitted, Time: time.UnixMilli(e.Stage.Submitted), Job: stageID(e.Stage.ID), Plan: &stages[e.Stage.ID].plan})
		case e.Event == "SparkListenerStageCompleted":
			end := events.Event{Type: events.JobSucceeded, Time: time.UnixMilli(e.Stage.Completed), Job: stageID(e.Stage.ID), Error: e.Stage.Failure}
			if end.Error != "" {
				end.Type = events.JobFailed
			}
			told = append(told, end)
		case e.Event == "SparkListenerTaskEnd" && e.End.Reason == "Success" && s != nil && e.Task.Index >= 0 && e.Task.Index-s.lastIndex <= skippable:
			if e.Task.Index > s.lastIndex {
				skippable, s.lastIndex = skippable+1-(e.Task.Index-s.lastIndex), e.Task.Index
			}
			s.tasks, s.shuffles = append(s.tasks, e), s.shuffles || e.Metrics.Shuffle.Records > 0
		}
	}
	if len(stages) == 0 {
		return nil, errors.New("it has no stage of a Spark application")
	}
	var attempts []events.Event
	for _, s := range stages {
		for _, task := range s.tasks {
			attempts = append(attempts, s.attempt(task)...)
		}
	}
	return replay(model.Spark, 1, append(told, attempts...)), nil
}

func (s *stage) attempt(e sparkEvent) []events.Event {
	id := ids.Attempt{Task: ids.Task{Job: stageID(e.StageID), Kind: ids.Reduce, Number: e.Task.Index}, Try: e.Task.ID}
	counts, placement := counters.Set{}, &events.Placement{}
	if shuffle := e.Metrics.Shuffle; s.shuffles {
		counts.Add(counters.ReduceShuffleBytes, shuffle.Local+shuffle.Remote)
		counts.Add(counters.ReduceInputRecords, shuffle.Records)
	} else {
		s.plan.Splits = append(s.plan.Splits, make([]events.Split, max(e.Task.Index+1-len(s.plan.Splits), 0))...)
		if id.Task.Kind, s.plan.Splits[e.Task.Index].Length = ids.Map, e.Metrics.Input.Bytes; e.Metrics.Input.Bytes > 0 {
			placement.Locality = levels[e.Task.Locality]
		}
	}
	return []events.Event{
		{Type: events.AttemptStarted, Time: time.UnixMilli(e.Task.Launched), Attempt: id, Host: e.Task.Host, Placement: placement},
		{Type: events.AttemptSucceeded, Time: time.UnixMilli(e.Task.Finished), Attempt: id, Counters: counts},
	}
}
