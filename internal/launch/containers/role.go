// Package containers runs workers in YARN's containers.
//
// A container runs this same program as an agent, which starts its worker as on one machine and relays
// between it and the ApplicationMaster. The agent outlives a worker that is killed, so it can tell why,
// send the log, and go on serving map output.
package containers

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"os"

	"github.com/rackfold/rackfold/internal/hadoop/ipc"
	"github.com/rackfold/rackfold/internal/hadoop/yarn"
	"github.com/rackfold/rackfold/internal/launch/local"
	"github.com/rackfold/rackfold/internal/settings"
)

// The names of the files in a container's folder.
const (
	ProgramLink = "rackfold-job"
	ShippedLink = "shipped"
)

const (
	// roleVariable is all that a container's command says. The rest is in its credentials, which no shell
	// reads and no log shows.
	roleVariable = "RACKFOLD_CONTAINER"
	briefName    = "rackfold"
	// With one arena, a program that is linked with glibc does not reserve 64 MiB for each thread.
	arenasVariable = "MALLOC_ARENA_MAX"
	command        = roleVariable + "=1 " + arenasVariable + "=1 ./" + ProgramLink + " 1><LOG_DIR>/stdout 2><LOG_DIR>/stderr"
)

// Brief is what a container is told at its start.
type Brief struct {
	// Args are the client's, which the program may read before it calls Init.
	Args   []string
	Secret []byte
	// An ApplicationMaster gets the settings by which to find its run.
	Application yarn.ApplicationID
	Settings    settings.Settings
	// An agent gets the address to call, and whether it is to serve map output.
	Master    string
	Container int64
	Serves    bool
}

// Launch returns what starts a container.
func (b Brief) Launch(files []yarn.NamedFile) yarn.Launch {
	var encoded bytes.Buffer
	_ = gob.NewEncoder(&encoded).Encode(b) // it has only plain fields
	return yarn.Launch{Files: files, Command: command, Credentials: ipc.EncodeSecrets(map[string][]byte{briefName: encoded.Bytes()})}
}

// Container is the one that this process runs in.
type Container struct {
	Brief
	Login ipc.Token // an ApplicationMaster's
}

// Here is nil outside a container, and in a worker. It is set before main runs.
var Here = enter()

func enter() *Container {
	if os.Getenv(roleVariable) == "" {
		return nil
	}
	shrinkAddressSpace()
	c := &Container{}
	data, err := os.ReadFile(os.Getenv("HADOOP_TOKEN_FILE_LOCATION"))
	var credentials ipc.Credentials
	if err == nil {
		credentials, err = ipc.ParseCredentials(data)
	}
	if err == nil {
		err = gob.NewDecoder(bytes.NewReader(credentials.Secrets[briefName])).Decode(&c.Brief)
	}
	if err != nil {
		Exit(fmt.Errorf("read the container's credentials: %w", err))
	}
	os.Args, c.Login = c.Args, credentials.Tokens[yarn.MasterTokenKind]
	if local.IsWorker() { // its children are the user's
		_, _ = os.Unsetenv(roleVariable), os.Setenv(arenasVariable, "4")
		return nil
	}
	return c
}

// Exit ends a container. YARN shows the end of its stderr.
func Exit(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, "rackfold:", err)
		os.Exit(1)
	}
	os.Exit(0)
}

// Host returns this node's name.
func (*Container) Host() string { return os.Getenv("NM_HOST") }

// Scratch returns the application's folders on this node, which outlive the container.
func (*Container) Scratch() []string { return settings.List(os.Getenv("LOCAL_DIRS")) }

// LogDir returns the folder that YARN shows and collects.
func (*Container) LogDir() string { return settings.List(os.Getenv("LOG_DIRS"))[0] }
