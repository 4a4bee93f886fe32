package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/rackfold/rackfold/internal/testenv/cluster"
	"github.com/rackfold/rackfold/internal/testenv/hadoop"
)

// The folders on HDFS.
const clusterInput, clusterOutput = "/bench/in", "/bench/out"

const clusterWarmUps = 2

var (
	benchCluster = cluster.Cluster{Name: "bench", Dir: cluster.Named("bench").Dir, Timed: true}
	stockEngine  = &engine{name: "hadoop", install: installCluster}
	// copyEngine is Rackfold where it sorts nothing.
	copyEngine = &engine{name: "rackfold", install: installRackfold}
)

func installCluster(ctx context.Context, h *harness) (string, error) {
	java, err := javaVersion(ctx)
	if err == nil {
		err = h.startCluster(ctx)
	}
	return fmt.Sprintf("Hadoop %s (%d nodes, %s)", hadoop.Version, len(cluster.Nodes), java), err
}

func (h *harness) startCluster(ctx context.Context) (err error) {
	if h.clusterIsUp {
		return nil
	}
	h.clusterIsUp = true
	if err := benchCluster.Up(ctx, hadoop.Version); err != nil {
		return err
	}
	h.stock, err = benchCluster.Hadoop(ctx)
	return err
}

func (h *harness) stopCluster() error {
	if !h.clusterIsUp {
		return nil
	}
	return benchCluster.Down()
}

func (h *harness) fs(ctx context.Context, args ...string) error {
	argv := benchCluster.On(cluster.Master, append([]string{h.rackfoldPath, "fs"}, args...)...)
	_, err := firstLine(ctx, argv[0], argv[1:]...)
	return err
}

// upload writes from the master, so that no node has a replica of every block.
func (h *harness) upload(ctx context.Context, inputDir string) error {
	return errors.Join(h.startCluster(ctx), h.fs(ctx, "-rm", "-r", "-f", filepath.Dir(clusterInput)),
		h.fs(ctx, "-mkdir", "-p", filepath.Dir(clusterInput)), h.fs(ctx, "-put", inputDir, clusterInput))
}

// download moves what a side has written on HDFS to the output folder, unless it has written there.
func (h *harness) download(ctx context.Context) error {
	if os.Remove(h.outputDir()) != nil {
		return nil //nolint:nilerr // it is not empty
	}
	return errors.Join(h.fs(ctx, "-get", clusterOutput, h.outputDir()), h.fs(ctx, "-rm", "-r", clusterOutput+"*"))
}

// stockTuning is what made stock MapReduce fastest on this cluster.
func stockTuning(more ...string) []string {
	return defines(slices.Concat([]string{
		"mapreduce.task.io.sort.mb=256", "mapreduce.task.io.sort.factor=100", "io.file.buffer.size=131072",
		"mapreduce.job.reduce.slowstart.completedmaps=1", "mapreduce.map.speculative=false", "mapreduce.reduce.speculative=false",
		"mapreduce.client.completion.pollinterval=100", "mapreduce.client.progressmonitor.pollinterval=100",
	}, more)...)
}
