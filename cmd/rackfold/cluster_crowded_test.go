//go:build cluster

package main

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/rackfold/rackfold/internal/control/events"
	"github.com/rackfold/rackfold/internal/testenv/cluster"
)

// TestCrowdedSite needs a cluster with the settings of testdata/crowded-site.txt. Each part takes all of it.
func TestCrowdedSite(t *testing.T) {
	for name, test := range map[string]func(yarnBox){
		"preemption costs no attempt":       preemptionCostsNoAttempt,
		"workers serve without the service": workersServeWithoutTheService,
		"YARN records what is asked":        yarnRecordsWhatIsAsked,
	} {
		t.Run(name, func(t *testing.T) { t.Run("alone", func(t *testing.T) { test(newYARNBox(t)) }) })
	}
}

func preemptionCostsNoAttempt(b yarnBox) {
	const maps = 6
	sorted := b.putKeys(maps)
	const large = " -Dyarn.app.mapreduce.am.resource.mb=512 -Dmapreduce.map.memory.mb=3500 -Dmapreduce.map.maxattempts=1 "
	guest := b.start("-Dmapreduce.job.queuename=spare -reducer cat" + noCopies + large + b.gated("mapper"))
	b.awaitGate(len(cluster.Nodes))
	b.Must(b.start(noCopies + large + "-mapper cat -reducer NONE -output owners").Wait())
	b.Write("go", "")
	guest.Exit(0).Counts("Killed map tasks>0", "Failed map tasks=0")
	b.on.Download("out").WantOutput("out", sorted)
}

func workersServeWithoutTheService(b yarnBox) {
	sorted := b.putKeys(6)
	b.run(0, "-Drackfold.shuffle.direct.reads=false -totalOrder -numReduceTasks 3 -mapper cat -reducer cat").Counts("Shuffled Maps =18")
	b.on.Download("out").WantOutput("out", sorted)
}

func yarnRecordsWhatIsAsked(b yarnBox) {
	b.putKeys(4)
	admin := func(args ...string) {
		user := b.Env
		b.Env = append(b.Env, "HADOOP_USER_NAME=root")
		b.on.Hadoop("yarn.client.cli.RMAdminCLI", args...)
		b.Env = user
	}
	admin("-addToClusterNodeLabels", "gpu")
	admin("-replaceLabelsOnNode", "node2=gpu")
	defer admin("-removeFromClusterNodeLabels", "gpu")
	b.run(0, "-Dmapreduce.job.node-label-expression=gpu -Dmapreduce.job.priority=HIGH -Dmapreduce.job.name=mine -Dmapreduce.job.tags=red -mapper cat")
	for _, e := range b.logged(events.MasterStarted, events.AttemptStarted) {
		b.want("the host of "+string(e.Type), e.Host, "node2")
	}
	var report struct {
		App struct {
			Name, Queue, ApplicationTags, AppNodeLabelExpression string
			Priority                                             int
		}
	}
	b.Must(json.Unmarshal([]byte(b.page("ws/v1/cluster/apps/"+b.lastApplication())), &report))
	b.want("YARN's record", strings.ReplaceAll(fmt.Sprint(report.App), "root.", ""), "{mine default red gpu 4}")
}
