package main

import (
	"cmp"
	"fmt"
	"slices"
)

// A target is what Rackfold aims for on one job.
type target struct {
	goal  string
	judge func(comparison) string
}

func timesFastestPeer(factor float64) target {
	return speedTarget(factor, "the fastest peer that ran", func(*engine) bool { return true })
}

func timesPeer(factor float64, peer *engine) target {
	return speedTarget(factor, peer.name, func(e *engine) bool { return e == peer })
}

func speedTarget(factor float64, rivalName string, isRival func(*engine) bool) target {
	goal := fmt.Sprintf("at least %g times as fast as %s", factor, rivalName)
	if factor == 1 {
		goal = "at least as fast as " + rivalName
	}
	return target{goal, func(c comparison) string {
		rivals := slices.DeleteFunc(slices.Clone(c.peers), func(r result) bool { return !isRival(r.engine) })
		if len(rivals) == 0 {
			return "not judged, for lack of a peer"
		}
		fastest := slices.MinFunc(rivals, func(a, b result) int { return cmp.Compare(a.wallSeconds(), b.wallSeconds()) })
		ratio := fastest.ratioTo(c.rackfold)
		return fmt.Sprintf("%s, at %.2f times %s", verdict(ratio >= factor), ratio, fastest.engine)
	}}
}

func speedUpOf(factor float64) target {
	return target{fmt.Sprintf("at least %g times as fast as the control", factor), func(c comparison) string {
		ratio := c.control.ratioTo(c.rackfold)
		return fmt.Sprintf("%s, at %.2f", verdict(ratio >= factor), ratio)
	}}
}

func atMost(limit float64, goal string, figure func(comparison) float64) target {
	return target{goal, func(c comparison) string { return fmt.Sprintf("%s, at %.2f", verdict(figure(c) <= limit), figure(c)) }}
}

func noProcessAboveMiB(limit float64) target {
	return atMost(limit, fmt.Sprintf("no process above %g MiB", limit), func(c comparison) float64 { return c.rackfold.processMiB() })
}

func withinControl(factor float64, what string, figure func(result) float64) target {
	return atMost(factor, fmt.Sprintf("at most %g times the control's %s", factor, what), func(c comparison) float64 {
		return figure(c.rackfold) / figure(c.control)
	})
}

func timeWithin(factor float64) target   { return withinControl(factor, "time", result.wallSeconds) }
func cpuWithin(factor float64) target    { return withinControl(factor, "CPU time", result.cpuSeconds) }
func memoryWithin(factor float64) target { return withinControl(factor, "peak memory", result.treeMiB) }

func withinOwnTime(factor float64, whose string) target {
	goal := fmt.Sprintf("at most %g times the sum of %s own time, shared among the cores, and any control's", factor, whose)
	return atMost(factor, goal, func(c comparison) float64 {
		floor := median(c.ownSeconds)
		if c.control.runs != nil {
			floor += c.control.wallSeconds()
		}
		return c.rackfold.wallSeconds() / floor
	})
}

func verdict(met bool) string {
	if met {
		return "**met**"
	}
	return "**missed**"
}
