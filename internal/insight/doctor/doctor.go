// Package doctor finds what made a job slow. docs/tuning.md describes each finding.
package doctor

import (
	"cmp"
	"slices"

	"github.com/rackfold/rackfold/internal/ids"
	"github.com/rackfold/rackfold/internal/insight/model"
	"github.com/rackfold/rackfold/internal/settings"
)

// Finding is one fault.
type Finding struct {
	// Name is a word for programs, and Title a sentence.
	Name  string `json:"name"`
	Title string `json:"title"`
	// LostSeconds estimates how much sooner the job would have ended. It is 0 for a risk or a remark.
	LostSeconds float64  `json:"lostSeconds"`
	Evidence    []string `json:"evidence,omitzero"`
	Advice      string   `json:"advice,omitzero"`
	// Fix has options to add, or commands to run.
	Fix    []string  `json:"fix,omitzero"`
	Causes []Finding `json:"causes,omitzero"` // in the order in which to mend them
}

// notableShare is the least part of a job's time that is worth a finding.
const notableShare = 0.1

// exam is one job under examination.
type exam struct {
	*model.Job
	settings      settings.Settings
	maps, reduces *phase
	survey        *Survey // may be nil
}

// Examine returns a job's findings, the costliest first. survey, if not nil, is its cluster as it is now.
func Examine(j *model.Job, survey *Survey) []Finding {
	e := &exam{Job: j, settings: settings.Settings{}, survey: survey}
	for key, value := range j.Plan.Settings {
		_ = e.settings.Set(key, value) // one that is masked counts as unset
	}
	e.maps, e.reduces = e.newPhase(ids.Map), e.newPhase(ids.Reduce)
	found := []*Finding{e.locality(), e.skew(e.reduces)}
	if j.Run.Engine == model.Rackfold {
		found = append(found,
			e.spills(), e.reduceMerges(), e.tinyMaps(), e.unsplittable(), e.idleCombiner(), e.fewReducers(), e.manyReducers(),
			e.tightMemory(e.maps), e.tightMemory(e.reduces), e.idleMemory(e.maps), e.idleMemory(e.reduces),
			e.slowHost(), e.earlyReducers(), e.retries(), e.queuedMaster(), e.starved(), e.command())
	} else {
		found = append(found, e.skew(e.maps))
	}
	findings := present(found...)
	slices.SortStableFunc(findings, func(a, b Finding) int { return cmp.Compare(b.LostSeconds, a.LostSeconds) })
	return findings
}

func present(found ...*Finding) []Finding {
	findings := []Finding{}
	for _, f := range found {
		if f != nil {
			findings = append(findings, *f)
		}
	}
	return findings
}

// costing returns f with its loss, or nil if that is too small to tell of.
func (e *exam) costing(seconds float64, f *Finding) *Finding {
	if notable := seconds > 0 && seconds >= notableShare*e.Seconds(); !notable {
		return nil
	}
	f.LostSeconds = min(seconds, e.Seconds())
	return f
}

func (e *exam) isStreaming() bool {
	return e.settings["mapreduce.input.fileinputformat.inputdir"] != ""
}
