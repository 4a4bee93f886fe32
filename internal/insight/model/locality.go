package model

import (
	"github.com/rackfold/rackfold/internal/control/events"
	"github.com/rackfold/rackfold/internal/counters"
	"github.com/rackfold/rackfold/internal/ids"
)

// Locality is how near to their input a job's finished tasks ran.
type Locality struct {
	NodeLocal int `json:"nodeLocal"`
	RackLocal int `json:"rackLocal"`
	OffSwitch int `json:"offSwitch"`
	// These crossed racks. The shuffle's is an estimate, which takes all maps to feed the reducers alike.
	InputBytes   int64 `json:"crossRackInputBytes"`
	ShuffleBytes int64 `json:"crossRackShuffleBytes"`
}

// Maps counts those whose input is on some host.
func (l Locality) Maps() int { return l.NodeLocal + l.RackLocal + l.OffSwitch }

// Locality sums up the attempts whose output counts.
func (j *Job) Locality() (l Locality) {
	made, all := map[string]int64{}, int64(0)
	for _, a := range j.Results(ids.Map) {
		output := a.Count(counters.MapMaterializedBytes)
		made[a.Rack], all = made[a.Rack]+output, all+output
		if len(a.Replicas) == 0 && j.Run.Engine != Spark { // whose log names none
			continue
		}
		switch a.Locality {
		case events.NodeLocal:
			l.NodeLocal++
		case events.RackLocal:
			l.RackLocal++
		case events.OffSwitch:
			l.OffSwitch, l.InputBytes = l.OffSwitch+1, l.InputBytes+a.Bytes()
		}
	}
	for _, a := range j.Results(ids.Reduce) {
		l.ShuffleBytes += int64(float64(a.Bytes()) * float64(all-made[a.Rack]) / float64(max(all, 1)))
	}
	return l
}
