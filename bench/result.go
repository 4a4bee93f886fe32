package main

import (
	"slices"

	"github.com/rackfold/rackfold/bench/internal/measure"
)

// A comparison is all the runs of one job.
type comparison struct {
	rackfold, control result
	peers             []result
	ownSeconds        []float64 // by round, and divided by the cores
}

// A result is one side's timed runs of one job.
type result struct {
	engine *engine
	runs   []measure.Usage
}

func (r result) each(figure func(measure.Usage) float64) []float64 {
	values := make([]float64, len(r.runs))
	for i, usage := range r.runs {
		values[i] = figure(usage)
	}
	return values
}

func (r result) seconds() []float64 {
	return r.each(func(u measure.Usage) float64 { return u.Wall.Seconds() })
}

func (r result) wallSeconds() float64 { return median(r.seconds()) }

func (r result) cpuSeconds() float64 {
	return median(r.each(func(u measure.Usage) float64 { return u.CPU.Seconds() }))
}

// Memory is the worst of the runs, since a limit must hold in every one.
func (r result) treeMiB() float64 {
	return slices.Max(r.each(func(u measure.Usage) float64 { return float64(u.TreeBytes) / mib }))
}

func (r result) processMiB() float64 {
	return slices.Max(r.each(func(u measure.Usage) float64 { return float64(u.ProcessBytes) / mib }))
}

// ratioTo says how many times as long as base this side took.
func (r result) ratioTo(base result) float64 { return r.wallSeconds() / base.wallSeconds() }

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}
