package containers

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rackfold/rackfold/internal/control/coordinator"
	"github.com/rackfold/rackfold/internal/control/sched"
	"github.com/rackfold/rackfold/internal/hadoop/yarn"
	"github.com/rackfold/rackfold/internal/wire"
)

const (
	// statusPatience is how long, after an agent has hung up, YARN may take to say why.
	statusPatience = 5 * time.Second
	killPatience   = 5 * time.Second
)

// container is one that was granted, as the ApplicationMaster sees it.
type container struct {
	yarn.Container
	asked   sched.Resources
	started bool
	// serves is set once a reducer may depend on its agent.
	serves, connected atomic.Bool
	outbox            *wire.Mailbox[toAgent]
	inbox             chan fromAgent
	// alive ends with the container, and its cause completes "its worker".
	alive context.Context
	end   context.CancelCauseFunc
}

func newContainer(granted yarn.Container, asked sched.Resources) *container {
	c := &container{Container: granted, asked: asked, outbox: wire.NewMailbox[toAgent](), inbox: make(chan fromAgent)}
	c.alive, c.end = context.WithCancelCause(context.Background())
	return c
}

// attach carries the agent's messages, until either side ends.
func (c *container) attach(link *wire.Conn[fromAgent, toAgent], socket io.Closer) {
	c.connected.Store(true)
	context.AfterFunc(c.alive, func() { _ = socket.Close() })
	go c.outbox.Forward(c.alive, link.Send)
	for {
		message, err := link.Receive()
		if err != nil {
			time.AfterFunc(statusPatience, func() { c.end(fmt.Errorf("lost its connection: %w", err)) })
			return
		}
		select {
		case c.inbox <- message:
		case <-c.alive.Done():
			return
		}
	}
}

// These are YARN's own exit statuses for which a task is not to blame.
var evictions = map[int32]string{
	-100: "was taken away, or lost with its node", -101: "lost its node's disks", -102: "was preempted", -105: "was stopped",
	-106: "was stopped by the ResourceManager", -107: "outlived its application", -108: "was stopped by its NodeManager",
}

// clutter is what YARN puts around the cause: times, and a dump of the processes.
var clutter = regexp.MustCompile(`\[\d{4}-\d\d-\d\d [\d:.]+\]|\[\w{3} \w{3} \d\d [\d: +-]+\]|(?s:Dump of the process-tree.*)|Exception from container-launch\.|Container id: \S+|Exit code: \d+|Error file: \S+|Last \d+ bytes of \S+ :`)

// Explain makes YARN's account of a container fit to read.
func Explain(diagnostics string) string {
	text := strings.Join(strings.Fields(clutter.ReplaceAllString(diagnostics, " ")), " ")
	if strings.Contains(text, "Exec format error") || strings.Contains(text, "GLIBC_") {
		text += "; build the program for the nodes, as with CGO_ENABLED=0 GOOS=linux GOARCH=amd64 go build -o FILE, and add -D rackfold.worker.binary=FILE"
	}
	return text
}

func explainEnd(status yarn.ContainerStatus) error {
	if status.Exit == nil {
		return errors.New("could not start: " + Explain(status.Diagnostics))
	}
	if why, evicted := evictions[*status.Exit]; evicted {
		return coordinator.EvictedError{Why: why}
	}
	return fmt.Errorf("ended with its container, whose status is %d: %s", *status.Exit, Explain(status.Diagnostics))
}

// process implements coordinator.Process for one worker of a container.
type process struct {
	*container
	done func() // gives the container back to its pool
	exit error

	mu     sync.Mutex
	log    string // where the running attempt's goes, here
	exited bool
}

func (p *process) PID() int { return 0 }

func (p *process) Send(order wire.Order) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if order.Run != nil {
		p.log = order.Run.Log
	}
	if !p.exited { // or it would reach the container's next worker
		p.outbox.Put(toAgent{Order: &order})
	}
	return nil
}

func (p *process) Receive() (wire.Report, error) {
	var message fromAgent
	select {
	case message = <-p.inbox:
	case <-p.alive.Done():
		p.exit = context.Cause(p.alive)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(message.Log) > 0 {
		_ = os.WriteFile(p.log, message.Log, 0o600) // a job does not fail for its log
	}
	switch {
	case message.Report != nil:
		if result := message.Report.Result; result != nil && result.MapOutput.Root != "" {
			p.serves.Store(true)
		}
		return *message.Report, nil
	case message.Exit == nil:
	case message.Exit.OverMemory != nil:
		p.exit = message.Exit.OverMemory
	default:
		p.exit = errors.New(message.Exit.Message)
	}
	p.exited = true
	return wire.Report{}, io.EOF
}

func (p *process) Kill() {
	patience := killPatience
	if !p.connected.Load() { // it has no worker yet
		patience = 0
	}
	p.ifRunning(func() { p.outbox.Put(toAgent{Kill: true}) })
	time.AfterFunc(patience, func() { p.ifRunning(func() { p.end(errors.New("was stopped")) }) })
}

func (p *process) ifRunning(do func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.exited {
		do()
	}
}

func (p *process) Wait() error {
	p.done()
	return p.exit
}
