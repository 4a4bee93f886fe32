// Package cluster runs real HDFS and YARN on one Linux machine, as root.
//
// The NameNode knows a host only by its address, so each has a network namespace of its own. None can be
// reached from outside, which matters: a cluster without Kerberos runs anyone's commands.
package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/rackfold/rackfold/internal/testenv/hadoop"
)

// Master is the host of the NameNode and the ResourceManager.
const Master = "master"

// The daemons' classes.
const (
	NameNode        = "hdfs.server.namenode.NameNode"
	DataNode        = "hdfs.server.datanode.DataNode"
	ResourceManager = "yarn.server.resourcemanager.ResourceManager"
	NodeManager     = "yarn.server.nodemanager.NodeManager"
)

const startPatience = 4 * time.Minute

// Nodes each run a DataNode and a NodeManager. Odd ones are in /rack1, and even ones in /rack2.
var Nodes = []string{"node1", "node2", "node3", "node4"}

// Cluster is one by its name, whether it is up or not.
type Cluster struct {
	Name string
	Dir  string
	// Timed has the daemons' code compiled fully, which makes them slow to start.
	Timed bool
}

// Named keeps a cluster's files where only root can write.
func Named(name string) Cluster {
	return Cluster{Name: name, Dir: filepath.Join("/var/cache/rackfold-cluster", name)}
}

// Chosen returns the one that the environment names.
func Chosen() Cluster { return Named(cmp.Or(os.Getenv("RACKFOLD_CLUSTER"), "trial")) }

// ConfDir is for HADOOP_CONF_DIR.
func (c Cluster) ConfDir() string { return filepath.Join(c.Dir, "conf") }

func (c Cluster) namespace(host string) string { return "rackfold-" + c.Name + "-" + host }

// Address returns a host's.
func Address(host string) string { return fmt.Sprint("10.77.0.", 11+slices.Index(Nodes, host)) }

// Rack returns a host's.
func Rack(host string) string { return fmt.Sprint("/rack", 1+max(slices.Index(Nodes, host), 0)%2) }

// On returns the command line that runs another on a host.
func (c Cluster) On(host string, argv ...string) []string {
	return slices.Concat([]string{
		"ip", "netns", "exec", c.namespace(host), "unshare", "--uts",
		"env", "HADOOP_CONF_DIR=" + c.ConfDir(), "CLUSTER_HOST=" + host, "MALLOC_ARENA_MAX=4",
		"sh", "-c", `mount --bind "$0" /etc/hosts && hostname "$CLUSTER_HOST" && exec "$@"`, filepath.Join(c.Dir, "hosts"),
	}, argv)
}

// Hadoop returns the release that the cluster was started with.
func (c Cluster) Hadoop(ctx context.Context) (hadoop.Hadoop, error) {
	version, err := os.ReadFile(filepath.Join(c.Dir, "version"))
	if err != nil {
		return hadoop.Hadoop{}, fmt.Errorf("the cluster is not up: %w", err)
	}
	h, err := hadoop.InstallDaemons(ctx, string(version), c.ConfDir())
	h.JavaOptions = []string{"--add-exports=java.base/sun.net.dns=ALL-UNNAMED", "--add-exports=java.base/sun.net.util=ALL-UNNAMED", "-Djava.net.preferIPv4Stack=true"}
	return h, err
}

func run(ctx context.Context, argv ...string) error {
	if out, err := exec.CommandContext(ctx, argv[0], argv[1:]...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", strings.Join(argv, " "), err, out[max(len(out)-2000, 0):])
	}
	return nil
}

// Up starts from empty. The settings, each key=value, go to every daemon and client.
func (c Cluster) Up(ctx context.Context, version string, settings ...string) error {
	if os.Geteuid() != 0 {
		return errors.New("the cluster needs root on Linux, for its network namespaces")
	}
	if err := errors.Join(c.Down(), os.MkdirAll(c.ConfDir(), 0o755), os.WriteFile(filepath.Join(c.Dir, "version"), []byte(version), 0o644)); err != nil {
		return err
	}
	h, err := c.Hadoop(ctx)
	if err == nil {
		err = errors.Join(c.Configure(ctx, settings...), c.wire(ctx))
	}
	if err == nil {
		err = errors.Join(c.Start(ctx, Master, ResourceManager), run(ctx, c.On(Master, h.Class(NameNode, "-format")...)...), c.Start(ctx, Master, NameNode))
	}
	for _, node := range Nodes {
		if err == nil {
			err = errors.Join(c.Start(ctx, node, DataNode), c.Start(ctx, node, NodeManager))
		}
	}
	if err != nil {
		return err
	}
	return errors.Join(c.Await(ctx, Master, NameNode, "Processing first storage report", len(Nodes)), c.Await(ctx, Master, ResourceManager, "registered with capability", len(Nodes)))
}

func (c Cluster) wire(ctx context.Context) error {
	master := c.namespace(Master)
	steps := []string{"netns add " + master, "-n " + master + " link add lan type bridge"}
	for _, node := range Nodes {
		steps = append(steps, "netns add "+c.namespace(node),
			fmt.Sprintf("-n %s link add %s type veth peer name lan netns %s", master, node, c.namespace(node)),
			fmt.Sprintf("-n %s link set %s master lan up", master, node))
	}
	for _, host := range append([]string{Master}, Nodes...) {
		in := "-n " + c.namespace(host)
		steps = append(steps, in+" addr add "+Address(host)+"/24 dev lan", in+" link set lan up", in+" link set lo up")
	}
	for _, step := range steps {
		if err := run(ctx, strings.Fields("ip "+step)...); err != nil {
			return err
		}
	}
	return nil
}

// Log is the path of a daemon's, since its last start.
func (c Cluster) Log(host, daemon string) string {
	return filepath.Join(c.Dir, host+"-"+daemon[strings.LastIndexByte(daemon, '.')+1:]+".log")
}

// Start does not wait for the daemon to be ready.
func (c Cluster) Start(ctx context.Context, host, daemon string) error {
	h, err := c.Hadoop(ctx)
	if err != nil {
		return err
	}
	h.JavaOptions = append(h.JavaOptions, "-Xmx512m", "-XX:+UseSerialGC", "-Dlog4j.configuration=daemon.properties")
	if !c.Timed {
		h.JavaOptions = append(h.JavaOptions, "-XX:TieredStopAtLevel=1")
	}
	argv := h.Class(daemon)
	java, err := filepath.EvalSymlinks(argv[0])
	if err != nil {
		return err
	}
	log, err := os.Create(c.Log(host, daemon))
	if err != nil {
		return err
	}
	argv = c.On(host, argv...)
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Stdout, cmd.Stderr, cmd.Dir, cmd.SysProcAttr = log, log, c.Dir, &syscall.SysProcAttr{Setsid: true}
	cmd.Env = append(os.Environ(), "JAVA_HOME="+filepath.Dir(filepath.Dir(java)))
	if err = cmd.Start(); err == nil {
		go func() { _ = cmd.Wait() }() // its log tells how it ended
	}
	return errors.Join(err, log.Close())
}

// Await returns once a daemon has logged some text that many times.
func (c Cluster) Await(ctx context.Context, host, daemon, text string, times int) error {
	for start := time.Now(); ctx.Err() == nil && time.Since(start) < startPatience; time.Sleep(200 * time.Millisecond) {
		if log, _ := os.ReadFile(c.Log(host, daemon)); strings.Count(string(log), text) >= times {
			return nil
		}
	}
	return fmt.Errorf("%s does not say %q %d times", c.Log(host, daemon), text, times)
}

// Processes returns those on a host whose command line holds some text.
func (c Cluster) Processes(host, text string) (pids []int) {
	listing, _ := exec.Command("ip", "netns", "pids", c.namespace(host)).Output() // a host that is down has none
	for word := range strings.FieldsSeq(string(listing)) {
		pid, _ := strconv.Atoi(word)
		if line, _ := os.ReadFile("/proc/" + word + "/cmdline"); strings.Contains(string(line), text) {
			pids = append(pids, pid)
		}
	}
	return pids
}

// Kill ends them at once, and returns their number.
func (c Cluster) Kill(host, text string) int {
	pids := c.Processes(host, text)
	for _, pid := range pids {
		_ = syscall.Kill(pid, syscall.SIGKILL) // it may have ended
	}
	return len(pids)
}

// Down removes the hosts, with all their processes and data.
func (c Cluster) Down() error {
	for _, host := range append([]string{Master}, Nodes...) {
		for c.Kill(host, "") > 0 {
			time.Sleep(50 * time.Millisecond)
		}
		_ = exec.Command("ip", "netns", "delete", c.namespace(host)).Run() // it may not exist
	}
	return os.RemoveAll(c.Dir)
}
