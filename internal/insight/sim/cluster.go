package sim

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/rackfold/rackfold/internal/control/driver"
	"github.com/rackfold/rackfold/internal/control/events"
	"github.com/rackfold/rackfold/internal/control/sched"
	"github.com/rackfold/rackfold/internal/control/topology"
)

// slot is the size of every worker.
var slot = sched.Resources{MemoryMB: 1024, Vcores: 1}

func slots(n int) sched.Resources {
	return sched.Resources{MemoryMB: n * slot.MemoryMB, Vcores: n * slot.Vcores}
}

type rack struct{ up, down link }

type node struct {
	id             sched.Host
	rack           *rack
	disk, out, in  link
	slowdown       float64
	slots, tenants int
	workers        []*worker
	random         *rand.Rand // for its tenants, so that every policy meets the same ones

	dead    bool
	failing int
	// epoch counts the times that its map output was spoiled.
	epoch int
}

func (n *node) free() int { return n.slots - n.tenants - len(n.workers) }

// findRacks returns what the daemons believe, which a user's script or table may get wrong.
func findRacks(ctx context.Context, s *Scenario) (*topology.Topology, []string) {
	names, addresses, racks := make([]string, s.nodes()), map[string][]string{}, map[string]string{}
	for i := range names {
		rack := i/s.NodesPerRack + 1
		address := fmt.Sprintf("10.0.%d.%d", rack, i%s.NodesPerRack+1)
		names[i], addresses[nodeName(i)], racks[address] = nodeName(i), []string{address}, fmt.Sprint("/rack-", rack)
	}
	t := &topology.Topology{Source: driver.Racks(s.Settings), Lookup: func(_ context.Context, name string) ([]string, error) { return addresses[name], nil }}
	if t.Source == nil && s.Topology {
		t.Source = func(_ context.Context, hosts []string) (found []string, _ error) {
			for _, host := range hosts {
				found = append(found, racks[host])
			}
			return found, nil
		}
	}
	_, warnings := t.Add(ctx, names...)
	return t, warnings
}

func (w *world) buildCluster() {
	const gigabit = 125e6
	random := w.random("cluster")
	var r *rack
	seen := events.Event{Type: events.HostsSeen, Simulated: true}
	for i := range w.nodes() {
		if i%w.NodesPerRack == 0 {
			r = &rack{link{bytesPerSecond: w.UplinkGbps * gigabit}, link{bytesPerSecond: w.UplinkGbps * gigabit}}
		}
		own := w.Nodes[nodeName(i)]
		n := &node{id: sched.Host(i), rack: r, slowdown: cmp.Or(own.Slowdown, 1), slots: *cmp.Or(own.Slots, &w.Slots), random: w.random("tenants", i)}
		n.disk.bytesPerSecond = cmp.Or(own.DiskMBps, w.DiskMBps*(1+w.DiskSpread*(2*random.Float64()-1))) * 1e6 / n.slowdown
		n.out.bytesPerSecond, n.in.bytesPerSecond = w.NICGbps*gigabit, w.NICGbps*gigabit
		w.cluster, w.slots = append(w.cluster, n), w.slots+n.slots
		host, size := w.hosts.Hosts[i], slots(n.slots)
		seen.Hosts = append(seen.Hosts, events.Host{Name: host.Name, Address: host.Address, Rack: host.Rack, DataRack: host.Rack, MemoryMB: size.MemoryMB, Vcores: size.Vcores})
		w.tell(sched.Joined{Rack: host.Rack, Size: size, Shared: true})
		w.after(seconds(random.Float64()*w.heartbeat.Seconds()), func() { w.every(w.heartbeat, func() { w.beat(n) }) })
	}
	w.Log.Record(seen)
	for busy := true; busy; {
		busy = false
		for _, i := range random.Perm(len(w.cluster)) {
			busy = w.startTenant(w.cluster[i]) || busy
		}
	}
	if w.Tenants.TrafficMBps > 0 {
		for i, to := range random.Perm(len(w.cluster)) {
			f := route(w.cluster[i], w.cluster[to])
			f.left, f.limit, f.tenant = math.MaxFloat64, w.Tenants.TrafficMBps*1e6, true
			w.net.start(f)
		}
		w.net.share()
		for _, f := range w.net.flows {
			w.tenantRate += f.rate
		}
	}
}

// beat is a node's heartbeat. Our jobs are below their share of the cluster, so they are asked first.
func (w *world) beat(n *node) {
	if n.dead {
		return
	}
	for _, worker := range n.workers {
		if a := worker.attempt; a != nil {
			a.report()
		}
	}
	if n.free() > 0 && w.running > 0 {
		w.tell(sched.Offered{Offers: []sched.Offer{{Host: n.id, Free: slots(n.free())}}})
	}
	for more := true; more; {
		more = w.startTenant(n)
	}
}

func (w *world) startTenant(n *node) bool {
	if n.free() <= 0 || float64(w.tenants+1) > w.Tenants.Busy*float64(w.slots) {
		return false
	}
	n.tenants++
	w.tenants++
	w.after(max(seconds(n.random.ExpFloat64()*w.Tenants.TaskSeconds), grain), func() {
		n.tenants--
		w.tenants--
	})
	return true
}

// route returns a flow from one node's disk to a task on another, or on the same.
func route(from, to *node) *flow {
	f := &flow{from: from, links: []*link{&from.disk}, limit: math.MaxFloat64, crossRack: from.rack != to.rack}
	if from != to {
		f.links = append(f.links, &from.out, &to.in)
	}
	if f.crossRack {
		f.links = append(f.links, &from.rack.up, &to.rack.down)
	}
	return f
}

// locality is how near a node truly is to some replicas.
func (w *world) locality(replicas []sched.Host, n *node) sched.Locality {
	switch {
	case slices.Contains(replicas, n.id):
		return sched.NodeLocal
	case slices.ContainsFunc(replicas, func(h sched.Host) bool { return w.cluster[h].rack == n.rack }):
		return sched.RackLocal
	default:
		return sched.OffSwitch
	}
}

const (
	// startTime is what YARN takes to start a container, and exitTime to report one that was stopped.
	startTime, exitTime = time.Second, 100 * time.Millisecond
)

type worker struct {
	id      sched.Worker
	node    *node
	attempt *attempt
	readyAt time.Duration
}
