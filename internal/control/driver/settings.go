// Package driver is what the coordinator and the simulator both do around the scheduler: they turn
// settings into its options, and its decisions into events and counters.
package driver

import (
	"time"

	"github.com/rackfold/rackfold/internal/control/sched"
	"github.com/rackfold/rackfold/internal/control/topology"
	"github.com/rackfold/rackfold/internal/ids"
	"github.com/rackfold/rackfold/internal/settings"
)

// Millis converts a setting's value.
func Millis(n int) time.Duration { return time.Duration(n) * time.Millisecond }

// Options returns a job's.
func Options(s settings.Settings) sched.Options {
	policies := map[string]sched.Policy{"auto": sched.Auto, "none": sched.None, "capacity": sched.Capacity, "fair": sched.Fair}
	fair := func(key settings.Key[int]) time.Duration {
		return Millis(key.Or(s, settings.FairDelay.Or(s, key.Get(nil))))
	}
	_, rampSet := settings.RampUp.Lookup(s)
	return sched.Options{
		SlowStart: settings.SlowStart.Get(s), RampUp: settings.RampUp.Get(s), RampToOutput: !rampSet, Reuse: settings.WorkerReuse.Get(s),
		Timeout: Millis(settings.TaskTimeout.Get(s)), MaxHostFailures: settings.MaxHostFailures.Get(s),
		Delay: sched.Delay{
			Policy:     policies[settings.LocalityPolicy.Get(s)],
			NodeOffers: settings.NodeLocalityDelay.Get(s), RackOffers: settings.RackLocalityDelay.Get(s),
			NodeWait: fair(settings.FairNodeDelay), RackWait: fair(settings.FairRackDelay),
		},
	}
}

// Phase returns all of one but its tasks and their shape.
func Phase(kind ids.Kind, s settings.Settings) sched.Phase {
	switch kind {
	case ids.Sample:
		// What may cost a map must not cost the job its sample.
		return sched.Phase{MaxAttempts: settings.MapMaxAttempts.Get(s), MaxDroppedPercent: min(settings.MapFailuresPercent.Get(s), 1) * 100}
	case ids.Map:
		return sched.Phase{MaxAttempts: settings.MapMaxAttempts.Get(s), MaxDroppedPercent: settings.MapFailuresPercent.Get(s), Speculative: settings.MapSpeculative.Get(s)}
	default:
		return sched.Phase{MaxAttempts: settings.ReduceMaxAttempts.Get(s), MaxDroppedPercent: settings.ReduceFailuresPercent.Get(s), Speculative: settings.ReduceSpeculative.Get(s)}
	}
}

// Racks returns the script or the table that the settings name, or nil.
func Racks(s settings.Settings) topology.Source {
	if path := settings.TopologyScript.Get(s); path != "" {
		return (&topology.Script{Path: path, MaxArgs: settings.TopologyScriptArgs.Get(s), Timeout: Millis(settings.TopologyScriptTimeout.Get(s))}).Racks
	}
	if path := settings.TopologyTable.Get(s); path != "" {
		return topology.Table(path)
	}
	return nil
}
