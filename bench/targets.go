package main

import (
	"cmp"
	"fmt"
	"slices"
)

// A target is what Rackfold aims for on one job.
type target struct {
	goal  string
	judge func(rackfold result, peers []result) string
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
	return target{
		goal: goal,
		judge: func(rackfold result, peers []result) string {
			rivals := slices.DeleteFunc(slices.Clone(peers), func(r result) bool { return !isRival(r.engine) })
			if len(rivals) == 0 {
				return "not judged, for lack of a peer"
			}
			fastest := slices.MinFunc(rivals, func(a, b result) int { return cmp.Compare(a.ratioTo(rackfold), b.ratioTo(rackfold)) })
			ratio := fastest.ratioTo(rackfold)
			return fmt.Sprintf("%s, at %.2f times %s", verdict(ratio >= factor), ratio, fastest.engine)
		},
	}
}

func noProcessAboveMiB(limit float64) target {
	return target{
		goal: fmt.Sprintf("no process above %g MiB", limit),
		judge: func(rackfold result, _ []result) string {
			return fmt.Sprintf("%s, at %.1f MiB", verdict(rackfold.processMiB() <= limit), rackfold.processMiB())
		},
	}
}

func verdict(met bool) string {
	if met {
		return "**met**"
	}
	return "**missed**"
}
