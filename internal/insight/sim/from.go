package sim

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/goccy/go-yaml"

	"github.com/rackfold/rackfold/internal/counters"
	"github.com/rackfold/rackfold/internal/ids"
	"github.com/rackfold/rackfold/internal/insight/model"
	"github.com/rackfold/rackfold/internal/settings"
	"github.com/rackfold/rackfold/internal/wire"
)

// From writes a scenario with a job's task sizes and speeds, on a cluster of the shape that it had.
// nodes and racks change that shape, unless they are 0.
func From(j *model.Job, nodes, racks int) ([]byte, error) {
	maps, reduces := j.Results(ids.Map), j.Results(ids.Reduce)
	if state, _ := j.State(); state != model.Succeeded || len(maps) == 0 {
		return nil, fmt.Errorf("%s is %s with %d finished maps; only a job that ran to its end has all its sizes and speeds", j.ID, state, len(maps))
	}
	var mapBytes, reduceBytes []int64
	var in, out, shuffled, mapping, reducing float64
	for _, a := range maps {
		mapBytes = append(mapBytes, max(a.Bytes(), 1))
		in, out, mapping = in+float64(max(a.Bytes(), 1)), out+float64(a.Count(counters.MapMaterializedBytes)), mapping+cmp.Or(a.SecondsIn(), a.Seconds())
	}
	for _, a := range reduces {
		reduceBytes = append(reduceBytes, a.Bytes())
		shuffled, reducing = shuffled+float64(a.Bytes()), reducing+cmp.Or(a.SecondsIn(wire.Merging, wire.Reducing), a.Seconds())
	}
	speed := func(bytes, seconds float64) float64 {
		return min(max(math.Round(bytes/max(seconds, 1e-6)/1e3)/1e3, slowest), fastest)
	}
	hadNodes, hadRacks, slots := shapeOf(j)
	nodes = cmp.Or(nodes, hadNodes)
	if racks == 0 { // as many as it had, or the nearest number that shares the nodes evenly
		for racks = max(min(hadRacks, nodes), (nodes+maxPerRack-1)/maxPerRack, 1); nodes%racks != 0 && racks < nodes; {
			racks++
		}
	}
	if nodes < 1 || racks < 1 || nodes%racks != 0 {
		return nil, fmt.Errorf("%d nodes cannot be shared evenly among %d racks", nodes, racks)
	}
	return yaml.MarshalWithOptions(yaml.MapSlice{
		{Key: "about", Value: fmt.Sprintf("it took %.1f s; maps %d, reducers %d, racks %d, nodes %d, slots on each %d", j.Seconds(), len(maps), len(reduces), racks, nodes, slots)},
		{Key: "racks", Value: racks}, {Key: "nodesPerRack", Value: nodes / racks}, {Key: "slots", Value: slots},
		{Key: "settings", Value: schedulingOf(j)},
		{Key: "jobs", Value: []yaml.MapSlice{{
			{Key: "name", Value: fmt.Sprint("simulated ", j.ID)}, {Key: "mapMBps", Value: speed(in, mapping)}, {Key: "reduceMBps", Value: speed(shuffled, reducing)},
			{Key: "shuffle", Value: min(math.Round(1e6*out/in)/1e6, maxShuffle)}, {Key: "reducers", Value: len(reduces)},
			{Key: "mapBytes", Value: mapBytes}, {Key: "reduceBytes", Value: reduceBytes},
		}}},
	})
}

// shapeOf gives every node the slots of the largest.
func shapeOf(j *model.Job) (nodes, racks, slots int) {
	names, memoryMB := map[string]bool{}, max(settings.MapMemoryMB.Get(j.Plan.Settings), 1)
	for _, host := range j.Run.Hosts {
		if host.MemoryMB > 0 {
			nodes, names[host.Rack], slots = nodes+1, true, max(slots, min(host.MemoryMB/memoryMB, host.Vcores))
		}
	}
	return max(nodes, 1), len(names), min(max(slots, 1), maxSlots)
}

// schedulingOf leaves out the policy, so that all are compared, and whatever names a file or a program.
func schedulingOf(j *model.Job) settings.Settings {
	kept := settings.Settings{}
	for _, key := range []string{settings.SlowStart.Name, settings.RampUp.Name, settings.MapSpeculative.Name, settings.ReduceSpeculative.Name, settings.WorkerReuse.Name, settings.ParallelCopies.Name} {
		if value, set := j.Plan.Settings[key]; set {
			kept[key] = value
		}
	}
	var replicas []int
	for _, split := range j.Plan.Splits {
		replicas = append(replicas, len(split.Hosts))
	}
	if slices.Sort(replicas); len(replicas) > 0 && replicas[len(replicas)/2] > 0 && len(j.Run.Hosts) > 1 {
		kept[settings.Replication.Name] = fmt.Sprint(replicas[len(replicas)/2])
	}
	return kept
}
