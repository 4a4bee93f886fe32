package containers

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/rackfold/rackfold/internal/control/coordinator"
	"github.com/rackfold/rackfold/internal/control/sched"
	"github.com/rackfold/rackfold/internal/hadoop/yarn"
)

// No count goes above these, so that those of a large job seldom change.
const maxAsked, maxAskedPerHost = 5000, 100

type place struct {
	priority int
	name     string
}

// asks keeps the ResourceManager's table of requests equal to the demand. Each size of worker has two
// priorities: the first for maps near their input, the second for any host.
type asks struct {
	sizes []sched.Resources
	sent  map[place]yarn.Request
	// stale has the priorities whose counts a grant has lowered, in ways that it does not tell.
	stale map[int]bool
	// paused has those whose last grant was of no use. Asked again at once, the same node would answer.
	paused    map[int]time.Time
	blacklist map[string]bool
}

func newAsks() *asks {
	return &asks{sent: map[place]yarn.Request{}, stale: map[int]bool{}, paused: map[int]time.Time{}, blacklist: map[string]bool{}}
}

// forget follows a ResourceManager's restart.
func (a *asks) forget() {
	clear(a.sent)
	clear(a.blacklist)
}

func (a *asks) priorityOf(want sched.Want) int {
	if !slices.Contains(a.sizes, want.Size) {
		a.sizes = append(a.sizes, want.Size)
	}
	priority := 2*slices.Index(a.sizes, want.Size) + 1
	if len(want.Near) == 0 {
		priority++
	}
	return priority
}

func (a *asks) sizeOf(priority int) sched.Resources { return a.sizes[(priority-1)/2] }

// table returns the requests that say a demand. racks is by node.
func (a *asks) table(demand coordinator.Demand, racks map[string]string) map[place]yarn.Request {
	table := map[place]yarn.Request{}
	for _, want := range demand.Wants {
		priority := a.priorityOf(want)
		add := func(name string, count, limit int, relaxed bool) {
			before := table[place{priority, name}]
			table[place{priority, name}] = yarn.Request{
				Priority: yarn.Priority{Value: priority}, Place: name, Size: yarn.Resource(want.Size),
				Count: min(before.Count+count, limit), Relaxed: before.Relaxed || relaxed,
			}
		}
		add(yarn.AnyPlace, want.Count, maxAsked, want.Loosest == sched.OffSwitch)
		for _, near := range want.Near {
			node := demand.Nodes[near.Host]
			add(node, near.Count, maxAskedPerHost, true)
			add(racks[node], near.Count, maxAsked, want.Loosest >= sched.RackLocal)
		}
	}
	return table
}

// update returns what the ResourceManager must be told. declined has the priorities of unused grants.
func (a *asks) update(demand coordinator.Demand, racks map[string]string, declined []int, pause time.Duration) (beat yarn.Heartbeat) {
	table := a.table(demand, racks)
	for _, priority := range declined {
		if table[place{priority, yarn.AnyPlace}].Relaxed {
			a.paused[priority] = time.Now().Add(pause)
		}
	}
	maps.DeleteFunc(table, func(at place, _ yarn.Request) bool { return time.Now().Before(a.paused[at.priority]) })
	for at, request := range a.sent {
		if _, wanted := table[at]; !wanted {
			request.Count = 0
			beat.Requests = append(beat.Requests, request)
		}
	}
	for at, request := range table {
		if a.sent[at] != request || a.stale[at.priority] {
			beat.Requests = append(beat.Requests, request)
		}
	}
	slices.SortFunc(beat.Requests, func(x, y yarn.Request) int {
		return cmp.Or(x.Priority.Value-y.Priority.Value, cmp.Compare(x.Place, y.Place))
	})
	a.sent = table
	clear(a.stale)

	avoided := map[string]bool{}
	for _, h := range demand.Avoided {
		if avoided[demand.Nodes[h]] = true; !a.blacklist[demand.Nodes[h]] {
			beat.Blacklist.Added = append(beat.Blacklist.Added, demand.Nodes[h])
		}
	}
	for node := range a.blacklist {
		if !avoided[node] {
			beat.Blacklist.Removed = append(beat.Blacklist.Removed, node)
		}
	}
	a.blacklist, beat.Progress = avoided, demand.Progress
	return beat
}
