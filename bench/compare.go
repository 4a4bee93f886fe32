package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"runtime/debug"

	"github.com/rackfold/rackfold/bench/internal/verify"
)

// A peer that is both slow and far behind is timed once: more runs would take hours.
const slowSeconds, farBehind = 20, 4

// compare times every side of j in turn, so that a change in the machine's speed reaches them all.
func (h *harness) compare(ctx context.Context, j job) (c comparison, err error) {
	main, err := h.prepare(ctx, j)
	var control *trial
	if err == nil && j.control != nil {
		control, err = h.prepare(ctx, *j.control)
	}
	if err != nil {
		return c, err
	}
	// Otherwise the runtime would give back the checker's tables while a side is timed.
	debug.FreeOSMemory()

	// A virtual machine can be very slow the first time that it touches a page of memory.
	// A cluster's nodes must also have the program, and their daemons' code must be compiled.
	for range map[bool]int{false: 1, true: clusterWarmUps}[j.onCluster] {
		if err := main.run(ctx, j.rackfold, "warm-up", &result{}); err != nil {
			return c, err
		}
	}
	c.peers = make([]result, len(j.peers))
	for n := range h.runs {
		round := fmt.Sprint("run ", n+1)
		if err := main.run(ctx, j.rackfold, round, &c.rackfold); err != nil {
			return c, err
		}
		if j.ownTime != nil {
			own, err := j.ownTime(h, main.inputs)
			if err != nil {
				return c, err
			}
			c.ownSeconds = append(c.ownSeconds, own.Seconds()/float64(h.cores))
		}
		if control != nil {
			if err := control.run(ctx, control.rackfold, round, &c.control); err != nil {
				return c, err
			}
		}
		for i, peer := range j.peers {
			if n > 0 && c.peers[i].ratioTo(c.rackfold) > farBehind && c.peers[i].wallSeconds() > slowSeconds {
				continue
			}
			if err := main.run(ctx, peer, round, &c.peers[i]); err != nil {
				return c, err
			}
		}
	}
	return c, nil
}

// A trial is a job whose input is ready.
type trial struct {
	job
	h       harness
	inputs  []string
	checker *verify.Checker
}

func (h *harness) prepare(ctx context.Context, j job) (*trial, error) {
	dir, err := h.inputDir(ctx, j.input)
	if err == nil && j.onCluster {
		err = h.upload(ctx, dir)
	}
	if err != nil {
		return nil, err
	}
	t := &trial{job: j, h: *h, inputs: within(dir, j.input.files)}
	if j.cores > 0 {
		t.h.cores = j.cores
	}
	text := t.inputs
	if j.input.text != nil {
		text = within(dir, j.input.text)
	}
	t.checker, err = verify.NewChecker(j.rules, text...)
	return t, err
}

// run times one side, checks its output, and adds the run to r.
func (t *trial) run(ctx context.Context, s side, round string, r *result) error {
	h := &t.h
	err := errors.Join(h.resetRunDir(), h.writeScripts(t.job), loadPageCache(t.inputs))
	if err == nil && t.onCluster {
		err = os.Mkdir(h.outputDir(), 0o750)
	}
	if err != nil {
		return err
	}
	usage, err := h.execute(ctx, t.name+"-"+s.engine.name, s.command(h, t.inputs))
	if err == nil && t.onCluster {
		err = h.download(ctx)
	}
	if err == nil && t.packed {
		err = h.unpack(ctx)
	}
	if err == nil {
		log.Printf("%s, %s: %s took %.3f s", t.name, round, s.engine, usage.Wall.Seconds())
		err = t.checker.Check(s.engine.name, h.outputDir(), s.engine.promises)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", s.engine, err)
	}
	r.engine, r.runs = s.engine, append(r.runs, usage)
	return nil
}
