package containers

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/rackfold/rackfold/internal/control/coordinator"
	"github.com/rackfold/rackfold/internal/control/sched"
	"github.com/rackfold/rackfold/internal/hadoop/ipc"
	"github.com/rackfold/rackfold/internal/hadoop/yarn"
	"github.com/rackfold/rackfold/internal/wire"
)

const (
	// The ResourceManager answers only when it is called, so it is called often just after a request.
	busyPause, idlePause = 10 * time.Millisecond, time.Second
	// starvedAfter is how long a job with no container waits before it says so.
	starvedAfter = 20 * time.Second
)

// Options are a Pool's.
type Options struct {
	Master *yarn.Master
	Client yarn.Client
	// Brief and Files start each agent.
	Brief Brief
	Files []yarn.NamedFile
	// Heartbeat is how often the nodes report.
	Heartbeat time.Duration
}

// Pool implements coordinator.Cluster and coordinator.Launcher.
type Pool struct {
	Options
	// These belong to Serve, and to Launch, which it waits for.
	asks    *asks
	racks   map[string]string // by node
	live    map[yarn.NodeID]bool
	logins  map[yarn.NodeID]ipc.Token
	offered []*container
	news    coordinator.News

	mu    sync.Mutex
	held  map[int64]*container
	spare []*container // those whose worker has exited
}

// NewPool starts to listen for agents.
func NewPool(options Options, host string) (*Pool, error) {
	config, err := linkTLS(options.Brief.Secret)
	if err != nil {
		return nil, err
	}
	listener, err := tls.Listen("tcp", net.JoinHostPort(host, "0"), config)
	if err != nil {
		return nil, err
	}
	p := &Pool{Options: options, asks: newAsks(), racks: map[string]string{}, live: map[yarn.NodeID]bool{}, logins: map[yarn.NodeID]ipc.Token{}, held: map[int64]*container{}}
	p.Brief.Master = listener.Addr().String()
	go func() {
		for {
			if socket, err := listener.Accept(); err == nil {
				go p.greet(socket)
			} else {
				time.Sleep(idlePause) // as when out of files
			}
		}
	}()
	return p, nil
}

func (p *Pool) greet(socket net.Conn) {
	_ = socket.SetDeadline(time.Now().Add(connectTimeout)) // the read reports a closed socket
	link := wire.NewConn[fromAgent, toAgent](socket)
	hello, err := link.Receive()
	p.mu.Lock()
	c := p.held[hello.Container]
	p.mu.Unlock()
	if err != nil || c == nil || socket.SetDeadline(time.Time{}) != nil {
		_ = socket.Close()
		return
	}
	c.attach(link, socket)
}

// Nodes returns those that run now.
func (p *Pool) Nodes(ctx context.Context) (nodes []coordinator.Node, err error) {
	reports, err := p.Client.Nodes(ctx, yarn.NodeRunning)
	for _, report := range reports {
		nodes = append(nodes, p.note(report))
	}
	return nodes, err
}

// note does not take a host for lost when a NodeManager expires that has since started on another port.
func (p *Pool) note(node yarn.Node) coordinator.Node {
	p.racks[node.ID.Host], p.live[node.ID] = node.Rack, node.State <= yarn.NodeRunning || node.State == yarn.NodeDecommissioning
	lost := !p.live[node.ID]
	if lost {
		for id, live := range p.live {
			lost = lost && (!live || id.Host != node.ID.Host)
		}
	}
	return coordinator.Node{Name: node.ID.Host, Rack: node.Rack, Size: sched.Resources(node.Total), Lost: lost}
}

// Serve implements coordinator.Cluster.
func (p *Pool) Serve(ctx context.Context, exchange func(coordinator.News) coordinator.Demand) {
	var asked, called time.Time
	for served := time.Now(); ctx.Err() == nil; {
		p.offerSpare()
		demand := exchange(p.news)
		p.news = coordinator.News{}
		released, declined := p.settle()
		beat := p.asks.update(demand, p.racks, declined, p.Heartbeat)
		if beat.Released = released; len(beat.Requests) > 0 {
			asked = time.Now()
		}
		pause := idlePause
		if len(p.asks.sent) > 0 {
			pause = min(time.Since(asked)/10, pause)
		}
		if len(beat.Requests)+len(released)+len(beat.Blacklist.Added)+len(beat.Blacklist.Removed) == 0 && time.Since(called) < max(pause, busyPause) {
			time.Sleep(busyPause)
			continue
		}
		answer, err := p.allocate(ctx, beat)
		if err != nil && ctx.Err() == nil {
			Exit(err) // another ApplicationMaster may have taken over, so this one must touch nothing more
		}
		if called = time.Now(); len(p.held) > 0 || len(demand.Wants) == 0 {
			served = called
		} else if called.Sub(served) > starvedAfter {
			served = called.Add(10 * time.Minute)
			p.news.Warnings = append(p.news.Warnings, fmt.Sprintf("still waiting for a container of %d MiB; the queue has %d MiB to spare for this user, and one node must have it all free",
				demand.Wants[0].Size.MemoryMB, answer.Headroom.MemoryMB))
		}
	}
}

func (p *Pool) allocate(ctx context.Context, beat yarn.Heartbeat) (yarn.Allocation, error) {
	answer, err := p.Master.Allocate(ctx, beat)
	if yarn.IsForgotten(err) {
		p.asks.forget()
		if err = p.Master.Register(ctx); err == nil {
			answer, err = p.Master.Allocate(ctx, yarn.Heartbeat{Released: beat.Released})
		}
	}
	if err == nil && slices.ContainsFunc(answer.Granted, func(c yarn.Container) bool { return !p.live[c.Node] }) {
		p.news.Nodes, err = p.Nodes(ctx)
	}
	for _, node := range answer.Nodes {
		p.news.Nodes = append(p.news.Nodes, p.note(node))
	}
	for _, token := range answer.Tokens {
		p.logins[token.Node] = token.Token
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, granted := range answer.Granted {
		c := newContainer(granted, p.asks.sizeOf(granted.Priority.Value))
		p.held[granted.ID.Number], p.spare, p.asks.stale[granted.Priority.Value] = c, append(p.spare, c), true
	}
	for _, status := range answer.Ended {
		if c := p.held[status.ID.Number]; c != nil {
			c.end(explainEnd(status))
		}
	}
	return answer, err
}

// offerSpare offers every container that has no worker. Those that have run one come first, and so are used first.
func (p *Pool) offerSpare() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.offered, p.spare = p.spare, nil
	for _, c := range p.offered {
		if c.alive.Err() == nil {
			p.news.Grants = append(p.news.Grants, coordinator.Grant{Node: c.Node.Host, Size: c.asked})
		}
	}
}

// settle gives back what was offered and not taken, but for the agents that serve map output.
func (p *Pool) settle() (released []yarn.ContainerID, declined []int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, c := range p.offered {
		if p.Brief.Serves && c.serves.Load() && c.alive.Err() == nil {
			p.spare = append(p.spare, c)
			continue
		}
		if !c.started {
			declined = append(declined, c.Priority.Value)
		}
		c.end(errors.New("was given back"))
		released = append(released, c.ID)
		delete(p.held, c.ID.Number)
	}
	return released, declined
}

// Launch implements coordinator.Launcher.
func (p *Pool) Launch(node string, shape sched.Shape, log string) (coordinator.Process, error) {
	i := slices.IndexFunc(p.offered, func(c *container) bool {
		return c.Node.Host == node && c.asked == shape.Resources && c.alive.Err() == nil
	})
	if i < 0 {
		return nil, coordinator.EvictedError{Why: "its container has just ended"}
	}
	c := p.offered[i]
	p.offered = slices.Delete(p.offered, i, i+1)
	if !c.started {
		c.started = true
		go p.start(c, p.logins[c.Node])
	}
	c.outbox.Put(toAgent{Start: &start{shape, c.Size.MemoryMB}})
	return &process{container: c, log: log, done: func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.spare = slices.Insert(p.spare, 0, c)
	}}, nil
}

func (p *Pool) start(c *container, login ipc.Token) {
	brief := p.Brief
	brief.Container = c.ID.Number
	launch := brief.Launch(p.Files)
	if !brief.Serves {
		launch.Services = []yarn.Named{{Name: shuffleService, Value: ipc.Token{Password: brief.Secret}.Writable()}}
	}
	err := yarn.Start(c.alive, c.Container, login, launch)
	if ipc.Is(err, "InvalidAuxServiceException") {
		err = fmt.Errorf("%w; where only some nodes have it, add -D rackfold.shuffle.service=false", err)
	}
	if err != nil {
		c.end(fmt.Errorf("could not start: %w", err))
	}
}
