package yarn

import (
	"context"
	"strings"
	"time"

	"github.com/rackfold/rackfold/internal/hadoop/ipc"
)

// MasterTokenKind picks an ApplicationMaster's login from its credentials.
const MasterTokenKind = "YARN_AM_RM_TOKEN"

// Master is an ApplicationMaster's line to the ResourceManager. It takes one call at a time.
type Master struct {
	// Page is the address that YARN's proxy is to serve as the application's.
	Page string

	client   *ipc.Client
	host     string
	sequence int
}

// NewMaster takes the ResourceManagers' addresses for schedulers.
func NewMaster(addresses []string, token ipc.Token, host string) *Master {
	client := ipc.New(ipc.Options{Name: "ResourceManager", Protocol: api + "ApplicationMasterProtocolPB", Addresses: addresses, Patience: patience})
	client.SetToken(token)
	return &Master{client: client, host: host}
}

// Register comes first, and again whenever a call's error IsForgotten.
func (m *Master) Register(ctx context.Context) error {
	m.sequence = 0
	err := m.client.Call(ctx, "registerApplicationMaster", struct {
		Host string `pb:"1"`
		Port int    `pb:"2"`
		Page string `pb:"3"`
	}{Host: m.host, Port: -1, Page: m.Page}, nil)
	if err != nil && strings.Contains(err.Error(), "already registered") { // the first answer was lost
		return nil
	}
	return err
}

// IsForgotten reports whether the ResourceManager has restarted, and must be told everything again.
func IsForgotten(err error) bool { return ipc.Is(err, "ApplicationMasterNotRegisteredException") }

// Heartbeat is what has changed since the last.
type Heartbeat struct {
	Requests  []Request     `pb:"1"`
	Released  []ContainerID `pb:"2"`
	Blacklist struct {
		Added   []string `pb:"1"`
		Removed []string `pb:"2"`
	} `pb:"3"`
	Sequence int     `pb:"4"`
	Progress float32 `pb:"5"`
}

// Allocation is the answer to a Heartbeat.
type Allocation struct {
	Sequence int               `pb:"2"`
	Granted  []Container       `pb:"3"`
	Ended    []ContainerStatus `pb:"4"`
	Headroom Resource          `pb:"5"`
	Nodes    []Node            `pb:"6"` // those that have changed
	Tokens   []NodeToken       `pb:"9"`
	NewLogin *ipc.Token        `pb:"12"`
}

// Allocate sends a heartbeat.
func (m *Master) Allocate(ctx context.Context, beat Heartbeat) (answer Allocation, err error) {
	beat.Sequence = m.sequence
	if err = m.client.Call(ctx, "allocate", beat, &answer); err == nil {
		m.sequence = answer.Sequence
	}
	if answer.NewLogin != nil {
		m.client.SetToken(*answer.NewLogin)
	}
	return answer, err
}

// Finish ends the application, which has failed unless failure is empty.
func (m *Master) Finish(ctx context.Context, failure string) error {
	const succeeded, failed = 1, 2
	request := struct {
		Diagnostics string `pb:"1"`
		Status      int    `pb:"3"`
	}{failure, failed}
	if failure == "" {
		request.Status = succeeded
	}
	err := repeat(ctx, m.client, "finishApplicationMaster", request)
	if IsForgotten(err) {
		if err = m.Register(ctx); err == nil {
			err = repeat(ctx, m.client, "finishApplicationMaster", request)
		}
	}
	return err
}

// Start runs a container that was granted. It returns before the files are fetched.
func Start(ctx context.Context, container Container, login ipc.Token, launch Launch) error {
	node := ipc.New(ipc.Options{Name: "NodeManager", Protocol: api + "ContainerManagementProtocolPB", Addresses: []string{container.Node.String()}, Patience: time.Minute})
	defer node.Close()
	node.SetToken(login)
	type start struct {
		Launch Launch `pb:"1"`
		Token  []byte `pb:"2"`
	}
	var answer struct {
		Failures []struct {
			Exception struct {
				Message string `pb:"1"`
				Class   string `pb:"3"`
			} `pb:"2"`
		} `pb:"3"`
	}
	err := node.Call(ctx, "startContainers", one[start]{start{launch, container.Token}}, &answer)
	for _, failure := range answer.Failures {
		err = &ipc.Exception{Class: failure.Exception.Class, Message: failure.Exception.Message}
	}
	return err
}
