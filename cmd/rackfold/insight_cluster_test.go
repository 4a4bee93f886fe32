//go:build cluster

package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rackfold/rackfold/internal/control/events"
	"github.com/rackfold/rackfold/internal/ids"
	"github.com/rackfold/rackfold/internal/insight/doctor"
	"github.com/rackfold/rackfold/internal/launch/containers"
	"github.com/rackfold/rackfold/internal/testenv/cluster"
	"github.com/rackfold/rackfold/internal/testenv/clustertest"
	"github.com/rackfold/rackfold/internal/testenv/sandbox"
)

// Each test gives a real cluster a fault, and follows the doctor's advice. -v prints the figures of docs/tuning.md.
// Those named SlowDoctor restart daemons, or turn on the time that things take, and so .ci/run leaves them out.

const (
	mapsOnly = " --overwrite -reducer NONE "
	// lastNode is in /rack2.
	lastNode = "node4"
)

// visit is a job that has run, and what the doctor makes of it.
type visit struct {
	*sandbox.Process
	found map[string]doctor.Finding
}

func (b yarnBox) visit(p *sandbox.Process) visit {
	b.t.Helper()
	b.t.Log(b.tool("doctor " + firstJob(p)))
	return visit{p, diagnose(b.Box, p)}
}

// fix returns the cure of a finding that there must be.
func (b yarnBox) fix(v visit, finding string) string {
	b.t.Helper()
	f, fires := v.found[finding]
	if !fires {
		b.t.Fatalf("the doctor does not find %s", finding)
	}
	return " " + strings.Join(f.Fix, " ") + " "
}

func (b yarnBox) wantCured(v visit, finding string) visit {
	b.t.Helper()
	if _, stays := v.found[finding]; stays {
		b.t.Errorf("the doctor still finds %s", finding)
	}
	return v
}

func (b yarnBox) wantMore(counter string, less, more visit) {
	b.t.Helper()
	more.Counts(fmt.Sprint(counter, ">", less.Counter(counter)))
}

func kibLines(mib int) string { return strings.Repeat(strings.Repeat("x", 1023)+"\n", mib<<10) }

// putOnLastNode writes "in" from there, since the writer gets the first replica.
func (b yarnBox) putOnLastNode(blocks int) {
	b.Write("in", kibLines(blocks))
	p := b.Command("fs", "-D"+smallBlocks, "-Ddfs.replication=1", "-put", "in", "in")
	ip, err := exec.LookPath("ip")
	b.Must(err)
	p.Path, p.Args = ip, b.on.Cluster.On(lastNode, p.Args...)
	b.Must(p.Start())
	p.Exit(0)
}

func TestClusterDoctorOnOneReplica(t *testing.T) {
	b := newYARNBox(t)
	b.putOnLastNode(12)
	job := mapsOnly + noCopies + "-Drackfold.locality.policy=none" + b.script("mapper", "sleep 1; wc")
	before := b.visit(b.run(0, job))
	b.Must(installed(b.Box, b.fix(before, "one-replica")).Run())
	b.wantMore("Data-local map tasks", before, b.wantCured(b.visit(b.run(0, job)), "one-replica"))
}

// Four maps share one block, and so two hosts. Each host has room for one.
func TestSlowDoctorOnDelay(t *testing.T) {
	b := newYARNBox(t)
	b.on.Put("in", kibLines(120))
	const job = mapsOnly + inContainers + " -Drackfold.locality.policy=none -Dmapreduce.map.memory.mb=3072 -Dmapred.max.split.size=32000000 -mapper wc"
	b.run(0, job) // so that every node has the program
	before := b.visit(b.run(0, job))
	b.wantMore("Data-local map tasks", before, b.wantCured(b.visit(b.run(0, job+b.fix(before, "delay"))), "delay"))
}

func TestClusterDoctorOnSmallBlocks(t *testing.T) {
	b := newYARNBox(t)
	b.on.Put("in", kibLines(160), smallBlocks)
	const job = mapsOnly + "-mapper wc"
	before := b.visit(b.run(0, job).Counts("Launched map tasks>159"))
	b.wantCured(b.visit(b.run(0, job+b.fix(before, "small-blocks")).Counts("Launched map tasks<40")), "small-blocks")
}

func TestClusterDoctorOnEarlyReducers(t *testing.T) {
	b := newYARNBox(t)
	const maps = 49
	b.on.Put("in", kibLines(maps), smallBlocks, "dfs.replication=4")
	job := noCopies + "--overwrite -reducer cat -numReduceTasks 7 -Dyarn.app.mapreduce.am.job.reduce.rampup.limit=0.9 -Dmapreduce.map.memory.mb=2048 -Dmapreduce.reduce.memory.mb=2048" + b.script("mapper", "sleep 1; wc")
	before := b.visit(b.run(0, job))
	b.wantCured(b.visit(b.run(0, job+b.fix(before, "early-reducers"))), "early-reducers")
	starts := b.logged(events.AttemptStarted)
	b.want("maps among the first attempts", attemptsOf(ids.Map, starts[:maps]), maps)
}

// breakProgram makes workers' containers fail at their start on a node that has fetched the program.
func (b yarnBox) breakProgram(node string) {
	copies, err := filepath.Glob(filepath.Join(b.on.Cluster.Dir, node, "nm-local-dir/usercache", b.on.User, "filecache/*", containers.ProgramLink))
	b.Must(err)
	for _, program := range copies {
		b.Must(os.Rename(program, program+".sound"))
		b.t.Cleanup(func() { _ = os.Rename(program+".sound", program) }) // a NodeManager that restarts clears them
		b.Must(os.WriteFile(program, fmt.Appendf(nil, "#!/bin/bash\ncase $CONTAINER_ID in *_000001) exec -a \"$0\" %s.sound \"$@\";; esac\necho 'Input/output error' >&2; exit 126\n", program), 0o755))
	}
}

// configure adds settings, each key=value, to one of the cluster's files until the test ends.
func (b yarnBox) configure(file string, settings ...string) {
	const end = "</configuration>"
	b.rewrite(file, func(text string) string {
		for _, setting := range settings {
			key, value, _ := strings.Cut(setting, "=")
			text = strings.Replace(text, end, "<property><name>"+key+"</name><value>"+value+"</value></property>"+end, 1)
		}
		return text
	})
}

func (b yarnBox) rewrite(file string, change func(string) string) {
	path := filepath.Join(b.on.Cluster.ConfDir(), file)
	old, err := os.ReadFile(path)
	b.Must(err)
	b.t.Cleanup(func() { b.Must(os.WriteFile(path, old, 0o644)) })
	b.Must(os.WriteFile(path, []byte(change(string(old))), 0o644))
}

// restart returns once the master's daemons have all their nodes back.
func (b yarnBox) restart(daemons ...string) {
	c, ctx := b.on.Cluster, context.Background()
	for _, daemon := range daemons {
		b.on.Await("the daemon has ended", func() bool { return c.Kill(cluster.Master, daemon) == 0 })
		b.Must(c.Start(ctx, cluster.Master, daemon))
	}
	b.Must(c.Await(ctx, cluster.Master, cluster.ResourceManager, "registered with capability", len(cluster.Nodes)))
	b.Must(c.Await(ctx, cluster.Master, cluster.NameNode, "Processing first storage report", len(cluster.Nodes)))
	b.Must(c.Await(ctx, cluster.Master, cluster.NameNode, "Leaving safe mode", 1))
}

// stopNodeManager has lastNode's take its leave of the ResourceManager.
func (b yarnBox) stopNodeManager() {
	for _, pid := range b.on.Cluster.Processes(lastNode, cluster.NodeManager) {
		_ = syscall.Kill(pid, syscall.SIGTERM) // it may have ended
	}
	b.on.Await("the NodeManager has stopped", func() bool { return b.on.Cluster.Processes(lastNode, cluster.NodeManager) == nil })
}

// exclude takes lastNode out of YARN by the doctor's command, until the test ends.
func (b yarnBox) exclude(command string) {
	h, err := b.on.Cluster.Hadoop(b.t.Context())
	b.Must(err)
	refresh := func(excluded string, args ...string) {
		b.Write("excluded", excluded)
		argv := h.Class("yarn.client.cli.RMAdminCLI", args...)
		if out, err := exec.Command(argv[0], argv[1:]...).CombinedOutput(); err != nil {
			b.t.Fatalf("%q: %v\n%s", args, err, out)
		}
	}
	b.configure("yarn-site.xml", "yarn.resourcemanager.nodes.exclude-path="+b.Path("excluded"))
	b.on.Revive(lastNode, cluster.NodeManager)
	b.t.Cleanup(func() {
		b.stopNodeManager()
		refresh("", "-refreshNodes")
	})
	refresh(lastNode, strings.Fields(strings.Replace(command, "yarn rmadmin", "", 1))...)
}

func TestSlowDoctorOnFailingStarts(t *testing.T) {
	b := newYARNBox(t)
	b.putKeys(30, "dfs.replication=4")
	job := mapsOnly + b.script("mapper", "sleep 1; wc")
	b.run(0, job)
	b.breakProgram(lastNode)
	before := b.visit(b.run(0, job).Counts("Failed map tasks>2"))
	b.exclude(b.fix(before, "failing-starts"))
	b.wantCured(b.visit(b.run(0, job).Counts("Failed map tasks=0")), "failing-starts")
	t.Log(before.Counter("Failed map tasks"), "attempts had failed")
}

func TestSlowDoctorOnASlowHost(t *testing.T) {
	b := newYARNBox(t)
	b.putKeys(30, "dfs.replication=4")
	job := mapsOnly + noCopies + b.script("mapper", "[ $(hostname) = "+lastNode+" ] && sleep 30; sleep 3; wc")
	job += b.fix(b.visit(b.run(0, job)), "slow-host")
	b.exclude(b.fix(b.visit(b.run(0, job).Counts("Killed map tasks>0")), "slow-host"))
	b.wantCured(b.visit(b.run(0, job)), "slow-host")
}

func TestSlowDoctorOnAFullQueue(t *testing.T) {
	const queue = "yarn.scheduler.capacity.root."
	b := newYARNBox(t)
	t.Cleanup(func() { b.restart(cluster.ResourceManager) })
	b.configure("capacity-scheduler.xml", queue+"queues=default,small", queue+"default.capacity=80", queue+"small.capacity=20", queue+"small.maximum-capacity=20")
	b.restart(cluster.ResourceManager)
	b.putKeys(32, "dfs.replication=4")
	job := mapsOnly + "-Dmapreduce.job.queuename=small" + b.script("mapper", "sleep 2; wc")
	before := b.visit(b.run(0, job))
	b.wantCured(b.visit(b.run(0, job+strings.Replace(b.fix(before, "full-queue"), "QUEUE", "default", 1))), "full-queue")
}

func TestSlowDoctorOnTheLimitOfMasters(t *testing.T) {
	const job = mapsOnly + "-Dyarn.app.mapreduce.am.resource.mb=2048 -mapper cat"
	b := newYARNBox(t)
	b.on.Put("in", "a\n")
	crowded := func(options string, wait time.Duration) *sandbox.Process {
		arrived := len(b.Glob("at-*"))
		for i := range 2 { // which leave 1 GiB of what masters may take
			b.run(0, fmt.Sprint("-background --overwrite -Dyarn.app.mapreduce.am.resource.mb=3584 -output other", i, b.gated("mapper")))
		}
		b.awaitGate(arrived + 2)
		p := b.start(options)
		defer time.AfterFunc(wait, func() { b.Write("go", "") }).Stop()
		p.Exit(0)
		b.Write("go", "")
		b.wantCleared("in", "other0", "other1", "out")
		b.Must(os.Remove(b.Path("go")))
		return p
	}
	before := b.visit(crowded(job, 30*time.Second))
	b.wantCured(b.visit(crowded(job+b.fix(before, "master-limit"), sandbox.Patience)), "master-limit")
}

func TestSlowDoctorOnAHostWithNoNodeManager(t *testing.T) {
	b := newYARNBox(t)
	b.putOnLastNode(12)
	b.on.Revive(lastNode, cluster.NodeManager)
	b.stopNodeManager()
	job := mapsOnly + b.script("mapper", "sleep 1; wc")
	before := b.visit(b.run(0, job))
	b.Must(installed(b.Box, b.fix(before, "no-nodemanager")).Run())
	b.wantMore("Data-local map tasks", before, b.wantCured(b.visit(b.run(0, job)), "no-nodemanager"))
}

func TestSlowDoctorOnADeadNode(t *testing.T) {
	b := newYARNBox(t)
	t.Cleanup(func() { b.restart(cluster.NameNode) })
	b.configure("hdfs-site.xml", "dfs.namenode.heartbeat.recheck-interval=1000") // so it counts as dead after 32 s
	b.restart(cluster.NameNode)
	b.putOnLastNode(4)
	const job = mapsOnly + "-mapper wc"
	t.Run("while it is dead", func(t *testing.T) {
		clustertest.Join(t, sandbox.New(t)).Revive(lastNode, cluster.DataNode)
		b.kill(lastNode, cluster.DataNode)
		b.fix(b.visit(b.run(1, job+oneTry)), "dead-nodes")
		b.on.Await("it counts as dead", func() bool { return strings.Contains(b.tool("locality in"), "4 of 4 blocks have no live replica") })
		b.fix(b.visit(b.run(1, job+oneTry)), "dead-nodes")
	})
	b.wantCured(b.visit(b.run(0, job)), "dead-nodes")
	b.wantIn(b.tool("locality in"), "100.0% is node-local")
}

// Each state of the table is the last one's advice, partly followed.
func TestSlowDoctorOnTopology(t *testing.T) {
	b := newYARNBox(t)
	b.putOnLastNode(24)
	job := mapsOnly + "-Drackfold.locality.policy=fair -Dyarn.scheduler.fair.locality-delay-node-ms=0 -Dyarn.scheduler.fair.locality-delay-rack-ms=60000" + b.script("mapper", "sleep 1; wc")
	both := []string{cluster.NameNode, cluster.ResourceManager}
	table := func(name func(string) string, nodes ...string) string {
		return numberedLines(len(nodes), func(i int) string { return name(nodes[i]) + " " + cluster.Rack(nodes[i]) })
	}
	whole := table(cluster.Address, cluster.Nodes...)
	t.Cleanup(func() {
		if t.Failed() {
			b.restart(both...)
		}
	})
	crossed := 0
	for _, c := range []struct {
		finding, table string
		restarted      []string
	}{
		{"The cluster knows no racks", "", both},
		{"The topology knows hosts by name", table(strings.Clone, cluster.Nodes...), both},
		{"Some hosts have no rack", table(cluster.Address, "node2"), both},
		{"The daemons hold a stale map", whole, nil},
		{"HDFS and YARN disagree", whole, both[1:]},
		{"1. The input has one replica", whole, both[:1]}, // a fault of the topology would come first
	} {
		b.rewrite("racks", func(string) string { return c.table })
		b.restart(c.restarted...)
		b.wantIn(b.tool("locality in"), c.finding)
		b.visit(b.run(0, job))
		crossed = len(slices.DeleteFunc(b.logged(events.AttemptStarted), func(e events.Event) bool { return cluster.Rack(e.Host) == cluster.Rack(lastNode) }))
		t.Logf("%s: %d maps read across racks", c.finding, crossed)
	}
	b.want("maps that read across racks in the end", crossed, 0)
}
