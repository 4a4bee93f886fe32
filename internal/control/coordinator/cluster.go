package coordinator

import (
	"cmp"
	"context"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/rackfold/rackfold/internal/control/events"
	"github.com/rackfold/rackfold/internal/control/sched"
	"github.com/rackfold/rackfold/internal/control/topology"
	"github.com/rackfold/rackfold/internal/storage"
)

// Cluster gives room on hosts that others share.
type Cluster interface {
	// Serve calls exchange again and again, until ctx is done. Workers are launched only inside those calls,
	// in the room that they bring.
	Serve(ctx context.Context, exchange func(News) Demand)
}

// Node is a host that can run workers, under the cluster's names.
type Node struct {
	Name, Rack string
	Size       sched.Resources
	Lost       bool
}

// Grant is room for one worker.
type Grant struct {
	Node string
	Size sched.Resources
}

// News is what a Cluster has to tell.
type News struct {
	Nodes    []Node // those that have changed
	Grants   []Grant
	Warnings []string
}

// Demand is all that is wanted now.
type Demand struct {
	Wants []sched.Want
	// Nodes has their hosts' names.
	Nodes    map[sched.Host]string
	Avoided  []sched.Host
	Progress float32
}

// lookUpTimeout bounds what a name that does not resolve can cost.
const lookUpTimeout = 2 * time.Second

// hosts numbers the nodes and the holders of replicas alike, however each is spelled.
type hosts struct {
	topology.Topology
	addresses, racks map[string]string // as the daemons have told them
	nodes            map[sched.Host]string
}

func newHosts() *hosts {
	h := &hosts{addresses: map[string]string{}, racks: map[string]string{}, nodes: map[sched.Host]string{}}
	h.Source = func(_ context.Context, asked []string) (racks []string, _ error) {
		for _, host := range asked {
			racks = append(racks, h.racks[strings.ToLower(host)])
		}
		return racks, nil
	}
	h.Lookup = func(ctx context.Context, name string) ([]string, error) {
		if address := h.addresses[name]; address != "" {
			return []string{address}, nil
		}
		if len(h.addresses) == 0 { // there is nothing to match it with
			return nil, nil
		}
		ctx, cancel := context.WithTimeout(ctx, lookUpTimeout)
		defer cancel()
		return net.DefaultResolver.LookupHost(ctx, name)
	}
	return h
}

func (h *hosts) note(replica storage.Replica) {
	h.addresses[strings.ToLower(replica.Host)], h.racks[replica.Address] = replica.Address, replica.Rack
}

// join tells the scheduler of a host, if it is new.
func (c *coordinator) join(name string, joined sched.Joined) sched.Host {
	known := len(c.hosts.Hosts)
	numbers, warnings := c.hosts.Add(c.ctx, name)
	if numbers[0] == known {
		joined.Rack = c.hosts.Hosts[known].Rack
		c.step(joined)
	}
	if len(warnings) > 0 && !c.warnedOfRacks {
		c.warnedOfRacks = true
		c.warn(warnings[0])
	}
	return sched.Host(numbers[0])
}

func (c *coordinator) warn(text string) {
	c.History.Log.Record(events.Event{Type: events.Warning, Error: text})
}

func (c *coordinator) joinNode(node Node) sched.Host {
	c.hosts.racks[strings.ToLower(node.Name)] = node.Rack
	h := c.join(node.Name, sched.Joined{Size: node.Size, Shared: c.Cluster != nil})
	c.hosts.nodes[h] = node.Name
	return h
}

// joinNodes lets the nodes come first, so that the log spells hosts as the cluster does.
func (c *coordinator) joinNodes() {
	for _, j := range c.jobs {
		for _, m := range j.maps {
			for _, replica := range m.replicas {
				c.hosts.note(replica)
			}
		}
	}
	for _, node := range c.Nodes {
		c.joinNode(node)
	}
}

// hostsOf returns those that hold a map's input.
func (c *coordinator) hostsOf(m mapTask) (found []sched.Host) {
	if path := m.Splits[0].Path; path != "" && storage.IsLocal(path) {
		return []sched.Host{0}
	}
	for _, replica := range m.replicas {
		c.hosts.note(replica)
		found = append(found, c.join(replica.Host, sched.Joined{Shared: true}))
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// serveCluster has the loop take each exchange. The result waits for the cluster to stop.
func (c *coordinator) serveCluster() (stop func()) {
	ctx, cancel := context.WithCancel(c.ctx)
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		c.Cluster.Serve(ctx, func(news News) Demand {
			answer := make(chan Demand, 1)
			select {
			case c.errands <- func() { answer <- c.exchange(news) }:
				return <-answer
			case <-ctx.Done():
				return Demand{}
			}
		})
	}()
	return func() {
		cancel()
		<-stopped
	}
}

func (c *coordinator) exchange(news News) Demand {
	for _, warning := range news.Warnings {
		c.warn(warning)
	}
	for _, node := range news.Nodes {
		if h := c.joinNode(node); node.Lost {
			c.History.Log.Record(events.Event{Type: events.HostLost, Host: node.Name})
			c.step(sched.HostLost{Host: h})
		}
	}
	// All the room of one size comes in one step, so that it is matched as a whole.
	slices.SortStableFunc(news.Grants, func(a, b Grant) int { return cmp.Or(a.Size.MemoryMB-b.Size.MemoryMB, a.Size.Vcores-b.Size.Vcores) })
	var offers []sched.Offer
	for i, grant := range news.Grants {
		offers = append(offers, sched.Offer{Host: c.join(grant.Node, sched.Joined{Shared: true}), Free: grant.Size, Only: grant.Size})
		if i+1 == len(news.Grants) || news.Grants[i+1].Size != grant.Size {
			c.step(sched.Offered{Offers: offers})
			offers = nil
		}
	}
	demand := Demand{Nodes: c.hosts.nodes}
	demand.Wants, demand.Avoided = c.scheduler.Wants()
	for _, j := range c.jobs {
		if j.submitted() {
			demand.Progress += j.ledger.Share() / float32(len(c.jobs))
		}
	}
	return demand
}

// evenOutSizes gives every worker the size of the largest.
func (c *coordinator) evenOutSizes() {
	var largest sched.Resources
	for _, j := range c.jobs {
		for _, phase := range j.phases {
			largest = sched.Resources{MemoryMB: max(largest.MemoryMB, phase.Shape.MemoryMB), Vcores: max(largest.Vcores, phase.Shape.Vcores)}
		}
	}
	for _, j := range c.jobs {
		for kind := range j.phases {
			j.phases[kind].Shape.Resources = largest
		}
	}
}
