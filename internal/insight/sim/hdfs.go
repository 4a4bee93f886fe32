package sim

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/rackfold/rackfold/internal/control/topology"
	"github.com/rackfold/rackfold/internal/settings"
)

const defaultReplication = 3

// nameNode places replicas by HDFS's default policy, and by the racks that it believes in.
type nameNode struct {
	hosts       []topology.Host
	all         *lottery
	racks       map[string]*lottery
	replication int
}

// lottery draws nodes in proportion to their shares of the data.
type lottery struct {
	nodes []int
	sums  []float64
	total float64
}

func (l *lottery) add(node int, weight float64) {
	l.total += weight
	l.nodes, l.sums = append(l.nodes, node), append(l.sums, l.total)
}

// draw returns -1 if no node is fit.
func (l *lottery) draw(random *rand.Rand, fit func(node int) bool) int {
	if l == nil {
		return -1
	}
	const tries = 20
	for range tries {
		if i, _ := slices.BinarySearch(l.sums, random.Float64()*l.total); fit(l.nodes[i]) {
			return l.nodes[i]
		}
	}
	start := random.IntN(len(l.nodes))
	for i := range l.nodes {
		if node := l.nodes[(start+i)%len(l.nodes)]; fit(node) {
			return node
		}
	}
	return -1
}

func (w *world) newNameNode() *nameNode {
	nn := &nameNode{hosts: w.hosts.Hosts, all: &lottery{}, racks: map[string]*lottery{}, replication: settings.Replication.Or(w.Settings, defaultReplication)}
	for i, host := range nn.hosts {
		if weight := *cmp.Or(w.Nodes[host.Name].Data, new(1.0)); weight > 0 {
			nn.racks[host.Rack] = cmp.Or(nn.racks[host.Rack], &lottery{})
			nn.racks[host.Rack].add(i, weight)
			nn.all.add(i, weight)
		}
	}
	return nn
}

// place puts the first replica on the writer, or anywhere if that is -1, the second in another rack, and
// the third beside the second.
func (nn *nameNode) place(random *rand.Rand, writer int) (replicas []int) {
	unused := func(node int) bool { return !slices.Contains(replicas, node) }
	for len(replicas) < nn.replication {
		node := -1
		switch {
		case len(replicas) == 0:
			node = writer
		case len(replicas) == 1 && len(nn.racks) > 1:
			node = nn.all.draw(random, func(node int) bool { return nn.hosts[node].Rack != nn.hosts[replicas[0]].Rack })
		case len(replicas) == 2:
			node = nn.racks[nn.hosts[replicas[1]].Rack].draw(random, unused)
		}
		if node < 0 {
			if node = nn.all.draw(random, unused); node < 0 {
				break
			}
		}
		replicas = append(replicas, node)
	}
	return replicas
}

// nearest returns the replica that a reader is sent to, or nil if all are dead.
func (w *world) nearest(replicas []int, reader *node, random uint64) (best *node) {
	distance := func(n *node) int {
		if n == reader {
			return 0
		} else if w.hosts.Hosts[n.id].Rack == w.hosts.Hosts[reader.id].Rack {
			return 1
		}
		return 2
	}
	for i := range replicas {
		n := w.cluster[replicas[(uint64(i)+random)%uint64(len(replicas))]]
		if !n.dead && (best == nil || distance(n) < distance(best)) {
			best = n
		}
	}
	return best
}
