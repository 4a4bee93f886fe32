//go:build hadoop

package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rackfold/rackfold/internal/testenv/cluster"
	"github.com/rackfold/rackfold/internal/testenv/hadoop"
	"github.com/rackfold/rackfold/internal/testenv/sandbox"
)

const sparkVersion = "4.3.0"

// ward is a box whose shell runs on the hosts of a real cluster.
type ward struct {
	*sandbox.Box
	cluster.Cluster
	t *testing.T
}

func (w ward) command(host, line string) *sandbox.Process {
	p := installed(w.Box, line)
	argv := w.On(host, "sh", "-c", line)
	ip, err := exec.LookPath(argv[0])
	w.Must(err)
	p.Path, p.Args = ip, argv
	return p
}

// sh returns all that a line prints.
func (w ward) sh(host, line string) string {
	w.t.Helper()
	p := w.command(host, line)
	if err := p.Run(); err != nil {
		w.t.Fatalf("%s: %v\n%s%s", line, err, &p.Out, p.Err.Bytes()[max(p.Err.Len()-3000, 0):])
	}
	return p.Out.String() + p.Err.String()
}

func (w ward) await(line, text string) (printed string) {
	w.t.Helper()
	for start := time.Now(); !strings.Contains(printed, text); time.Sleep(300 * time.Millisecond) {
		if printed = w.sh(cluster.Master, line); time.Since(start) > sandbox.Patience {
			w.t.Fatalf("%s does not say %q:\n%s", line, text, printed)
		}
	}
	return printed
}

// installSpark returns its folder, once it is there.
func installSpark(t *testing.T) func() string {
	cache, err := os.UserCacheDir()
	dir, done := filepath.Join(cache, "rackfold-spark-"+sparkVersion), make(chan struct{})
	var out []byte
	go func() {
		defer close(done)
		if _, missing := os.Stat(filepath.Join(dir, "pyspark")); missing != nil && err == nil {
			out, err = exec.CommandContext(t.Context(), "python3", "-m", "pip", "install", "--quiet", "--target", dir, "pyspark=="+sparkVersion).CombinedOutput()
		}
	}()
	return func() string {
		if <-done; err != nil {
			t.Fatalf("install Spark: %v\n%s", err, out)
		}
		return filepath.Join(dir, "pyspark")
	}
}

func TestDoctorOnHadoop(t *testing.T) {
	spark, c := installSpark(t), cluster.Named("doctor")
	skewed := numberedLines(60_000, func(i int) string { return fmt.Sprintf("k%d\t%064d%016x", i*(i%8/7), i, uint64(i)*0x9e3779b97f4a7c15) })
	w := ward{sandbox.New(t, "skewed", skewed, "slow", "#!/bin/sh\nawk 'NR % 10000 == 0 { system(\"sleep 2\") }'"), c, t}
	t.Cleanup(func() { w.Must(c.Down()) })
	// A DataNode counts as dead after 20 seconds.
	w.Must(c.Up(t.Context(), hadoop.Version, "dfs.heartbeat.interval=1", "dfs.namenode.heartbeat.recheck-interval=5000", "yarn.scheduler.capacity.maximum-am-resource-percent=0.25"))
	w.sh(cluster.Master, "rackfold fs -mkdir -p /user/root && rackfold fs -D dfs.blocksize=1m -put skewed spread")
	w.sh("node4", "for name in lonely mended; do rackfold fs -D dfs.blocksize=2m -D dfs.replication=1 -put skewed $name; done")

	wantIn(t, w.sh(cluster.Master, "rackfold locality spread"), "1 files, 5 blocks", "/rack2", "At best 100.0% is node-local", "are sound")
	w.sh(cluster.Master, regexp.MustCompile(`rackfold fs -setrep.*`).FindString(w.sh(cluster.Master, "rackfold locality mended")))
	wantIn(t, w.sh(cluster.Master, "rackfold locality mended"), "are sound")
	w.checkTopology()
	w.checkMasterLimit()

	for _, pid := range c.Processes("node4", cluster.NodeManager) {
		w.Must(syscall.Kill(pid, syscall.SIGTERM)) // so that it takes its leave of the ResourceManager
	}
	wantIn(t, w.await("rackfold locality lonely", "run no NodeManager"), "At best 0.0% is node-local, 100.0% rack-local", "down now: node4")
	job := jobID.FindString(w.sh(cluster.Master, "rackfold example wordcount lonely counted"))
	wantIn(t, w.sh(cluster.Master, "rackfold doctor "+job), "None of the maps", "a) The input has one replica", "b) Some input is only on hosts that run no NodeManager")
	w.checkStockHistory()

	c.Kill("node4", cluster.DataNode)
	c.Kill(cluster.Master, cluster.ResourceManager)
	w.Must(errors.Join(os.WriteFile(filepath.Join(c.ConfDir(), "racks"), nil, 0o644), c.Start(t.Context(), cluster.Master, cluster.ResourceManager)))
	w.checkSparkLog(spark())
	w.Must(c.Await(t.Context(), cluster.Master, cluster.ResourceManager, "registered with capability", 3))
	w.await("rackfold locality lonely", "3 of 3 blocks have no live replica")
	w.await("rackfold locality spread", "node1 is in /rack1 to HDFS but /default-rack to YARN")
}

func (w ward) checkTopology() {
	for table, want := range map[string]string{
		"node1 /rack1\nnode2 /rack2\n":         "knows hosts by name, but Hadoop asks by address",
		cluster.Address("node1") + " /rack9\n": "node1 is in /rack9 but the NameNode has /rack1",
	} {
		w.Write("table", table)
		wantIn(w.t, w.sh(cluster.Master, "rackfold locality -D net.topology.table.file.name=table spread"), want)
	}
}

func (w ward) checkMasterLimit() {
	submit := func(output, options string) string {
		return jobID.FindString(w.sh(cluster.Master, "rackfold streaming "+options+" -background -input spread -mapper 'sleep 600' -output "+output))
	}
	const large = "-D yarn.app.mapreduce.am.resource.mb=3072"
	first, second := submit("first", large), submit("second", large)
	advice := regexp.MustCompile(`-D \S+`).FindString(w.await("rackfold doctor "+second, "maximum-am-resource-percent"))
	w.sh(cluster.Master, "rackfold job -kill "+second)
	third := submit("third", advice)
	w.await("rackfold job -status "+third, "Job state: RUNNING")
	w.sh(cluster.Master, "rackfold job -kill "+third+" && rackfold job -kill "+first)
}

func (w ward) checkSparkLog(sparkHome string) {
	script, err := filepath.Abs("testdata/skewed_spark.py")
	w.Must(err)
	w.sh(cluster.Master, "mkdir logs && '"+strings.Join([]string{
		filepath.Join(sparkHome, "bin", "spark-submit"), "--master", "local[2]", "-c", "spark.ui.enabled=false",
		"-c", "spark.eventLog.enabled=true", "-c", "spark.eventLog.dir=file:" + w.Path("logs"), script, "hdfs:///user/root/spread",
	}, "' '")+"'")
	wantIn(w.t, w.sh(cluster.Master, "rackfold doctor logs/*"), "None of the tasks ran beside its input", "One task has far more input", "spark.locality.wait")
}

func (w ward) checkStockHistory() {
	h, err := w.Hadoop(w.t.Context())
	w.Must(err)
	w.sh(cluster.Master, "'"+strings.Join(h.Streaming("-files", "slow", "-input", "lonely", "-output", "stock", "-mapper", "cat", "-reducer", "slow", "-numReduceTasks", "2"), "' '")+"'")
	w.await("rackfold fs -ls -R /tmp/hadoop-yarn/staging/history", ".jhist\n")
	w.sh(cluster.Master, "rackfold fs -get '/tmp/hadoop-yarn/staging/history/done_intermediate/root/*.jhist' stock.jhist")
	wantIn(w.t, w.sh(cluster.Master, "rackfold doctor stock.jhist"), "SUCCEEDED", "0 of 3 node-local", "The input has one replica", "One reducer has far more input", "hive.groupby.skewindata")
}
