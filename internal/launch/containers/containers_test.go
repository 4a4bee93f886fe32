package containers

import (
	"crypto/tls"
	"fmt"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/rackfold/rackfold/internal/control/coordinator"
	"github.com/rackfold/rackfold/internal/control/sched"
	"github.com/rackfold/rackfold/internal/hadoop/yarn"
)

func TestOnlyChangedRequestsAreSent(t *testing.T) {
	a, racks := newAsks(), map[string]string{"a": "/r", "b": "/r"}
	want := func(requests string, wants ...sched.Want) {
		t.Helper()
		var got []string
		for _, r := range a.update(coordinator.Demand{Wants: wants, Nodes: map[sched.Host]string{0: "a", 1: "b"}}, racks, nil, time.Hour).Requests {
			got = append(got, fmt.Sprint(r.Priority.Value, r.Place, r.Count, map[bool]string{false: "!"}[r.Relaxed]))
		}
		if strings.Join(got, " ") != requests {
			t.Errorf("got %q, want %s", got, requests)
		}
	}
	near := sched.Want{Count: 2, Near: []sched.Near{{Host: 0, Count: 2}, {Host: 1, Count: 1}}}
	want("1*2! 1/r3! 1a2 1b1", near)
	want("", near)
	near.Loosest = sched.RackLocal
	want("1/r3 2*1", near, sched.Want{Count: 1, Loosest: sched.OffSwitch})
	a.stale[1] = true
	want("1*2! 1/r3 1a2 1b1 2*0", near)
	want("1*0! 1/r0 1a0 1b0")
}

func TestAHostIsLostWithItsLastNodeManager(t *testing.T) {
	p := &Pool{racks: map[string]string{}, live: map[yarn.NodeID]bool{}}
	isLost := func(port int, state yarn.NodeState) bool {
		return p.note(yarn.Node{ID: yarn.NodeID{Host: "a", Port: port}, State: state}).Lost
	}
	const gone = yarn.NodeRunning + 3
	if got := fmt.Sprint(isLost(1, yarn.NodeRunning), isLost(2, yarn.NodeRunning), isLost(1, gone), isLost(2, gone)); got != "false false false true" {
		t.Error(got)
	}
}

func TestPreemptionIsFreeAndAMemoryKillIsExplained(t *testing.T) {
	end := func(status int32, diagnostics string) error {
		return explainEnd(yarn.ContainerStatus{Exit: &status, Diagnostics: diagnostics})
	}
	if err := end(-102, ""); err != (coordinator.EvictedError{Why: "was preempted"}) { //nolint:errorlint // it is not wrapped
		t.Errorf("got %#v", err)
	}
	got := end(-104, "[2027-01-01 10:00:00.000]It is beyond the limit.\nDump of the process-tree for it :\n\t|- PID").Error()
	if want := "ended with its container, whose status is -104: It is beyond the limit."; got != want {
		t.Errorf("got %q", got)
	}
}

func TestOnlyHoldersOfTheSecretCanTalk(t *testing.T) {
	config := func(secret string) *tls.Config {
		c, err := linkTLS([]byte(secret))
		if err != nil {
			t.Fatal(err)
		}
		return c
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = listener.Close() }()
	for secret, want := range map[string]bool{"right": true, "wrong": false} {
		caller := config(secret)
		caller.InsecureSkipVerify = true // so that it is the master that refuses
		go func() {
			if conn, err := tls.Dial("tcp", listener.Addr().String(), caller); err == nil {
				_, _ = conn.Read(make([]byte, 1))
				_ = conn.Close()
			}
		}()
		socket, err := listener.Accept()
		if err != nil {
			t.Fatal(err)
		}
		if err := tls.Server(socket, config("right")).Handshake(); (err == nil) != want {
			t.Errorf("the %s secret gave %v", secret, err)
		}
		_ = socket.Close()
	}
}

func TestALaunchsCommandHoldsNothingOfTheJobs(t *testing.T) {
	if got := (Brief{Args: []string{"; reboot"}, Secret: []byte("secret")}).Launch(nil).Command; got != (Brief{}).Launch(nil).Command {
		t.Errorf("got %q", got)
	}
}
