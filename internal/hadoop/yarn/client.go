package yarn

import (
	"context"
	"time"

	"github.com/rackfold/rackfold/internal/hadoop/ipc"
)

const (
	api = "org.apache.hadoop.yarn.api."
	// patience is Java's for a ResourceManager that restarts.
	patience = 15 * time.Minute
	// pollEvery paces the calls that must be repeated until they take effect.
	pollEvery = 10 * time.Millisecond
)

// Client submits and watches applications.
type Client struct{ *ipc.Client }

// NewClient takes the ResourceManagers' addresses for clients.
func NewClient(addresses []string, user string) Client {
	return Client{ipc.New(ipc.Options{Name: "ResourceManager", Protocol: api + "ApplicationClientProtocolPB", Addresses: addresses, User: user, Patience: patience})}
}

// NewApplication returns an id, and the largest container.
func (c Client) NewApplication(ctx context.Context) (ApplicationID, Resource, error) {
	var answer struct {
		ID      ApplicationID `pb:"1"`
		Largest Resource      `pb:"2"`
	}
	err := c.Call(ctx, "getNewApplication", struct{}{}, &answer)
	return answer.ID, answer.Largest, err
}

// one is a message of one field.
type one[T any] struct {
	Value T `pb:"1"`
}

// Submit may be repeated.
func (c Client) Submit(ctx context.Context, submission Submission) error {
	return c.Call(ctx, "submitApplication", one[Submission]{submission}, nil)
}

// IsUnknown reports whether the ResourceManager has forgotten an application, or never had it.
func IsUnknown(err error) bool { return ipc.Is(err, "ApplicationNotFoundException") }

// Report returns how an application stands.
func (c Client) Report(ctx context.Context, id ApplicationID) (Report, error) {
	var answer one[Report]
	err := c.Call(ctx, "getApplicationReport", one[ApplicationID]{id}, &answer)
	return answer.Value, err
}

// Kill returns once the application has ended.
func (c Client) Kill(ctx context.Context, id ApplicationID) error {
	return repeat(ctx, c.Client, "forceKillApplication", one[ApplicationID]{id})
}

func repeat(ctx context.Context, c *ipc.Client, method string, request any) error {
	for ; ; time.Sleep(pollEvery) {
		var done one[bool]
		if err := c.Call(ctx, method, request, &done); err != nil || done.Value {
			return err
		}
	}
}

// Nodes returns the NodeManagers in the given states, or all.
func (c Client) Nodes(ctx context.Context, states ...NodeState) ([]Node, error) {
	var answer one[[]Node]
	err := c.Call(ctx, "getClusterNodes", one[[]NodeState]{states}, &answer)
	return answer.Value, err
}
