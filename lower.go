package rackfold

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/rackfold/rackfold/internal/plan"
	"github.com/rackfold/rackfold/internal/record/format"
	"github.com/rackfold/rackfold/internal/settings"
	"github.com/rackfold/rackfold/internal/task"
)

// origin is where records come from: files, rows, a step or a named output.
type origin struct {
	input  plan.Input
	layout format.Layout
	name   string // of a job that only maps it
	step   *step  // nil unless a step makes it
	// level is the number, from 1, of the last named output that it comes from. A named output is whole
	// when every job of a lower level has ended.
	level int
	// unread and unfed are the mistakes of a named output that nothing reads, and that no job can emit to.
	unread, unfed error
}

// route is the way from an origin to a Data.
type route struct {
	*origin
	stages []*stage
}

// stage is a mapper or a reducer. A mapper runs at every site that needs it, but only at its owner
// does it count, or add to a named output.
type stage struct{ owner *site }

// emitting is a stage or a step that runs only if its result is used.
type emitting struct {
	stage  *stage
	step   *step
	unused error
}

func (p *Plan) noteEmitting(e emitting) {
	e.unused = atUsersLine(errors.New("this result is never used, so what makes it does not run"))
	p.emitters = append(p.emitters, e)
}

func (p *Plan) newStage() *stage {
	s := new(stage)
	p.noteEmitting(emitting{stage: s})
	return s
}

// site is a route's end, and the code that takes the records there.
type site struct {
	route
	run   func(*taskRun)
	level int // its job's
	// before has the earlier inputs of its job.
	before []*site
}

// sink is a site that writes a folder, or keeps a channel.
type sink struct {
	site
	job      plan.Job // with its name, output and settings
	kept     *keptData
	discards bool
	// byRecord is set if each record is encoded by itself, so that ByKey can route it.
	byRecord bool
	ties
}

// draft is a job whose place in the plan is not yet known.
type draft struct {
	plan.Job
	inputs []*site
	end    *site // what its reducers feed, if any
	level  int
	ties
}

type lowering struct {
	drafts []*draft
	byStep map[*step]*draft
}

// lower turns the steps that some sink needs into jobs.
func (p *Plan) lower() (plan.Plan, error) {
	if err := errors.Join(p.mistakes...); err != nil {
		return plan.Plan{}, err
	}
	if len(p.sinks) == 0 {
		return plan.Plan{}, errors.New("the plan writes nothing: end it with a call such as WriteText or Keep")
	}
	l := lowering{byStep: map[*step]*draft{}}
	for _, s := range p.sinks {
		if s.step != nil && s.step.sink == s {
			l.need(s.step)
		} else {
			l.add(&draft{Job: s.job, inputs: []*site{&s.site}, ties: s.ties})
		}
	}
	// Jobs were added after their inputs, and a level is never below an input's, so they stay so.
	slices.SortStableFunc(l.drafts, func(a, b *draft) int { return a.level - b.level })
	lowered := plan.Plan{SideFiles: p.sideFiles}
	var mistakes []error
	for _, d := range l.drafts {
		lowered.Jobs = append(lowered.Jobs, l.finish(d))
		if d.end != nil && d.end.step.stored {
			mistakes = append(mistakes, d.end.step.unstorable)
		}
	}
	for _, named := range p.named {
		if mistakes = append(mistakes, named.unread); named.unread == nil && l.drafts[0].level >= named.level {
			mistakes = append(mistakes, named.unfed)
		}
	}
	if err := errors.Join(mistakes...); err != nil {
		return lowered, err
	}
	for _, user := range p.emitters {
		switch {
		case user.stage != nil && user.stage.owner != nil || user.step != nil && l.byStep[user.step] != nil:
		case len(p.named) > 0: // it may be the one that emits to a named output, which would then lack its records
			return lowered, fmt.Errorf("%w, nor emit to a named output: write it, or end it with Discard", user.unused)
		case user.step != nil:
			lowered.Warnings = append(lowered.Warnings, user.unused.Error())
		}
	}
	var err error
	lowered.Jobs, err = l.order(lowered.Jobs)
	return lowered, err
}

func (l *lowering) need(s *step) {
	if l.byStep[s] != nil {
		return
	}
	d := &draft{Job: plan.Job{Name: s.name, Settings: s.settings}, inputs: s.inputs, end: &site{route: route{origin: s.result}, run: s.storeOnly}, ties: s.ties}
	if s.sink != nil {
		d.Job, d.end, d.ties = s.sink.job, &s.sink.site, s.and(s.sink.ties)
	}
	d.Body.NewCombiner, d.Body.TotalOrder, d.Body.Reduce = s.newCombiner, s.totalOrder, asBody(d.end)
	l.byStep[s] = d
	l.add(d)
}

func (l *lowering) add(d *draft) {
	for _, input := range d.inputs {
		if input.unread = nil; input.step != nil {
			input.step.stored = true
			l.need(input.step)
		}
		d.level = max(d.level, input.origin.level)
	}
	l.drafts = append(l.drafts, d)
}

func (l *lowering) finish(d *draft) plan.Job {
	d.Name, d.Definition = cmp.Or(d.rename, d.Name), d.version
	for i, s := range d.inputs {
		s.before = d.inputs[:i]
		input := s.input
		input.ByPart = s.step != nil && d.end == nil
		d.Inputs = append(d.Inputs, input)
		d.Body.Sources = append(d.Body.Sources, task.Source{Layout: s.layout, Map: asBody(s)})
		s.claim(d.level)
	}
	if d.end != nil {
		d.end.claim(d.level)
	}
	for place, other := range l.drafts {
		feeds := func(s *site) bool {
			return s.step != nil && l.byStep[s.step] == other || s.step == nil && other.level < s.origin.level
		}
		if slices.ContainsFunc(d.inputs, feeds) {
			d.After = append(d.After, place)
		}
	}
	return d.Job
}

func (s *site) claim(level int) {
	s.level = level
	for _, stage := range s.stages {
		stage.owner = cmp.Or(stage.owner, s)
	}
}

// echoes reports whether another input of the job, as in a self-join, runs this stage on the same records.
// nil stands for the origin's reader.
func (s *site) echoes(at *stage) bool {
	return slices.ContainsFunc(s.before, func(other *site) bool {
		return other.origin == s.origin && (at == nil || slices.Contains(other.stages, at))
	})
}

// end adds a sink. A step's first runs in its reducers; any other is a job of its own.
func (d Data[K, V]) end(s *sink, label string, options []Option, consume func(*taskRun, feed[K, V]) (records int64)) stepOptions {
	p, inherited := d.plan, d.plan.settings
	s.job.Name = cmp.Or(d.name, "map")
	switch {
	case d.step != nil && d.step.sink == nil:
		d.step.sink, inherited = s, d.step.settings
	case d.skipped != nil:
		s.job.Name, inherited, s.ties = d.skipped.name, d.skipped.settings, d.skipped.ties
	}
	chosen := p.stepOptions(inherited, options)
	if chosen.totalOrder || chosen.partitioner != nil || chosen.settings[settings.Reduces.Name] != inherited[settings.Reduces.Name] {
		p.refuse(errors.New("reducers and partitioning belong to the step that shuffles, such as Fold or Reduce, and not to its output"))
	}
	if s.job.Output == "" && s.kept == nil && !s.discards {
		p.refuse(errors.New("the output's path is empty"))
	}
	if chosen.byKey && !s.byRecord {
		p.refuse(errByKey)
	}
	s.job.Body.OwnParts = s.job.Body.OwnParts || chosen.byKey
	records := d.feed
	if p.observe != nil {
		records = func(t *taskRun, emit func(K, V)) {
			d.feed(t, func(key K, val V) { p.observe(label, key, val); emit(key, val) })
		}
	}
	s.job.Settings, s.ties = chosen.settings, s.and(chosen.ties)
	s.site = site{route: d.route, run: func(t *taskRun) { t.countOutput(consume(t, records)) }}
	p.sinks = append(p.sinks, s)
	return chosen
}
