//go:build cluster

package main

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rackfold/rackfold/internal/control/events"
	"github.com/rackfold/rackfold/internal/ids"
	"github.com/rackfold/rackfold/internal/testenv/cluster"
)

func TestClusterHadoopValidatesOurSortOfItsData(t *testing.T) {
	b := newYARNBox(t)
	const here = "-Dmapreduce.framework.name=local"
	staging := "-Dmapreduce.jobtracker.staging.root.dir=" + b.Path("staging")
	made := b.on.Hadoop("example", "teragen", here, staging, "-D"+smallBlocks, "-Dmapreduce.client.completion.pollinterval=50", "80000", "in")
	checksum, err := strconv.ParseInt(regexp.MustCompile(`CHECKSUM=(\d+)`).FindStringSubmatch(made)[1], 10, 64)
	b.Must(err)
	runExample(b.Box, 0, "terasort -Dmapreduce.job.reduces=3 in out").Counts("Reduce output records=80000")
	b.on.Hadoop("example", "teravalidate", here, staging, "-Dmapreduce.client.completion.pollinterval=50", "out", "report")
	b.want("the report", b.on.Get("report/part-r-00000"), fmt.Sprintf("checksum\t%x\n", checksum))
	b.wantCleared("in", "out", "report")
}

var blockRead = regexp.MustCompile(`src: /([\d.]+):\d+, dest: /([\d.]+):\d+, (?:volume: \S*, )?bytes: (\d+), op: HDFS_READ,.* blockid: \S+:blk_(\d+)_`)

func TestClusterMapsReadTheirOwnNodesReplica(t *testing.T) {
	for blocks, replicas := range map[int]string{2: "dfs.replication=1", 12: "dfs.replication=2"} {
		t.Run(fmt.Sprint(blocks), func(t *testing.T) {
			b := newYARNBox(t)
			b.putKeys(blocks, replicas)
			b.run(0, noCopies+"-Ddfs.replication=1 -mapper cat -reducer NONE").Counts(fmt.Sprint("Data-local map tasks=", blocks))
			in, err := b.on.HDFS.HDFS(b.on.Home).Status(b.on.URI("in"))
			b.Must(err)
			plan := b.logged(events.JobSubmitted)[0].Plan
			for _, start := range b.logged(events.AttemptStarted) {
				number := start.Attempt.Task.Number
				block := in.Located.Blocks[plan.Splits[number].Start>>20]
				b.on.Await("the DataNode has logged a read from its own host, "+start.Host, func() bool {
					log, _ := os.ReadFile(b.on.Cluster.Log(start.Host, cluster.DataNode))
					return slices.ContainsFunc(blockRead.FindAllStringSubmatch(string(log), -1), func(read []string) bool {
						bytes, _ := strconv.Atoi(read[3])
						return read[4] == fmt.Sprint(block.ID.Number) && read[2] == cluster.Address(start.Host) && bytes >= 1<<20
					})
				})
				part, err := b.on.HDFS.Stat(b.on.URI(fmt.Sprintf("out/part-%05d", number)))
				b.Must(err)
				b.want("the host of a part", part.Blocks[0].Replicas[0].Host, start.Host)
			}
			b.want("by its id", b.tool("job -counter "+b.lastJob()+" org.apache.hadoop.mapreduce.JobCounter DATA_LOCAL_MAPS"), fmt.Sprintln(blocks))
		})
	}
}

func TestClusterEveryWayToRunGivesTheSameOutput(t *testing.T) {
	b := newYARNBox(t)
	sorted := b.putKeys(6)
	for _, options := range []string{
		"-Dmapreduce.framework.name=local",
		"-Drackfold.shuffle.service=false -Dmapreduce.reduce.memory.mb=1500",
		"-Drackfold.shuffle.direct.reads=false -Dmapreduce.map.memory.mb=512 -Dmapreduce.reduce.memory.mb=100 -Dyarn.app.mapreduce.am.resource.mb=512",
	} {
		b.run(0, options+" --overwrite -totalOrder -numReduceTasks 3 -mapper cat -reducer cat")
		b.on.Download("out").WantOutput("out", sorted)
	}
	b.wantCleared("in", "out")
}

func TestClusterASmallJobRunsInItsMasterAndShowsItsChildsWords(t *testing.T) {
	b := newYARNBox(t, "odd $(name)'.txt", "shipped\n")
	b.on.Put("in", "a\n")
	const text = "'$(touch $BOX/ran)' \"`touch $BOX/ran`\"; \\"
	mapper := b.script("mapper", `cat odd*; echo "$WORDS"; echo hello >&2; echo reporter:counter:my,count,7 >&2`)
	p := b.run(0, mapper+"-reducer NONE", "-file", "odd $(name)'.txt", "-cmdenv", "WORDS="+text, "-Dmapreduce.job.name="+text)
	b.on.Download("out").WantOutput("out", "shipped\t\n"+text+"\t\n")
	b.WantNone("ran")
	p.Counts("count=7").Says("^map 100% reduce", "Task logs: rackfold job -logs "+b.lastJob())
	b.want("the worker's host", b.logged(events.AttemptStarted)[0].Host, b.logged(events.MasterStarted)[0].Host)
	b.wantIn(b.tool("job -logs "+b.lastJob()), "hello\n")
	b.want("the counter", b.tool("job -counter "+b.lastJob()+" my count"), "7\n")
	home, err := b.on.HDFS.Attributes(b.on.URI(".rackfold"))
	b.Must(err)
	b.want("the staging folder's mode", home.Mode, os.FileMode(0o700))

	b.run(1, inContainers+b.script("mapper", "echo no such column >&2; exit 3")+"-output failed").Says("no such column", "status 3", "/in")
	hosts := map[string]bool{}
	for _, start := range b.logged(events.AttemptStarted) {
		hosts[start.Host] = true
	}
	b.want("hosts tried", len(hosts), 4)
	b.wantIn(b.tool("job -status "+b.lastJob()), "Job state: FAILED")
	b.wantCleared("in", "out")
}

func TestClusterRefusalsNameTheCause(t *testing.T) {
	b := newYARNBox(t, "here", "a\n")
	b.on.Put("in", "a\n")
	for options, want := range map[string]string{
		"-Dmapreduce.map.memory.mb=5000":             "memory.mb is 5000 .* largest container has 4096 MiB",
		"-Dyarn.app.mapreduce.am.resource.mb=5000":   "resource.mb is 5000, but the cluster's largest container has 4096",
		"-Dmapreduce.job.node-label-expression=gpu":  "label",
		"-Dhadoop.security.authentication=kerberos":  "demands Kerberos",
		"-Dyarn.resourcemanager.address=master:8020": "ResourceManager|protocol",
		"-Dyarn.resourcemanager.address=127.0.0.1:1": "ResourceManager at 127.0.0.1:1 does not answer",
		"-input file://" + b.Path("here"):            "is on this machine, and the job runs on YARN",
		"-input absent":                              "hdfs://master:8020/user/.*/absent",
		"-output /forbidden":                         "Permission denied",
		"-Drackfold.worker.binary=" + b.Path("here"): "rackfold-job",
	} {
		p := b.start(options + " -mapper cat")
		if err := p.Wait(); err == nil {
			t.Errorf("%s: it ran", options)
		}
		p.Says(want)
	}
	b.wantCleared("in")
}

func TestClusterATaskOverItsMemoryIsToldSo(t *testing.T) {
	b := newYARNBox(t)
	b.on.Put("in", "a\n")
	const small = " -Dmapreduce.map.memory.mb=512 -Dmapreduce.map.maxattempts=1 -reducer NONE "
	hold := func(mb int) string {
		return b.script("mapper", fmt.Sprintf("(head -c %dm /dev/zero; sleep 4) | tail -c %[1]dm | wc -c", mb))
	}
	b.run(0, inContainers+small+hold(350)) // YARN looks every 3 s
	b.run(1, inContainers+small+hold(700)+"-output other").Says(`mapreduce.map.memory.mb`)
}

func TestClusterJobsCanBeLeftListedAndKilled(t *testing.T) {
	b := newYARNBox(t)
	b.on.Put("in", "a\n")
	b.run(0, "-background -Dmapreduce.job.name=mine -Dmapreduce.job.tags=red -Dmapreduce.job.queuename=default -Dmapreduce.job.priority=HIGH"+b.gated("mapper"))
	b.awaitGate(1)
	job := b.lastJob()
	b.on.Await("the job shows as running", func() bool { return strings.Contains(b.tool("job -status "+job), "Job state: RUNNING") })
	b.wantIn(b.tool("job -list"), job, `"mine"`)
	b.run(1, "-mapper cat").Says("another run, application_.*, is writing it")
	b.wantIn(b.tool("job -kill "+job), "Killed job")
	b.wantIn(b.tool("job -status "+job), "Job state: KILLED")

	p := b.start("-Dmapreduce.job.name=mine -Dmapreduce.job.tags=blue" + b.gated("mapper"))
	b.awaitGate(2)
	listed := b.on.Hadoop("yarn.client.cli.ApplicationCLI", "application", "-list", "-appTags", "blue")
	b.wantIn(listed, "mine", "RACKFOLD", "RUNNING")
	application := regexp.MustCompile(`application_\S+`).FindString(listed)
	b.wantIn(b.page("proxy/"+application+"/api/jobs"), `"name":"mine"`)
	b.on.Hadoop("yarn.client.cli.ApplicationCLI", "application", "-kill", application)
	p.Exit(1).Says("ended as KILLED")

	p = b.start(inContainers + b.gated("mapper"))
	b.awaitGate(3)
	b.Must(p.Process.Signal(os.Interrupt))
	p.Exit(130)
	b.wantCleared("in")
	b.on.Await("no container is left", func() bool {
		return !slices.ContainsFunc(cluster.Nodes, func(node string) bool { return b.on.Cluster.Processes(node, "mapper.sh") != nil })
	})
}

func TestClusterAJobThatWaitsSaysWhy(t *testing.T) {
	b := newYARNBox(t)
	b.on.Put("in", "a\n")
	const half = "-Dyarn.app.mapreduce.am.resource.mb=4096 " // of what the queue lets masters take
	for i := range 2 {
		b.run(0, half+"-background -output first"+fmt.Sprint(i)+b.gated("mapper"))
	}
	b.awaitGate(2)
	p := b.job(half + "-mapper cat")
	console, err := os.Create(b.Path("console"))
	b.Must(err)
	p.Stderr = console
	b.Must(p.Start())
	b.on.Await("it says why", func() bool { return strings.Contains(b.Read("console")[0], "is waiting in queue") })
	b.Write("go", "")
	p.Exit(0)
	b.wantIn(b.Read("console")[0], "AM resource")
	b.wantCleared("first0", "first1", "in", "out")
}

func TestClusterToolsShowReplicasRacksAndNodes(t *testing.T) {
	b := newYARNBox(t, "file", "text\n")
	b.tool("fs -D dfs.replication=1 -put file copy")
	b.want("the file", b.tool("fs -cat copy"), "text\n")
	b.want("the listing", b.tool("fs -ls -R ."+"/copy"), b.on.Hadoop("fs.FsShell", "-ls", "-R", "./copy"))
	b.tool("fs -setrep -w 4 copy")
	blocks := b.tool("fsck copy -files -blocks -locations -racks")
	nodes := b.tool("node -list -all")
	b.Run(1, "dfsadmin", "-report").Says("[Ss]uperuser")
	b.Env = append(b.Env, "HADOOP_USER_NAME=root")
	disks := b.tool("dfsadmin -report")
	for _, node := range cluster.Nodes {
		b.wantIn(blocks, cluster.Rack(node)+"/"+cluster.Address(node))
		b.wantIn(disks, "("+node+")\nRack: "+cluster.Rack(node))
		b.want(node+" is listed", regexp.MustCompile(node+`:\d+ +RUNNING +`+cluster.Rack(node)).MatchString(nodes), true)
	}
}

func attemptsOf(kind ids.Kind, log []events.Event) int {
	return len(slices.DeleteFunc(log, func(e events.Event) bool { return e.Attempt.Task.Kind != kind }))
}
