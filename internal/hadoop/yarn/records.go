// Package yarn speaks to a ResourceManager and its NodeManagers. It has only the fields that we use, all
// of which Hadoop 3.3 has.
package yarn

import (
	"fmt"
	"net"
	"strconv"

	"github.com/rackfold/rackfold/internal/hadoop/ipc"
	"github.com/rackfold/rackfold/internal/hadoop/pb"
)

// ApplicationID names an application.
type ApplicationID struct {
	Number  int   `pb:"1"`
	Cluster int64 `pb:"2"` // when the ResourceManager started
}

func (a ApplicationID) String() string {
	return fmt.Sprintf("application_%d_%04d", a.Cluster, a.Number)
}

// ParseApplicationID undoes String.
func ParseApplicationID(text string) (id ApplicationID, ok bool) {
	_, err := fmt.Sscanf(text, "application_%d_%d", &id.Cluster, &id.Number)
	return id, err == nil && id.String() == text
}

// ContainerID names a container.
type ContainerID struct {
	Attempt struct {
		Application ApplicationID `pb:"1"`
		Number      int           `pb:"2"`
	} `pb:"2"`
	Number int64 `pb:"3"`
}

// Resource is a size.
type Resource struct {
	MemoryMB int `pb:"1"`
	Vcores   int `pb:"2"`
}

// Priority orders an application's requests, lowest first, or a queue's applications, highest first.
type Priority struct {
	Value int `pb:"1"`
}

// NodeID names a NodeManager.
type NodeID struct {
	Host string `pb:"1"`
	Port int    `pb:"2"`
}

func (n NodeID) String() string { return net.JoinHostPort(n.Host, strconv.Itoa(n.Port)) }

// Node is a NodeManager's report.
type Node struct {
	ID          NodeID    `pb:"1"`
	HTTPAddress string    `pb:"2"`
	Rack        string    `pb:"3"`
	Used        Resource  `pb:"4"`
	Total       Resource  `pb:"5"`
	Containers  int       `pb:"6"`
	State       NodeState `pb:"7"`
	Health      string    `pb:"8"`
}

// NodeState is a NodeManager's.
type NodeState int

// A decommissioning node takes no new containers, but still runs and serves.
const (
	NodeRunning         NodeState = 2
	NodeDecommissioning NodeState = 7
)

func (s NodeState) String() string {
	return nameOf(int(s), "NEW", "RUNNING", "UNHEALTHY", "DECOMMISSIONED", "LOST", "REBOOTED", "DECOMMISSIONING", "SHUTDOWN")
}

func nameOf(number int, names ...string) string {
	if number < 1 || number > len(names) {
		return "UNDEFINED"
	}
	return names[number-1]
}

// Container is room that was granted.
type Container struct {
	ID       ContainerID `pb:"1"`
	Node     NodeID      `pb:"2"`
	Size     Resource    `pb:"4"`
	Priority Priority    `pb:"5"`
	Token    pb.Raw      `pb:"6"`
}

// ContainerStatus is how one ended.
type ContainerStatus struct {
	ID          ContainerID `pb:"1"`
	Diagnostics string      `pb:"3"`
	Exit        *int32      `pb:"4"`
}

// AnyPlace is the name whose count is a request's real demand.
const AnyPlace = "*"

// Request replaces the count of containers that may be granted on a host, in a rack or in AnyPlace.
type Request struct {
	Priority Priority `pb:"1"`
	Place    string   `pb:"2"`
	Size     Resource `pb:"3"`
	Count    int      `pb:"4"`
	// Relaxed is false to forbid grants that match no nearer place.
	Relaxed bool `pb:"5"`
}

// Launch is what a container runs. Command and the names pass through a shell, with nothing escaped.
type Launch struct {
	Files       []NamedFile `pb:"1"`
	Credentials []byte      `pb:"2"`
	Services    []Named     `pb:"3"`
	Command     string      `pb:"5"`
}

// Named is a pair.
type Named struct {
	Name  string `pb:"1"`
	Value []byte `pb:"2"`
}

// NamedFile is what a NodeManager fetches, and links in the container's folder.
type NamedFile struct {
	Name string `pb:"1"`
	File struct {
		URL struct {
			Scheme string `pb:"1"`
			Host   string `pb:"2"`
			Port   int    `pb:"3"`
			Path   string `pb:"4"`
		} `pb:"1"`
		Size           int64 `pb:"2"`
		ModifiedMillis int64 `pb:"3"`
		Type           int   `pb:"4"`
		Visibility     int   `pb:"5"`
	} `pb:"2"`
}

// A file's types, and the visibility under which one user's applications share it.
const (
	Archive   = 1
	PlainFile = 2
	Private   = 2
)

// Submission is an application.
type Submission struct {
	ID       ApplicationID `pb:"1"`
	Name     string        `pb:"2"`
	Queue    string        `pb:"3,omitzero"`
	Priority *Priority     `pb:"4"`
	Master   Launch        `pb:"5"`
	Attempts int           `pb:"8"`
	Size     Resource      `pb:"9"`
	Type     string        `pb:"10"`
	Tags     []string      `pb:"12"`
	Label    string        `pb:"16,omitzero"`
}

// State is an application's.
type State int

// From Finished on, it has ended.
const (
	Accepted State = iota + 4
	Running
	Finished
	Failed
	Killed
)

func (s State) String() string {
	return nameOf(int(s), "NEW", "NEW_SAVING", "SUBMITTED", "ACCEPTED", "RUNNING", "FINISHED", "FAILED", "KILLED")
}

// Report is how an application stands.
type Report struct {
	Queue       string `pb:"3"`
	State       State  `pb:"8"`
	Diagnostics string `pb:"10"`
}

// NodeToken is given once, with a node's first container.
type NodeToken struct {
	Node  NodeID    `pb:"1"`
	Token ipc.Token `pb:"2"`
}
