package containers

import (
	"context"
	"crypto/tls"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/rackfold/rackfold/internal/control/coordinator"
	"github.com/rackfold/rackfold/internal/record/shuffle"
	"github.com/rackfold/rackfold/internal/task"
	"github.com/rackfold/rackfold/internal/wire"
)

const (
	shuffleService = "mapreduce_shuffle"
	connectTimeout = time.Minute
)

// servicePort is 0 on a node with no shuffle service.
func servicePort() uint32 {
	port, _ := base64.StdEncoding.DecodeString(os.Getenv("NM_AUX_SERVICE_" + shuffleService))
	if len(port) < 4 {
		return 0
	}
	return binary.BigEndian.Uint32(port)
}

// HasShuffleService takes this node for all.
func HasShuffleService() bool { return servicePort() != 0 }

type agent struct {
	*Container
	link           *wire.Conn[toAgent, fromAgent]
	shuffleAddress string
	launcher       Fitted

	worker coordinator.Process // the latest
	orders *wire.Mailbox[wire.Order]
	// unsentLog is the path of the running attempt's.
	unsentLog atomic.Pointer[string]
}

// ServeAsAgent returns when the ApplicationMaster hangs up. A worker then ends by itself.
func (c *Container) ServeAsAgent() (err error) {
	a := &agent{Container: c, shuffleAddress: net.JoinHostPort(c.Host(), fmt.Sprint(servicePort()))}
	if c.Serves {
		if a.shuffleAddress, _, err = shuffle.Serve(c.Host(), shuffle.Handler{Roots: c.Scratch(), Secret: c.Secret}); err != nil {
			return err
		}
	}
	config, err := linkTLS(c.Secret)
	if err != nil {
		return err
	}
	conn, err := tls.DialWithDialer(&net.Dialer{Timeout: connectTimeout}, "tcp", c.Master, config)
	if err != nil {
		return fmt.Errorf("call the ApplicationMaster: %w", err)
	}
	a.link = wire.NewConn[toAgent, fromAgent](conn)
	a.tell(fromAgent{Container: c.Container})
	for {
		switch message, broken := a.link.Receive(); {
		case broken != nil:
			return nil //nolint:nilerr // this is how it is told to end
		case message.Start != nil:
			if err := a.start(*message.Start); err != nil {
				return err
			}
		case message.Kill:
			a.worker.Kill()
		default:
			a.pass(*message.Order)
		}
	}
}

func (a *agent) tell(message fromAgent) { _ = a.link.Send(message) } // the receiver sees a broken link

func (a *agent) start(s start) (err error) {
	a.launcher.MemoryMB, a.orders = s.MemoryMB, wire.NewMailbox[wire.Order]()
	if a.worker, err = a.launcher.Launch("", s.Shape, filepath.Join(a.LogDir(), "stderr")); err != nil {
		return err
	}
	alive, exited := context.WithCancel(context.Background())
	go a.orders.Forward(alive, a.worker.Send)
	go func(worker coordinator.Process) {
		defer exited()
		a.relay(worker)
	}(a.worker)
	return nil
}

// pass gives an assignment this node's folders.
func (a *agent) pass(order wire.Order) {
	if run := order.Run; run != nil {
		dirs := a.Scratch()
		run.Scratch = dirs[(run.Attempt.Task.Number+run.Attempt.Try)%len(dirs)]
		run.Log = filepath.Join(a.LogDir(), filepath.Base(run.Log))
		run.Shipped, _ = filepath.Abs(ShippedLink) // fails only without a working folder
		a.unsentLog.Store(&run.Log)
	}
	a.orders.Put(order)
}

func (a *agent) relay(worker coordinator.Process) {
	for {
		report, err := worker.Receive()
		if err != nil {
			break
		}
		message := fromAgent{Report: &report}
		if report.Result != nil {
			report.Result.MapOutput.Address = a.shuffleAddress
		}
		if report.Result != nil || report.Failure != nil {
			message.Log = a.takeLog()
		}
		a.tell(message)
	}
	err := worker.Wait()
	overMemory, _ := errors.AsType[*coordinator.OverMemoryError](err)
	log := a.takeLog()
	if len(log) == 0 { // it may not have got as far as an attempt
		log = task.LogEnd(filepath.Join(a.LogDir(), "stderr"))
	}
	a.tell(fromAgent{Exit: &exit{err.Error(), overMemory}, Log: log})
}

func (a *agent) takeLog() []byte {
	if path := a.unsentLog.Swap(nil); path != nil {
		return task.LogEnd(*path)
	}
	return nil
}
