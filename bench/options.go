package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

type options struct {
	jobs         []job // each with only the chosen sides
	runs         int
	cores        int
	memoryMB     int
	seed         uint64
	scale        float64
	cacheDir     string
	workDir      string
	rackfoldPath string
	settings     []string // key=value, for Rackfold
}

func parseOptions(args []string) (options, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return options{}, err
	}
	o := options{cacheDir: filepath.Join(cache, "rackfold-bench")}
	flags := flag.NewFlagSet("bench", flag.ExitOnError)
	jobList := flags.String("jobs", strings.Join(names(allJobs), ","), "the jobs to run; on a cluster, as root: "+strings.Join(names(clusterJobs), ",")+", or cluster for all those")
	peerList := flags.String("peers", strings.Join(names(allPeers), ","), "the peers to run, or none")
	flags.IntVar(&o.runs, "runs", 3, "timed runs of each side")
	flags.IntVar(&o.cores, "cores", 2, "cores for each side")
	flags.IntVar(&o.memoryMB, "memory-mb", 2048, "each side's memory setting, in MiB")
	flags.Uint64Var(&o.seed, "seed", 1, "seed of the generated data")
	flags.Float64Var(&o.scale, "scale", 1, "multiplies the size of every input")
	flags.StringVar(&o.workDir, "dir", o.cacheDir, "the `folder` for data, outputs, temporary files and logs")
	flags.Func("rackfold", "run the binary at this `path` instead of building one", func(path string) (err error) {
		o.rackfoldPath, err = filepath.Abs(path)
		return err
	})
	flags.Func("D", "a `key=value` setting for Rackfold (repeatable)", func(setting string) error {
		if !strings.Contains(setting, "=") {
			return errors.New("want key=value")
		}
		o.settings = append(o.settings, setting)
		return nil
	})
	_ = flags.Parse(args) // It exits on an error.
	if flags.NArg() > 0 {
		return options{}, fmt.Errorf("unexpected argument %q: choose jobs with -jobs", flags.Arg(0))
	}
	if o.runs < 1 || o.cores < 1 || o.memoryMB < 1 || !(o.scale > 0) {
		return options{}, errors.New("-runs, -cores, -memory-mb and -scale must be positive")
	}
	if o.workDir, err = filepath.Abs(o.workDir); err != nil {
		return options{}, err
	}
	o.jobs, err = chooseJobs(*jobList, *peerList)
	return o, err
}

func chooseJobs(jobList, peerList string) ([]job, error) {
	if jobList == "cluster" {
		jobList = strings.Join(names(clusterJobs), ",")
	}
	jobs, err := choose(slices.Concat(allJobs, clusterJobs), jobList)
	if err != nil {
		return nil, fmt.Errorf("-jobs: %w", err)
	}
	var peers []*engine
	if peerList != "none" {
		if peers, err = choose(allPeers, peerList); err != nil {
			return nil, fmt.Errorf("-peers: %w", err)
		}
	}
	for i, j := range jobs {
		jobs[i].peers = slices.DeleteFunc(slices.Clone(j.peers), func(s side) bool { return !slices.Contains(names(peers), s.engine.name) })
	}
	return jobs, nil
}

// choose returns the items named in a comma-separated list.
func choose[T fmt.Stringer](all []T, list string) ([]T, error) {
	known := names(all)
	var chosen []T
	for name := range strings.SplitSeq(list, ",") {
		i := slices.Index(known, name)
		if i < 0 {
			return nil, fmt.Errorf("%q is not one of %s", name, strings.Join(known, ", "))
		}
		chosen = append(chosen, all[i])
	}
	return chosen, nil
}

func names[T fmt.Stringer](items []T) []string {
	var list []string
	for _, item := range items {
		list = append(list, item.String())
	}
	return list
}
