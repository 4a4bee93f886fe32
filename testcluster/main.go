// Testcluster runs real HDFS and YARN on this machine, to try Rackfold on. It needs Linux, root, Java 17
// and Maven.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"

	"github.com/rackfold/rackfold/internal/testenv/cluster"
	"github.com/rackfold/rackfold/internal/testenv/hadoop"
)

const usage = `usage: testcluster up [VERSION] [KEY=VALUE...]   start from empty, with settings for every daemon
       testcluster on HOST COMMAND...            run on master or node1 to node4, with HADOOP_CONF_DIR set
       testcluster hadoop CLASS ARGS...          run stock Hadoop: example, streaming, or a class such as fs.FsShell
       testcluster down
$RACKFOLD_CLUSTER names the cluster, so that several can be up`

func main() {
	log.SetFlags(0)
	if err := run(context.Background(), cluster.Chosen(), os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, c cluster.Cluster, args []string) error {
	switch {
	case slices.Equal(args, []string{"down"}):
		return c.Down()
	case len(args) > 0 && args[0] == "up":
		version, settings := hadoop.Version, args[1:]
		if len(settings) > 0 && !strings.Contains(settings[0], "=") {
			version, settings = settings[0], settings[1:]
		}
		if err := c.Up(ctx, version, settings...); err != nil {
			return err
		}
		fmt.Printf("Hadoop %s is up, with its logs in %s\n", version, c.Dir)
		return nil
	case len(args) > 2 && args[0] == "on":
		return become(c.On(args[1], args[2:]...))
	case len(args) > 1 && args[0] == "hadoop":
		h, err := c.Hadoop(ctx)
		if err != nil {
			return err
		}
		argv := h.Class(args[1], args[2:]...)
		if jar := map[string]func(...string) []string{"example": h.Example, "streaming": h.Streaming}[args[1]]; jar != nil {
			argv = jar(args[2:]...)
		}
		return become(c.On(cluster.Master, argv...))
	default:
		return errors.New(usage)
	}
}

func become(argv []string) error {
	program, err := exec.LookPath(argv[0])
	if err != nil {
		return err
	}
	return syscall.Exec(program, argv, os.Environ())
}
