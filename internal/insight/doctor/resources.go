package doctor

import (
	"fmt"
	"math"
	"regexp"
	"strings"

	"github.com/rackfold/rackfold/internal/counters"
	"github.com/rackfold/rackfold/internal/insight/model"
	"github.com/rackfold/rackfold/internal/settings"
	"github.com/rackfold/rackfold/internal/task"
	"github.com/rackfold/rackfold/internal/wire"
)

const (
	tightShare = 0.9
	// A reducer that copies slower than usefulCopyRate, in bytes a second, mostly waits.
	usefulCopyRate = 10e6
	// YARN takes up to usualQueueSeconds to start an ApplicationMaster when it has room.
	usualQueueSeconds = 15
)

// overMemory matches how our watchdog and YARN's tell of a kill.
var overMemory = regexp.MustCompile(`was killed for taking|beyond (the 'PHYSICAL'|physical) memory limit`)

func killedForMemory(a *model.Attempt) bool {
	return a.State() == model.Failed && overMemory.MatchString(a.Error)
}

func (p *phase) peakMB() (peak float64) {
	for _, a := range p.results {
		peak = max(peak, float64(a.Count(counters.PeakPhysicalMemory.Of(p.kind))+a.CommandBytes)/mib)
	}
	return peak
}

func (e *exam) tightMemory(p *phase) *Finding {
	limit, killed := p.MemoryMB.Get(e.settings), filter(p.all, killedForMemory)
	f := &Finding{Name: "tight-memory", Advice: "Give them more.", Fix: []string{define(p.MemoryMB, 2*limit)}}
	switch peak := p.peakMB(); {
	case len(killed) > 0:
		f.Title, f.LostSeconds = fmt.Sprintf("The %ss run out of memory", p.noun), sum(killed, (*model.Attempt).Seconds)/p.width
		f.Evidence = []string{fmt.Sprintf("%d of %d attempts were killed for passing their %d MiB; the first was %s.", len(killed), len(p.all), limit, killed[0].ID)}
	case peak >= tightShare*float64(limit):
		f.Title = fmt.Sprintf("The %ss are close to their memory limit", p.noun)
		f.Evidence = []string{fmt.Sprintf("One took %.0f of its %d MiB, so a little more input may have it killed.", peak, limit)}
	default:
		return nil
	}
	return f
}

// largeContainers returns how much of the phase's time smaller ones would save, or nil if they would not.
func (e *exam) largeContainers(p *phase) (float64, *Finding) {
	have, peak := p.MemoryMB.Get(e.settings), p.peakMB()
	enough := max(int(math.Ceil(2*peak/512))*512, p.MemoryMB.Get(nil), task.WantedMemoryMB(p.kind, e.settings))
	tasks := p.tasks()
	if p == e.maps && len(e.Run.Hosts) == 1 && tasks == p.slots && codecOf(p.results[0]) == nil { // the splits were cut to fit the slots
		tasks = max(tasks, p.sum(bytesOf)/(2*mib))
	}
	slots := min(e.slots(p, enough), math.Floor(tasks))
	if peak == 0 || 2*enough > have || slots <= p.slots {
		return 0, nil
	}
	return p.sum(busy)/p.slots - p.sum(busy)/slots, &Finding{
		Name: "idle-memory", Title: fmt.Sprintf("The %ss ask for far more memory than they use", p.noun),
		Evidence: []string{fmt.Sprintf("None took over %.0f of its %d MiB, so there was room for %.0f at a time where %.0f could run.", peak, have, p.slots, slots)},
		Advice:   "Ask for less.", Fix: []string{define(p.MemoryMB, enough)},
	}
}

func (e *exam) idleMemory(p *phase) *Finding { return e.costing(e.largeContainers(p)) }

// waitingReducers returns how much longer the maps took for the room that idle reducers held.
func (e *exam) waitingReducers() (float64, *Finding) {
	if len(e.maps.all) == 0 || settings.SlowStart.Get(e.settings) == 1 {
		return 0, nil
	}
	lastStart, idle := e.maps.all[0].Start, 0.0
	for _, a := range e.maps.all {
		if a.ID.Try == 0 {
			lastStart = a.Start
		}
	}
	for _, a := range e.reduces.all {
		idle += max(min(lastStart.Sub(a.Start).Seconds(), a.Seconds())-bytesOf(a)/usefulCopyRate, 0)
	}
	held := e.maps.sum((*model.Attempt).Seconds) + idle
	if idle < 0.15*held || idle == 0 {
		return 0, nil
	}
	return e.maps.seconds() * idle / held, &Finding{
		Name: "early-reducers", Title: "Reducers hold room that the maps need",
		Evidence: []string{fmt.Sprintf("While maps were waiting to start, reducers with little to copy held %s of the job's workers.", percent(idle, held))},
		Advice:   "Start them after the maps.", Fix: []string{define(settings.SlowStart, 1)},
	}
}

func (e *exam) earlyReducers() *Finding { return e.costing(e.waitingReducers()) }

func (e *exam) queuedMaster() *Finding {
	const key = "yarn.scheduler.capacity.maximum-am-resource-percent"
	run := e.Run
	f := &Finding{
		Name: "master-limit", Title: "The job waits for its ApplicationMaster",
		Advice: "A queue gives ApplicationMasters only a share of its memory. Ask for a smaller one, or raise " + key + " in capacity-scheduler.xml and run yarn rmadmin -refreshQueues.",
		Fix:    []string{define(settings.MasterMemoryMB, 512)},
	}
	switch waited := run.Queued.Seconds(); {
	case run.Unfinished == model.Waiting && strings.Contains(run.Excuse, "AM resource limit exceeded"):
		f.Evidence = []string{"YARN says: " + run.Excuse}
	case e.ID.Number == 1 && waited > max(usualQueueSeconds, notableShare*e.Seconds()):
		f.LostSeconds, f.Evidence = waited, []string{fmt.Sprintf("YARN took %s to start it: the queue was full, or had all the ApplicationMasters that it may.", duration(waited))}
	default:
		return nil
	}
	return f
}

// fullQueue is a cause: maps were waiting, but few of the cluster's slots were ours.
func (e *exam) fullQueue() *Finding {
	p := e.maps
	held, could := sum(p.all, (*model.Attempt).Seconds)/max(p.seconds(), 1e-9), min(p.slots, p.tasks())
	waited := median(p.results, func(a *model.Attempt) float64 { return float64(a.WaitedMillis) / 1000 })
	if len(e.Run.Hosts) < 2 || p.width > could/2 && waited < 1 || held > could/2 {
		return nil
	}
	return &Finding{
		Name: "full-queue", Title: "The queue had little room",
		Evidence: []string{fmt.Sprintf("The maps ran %.1f at a time on average, where the cluster could hold %.0f of them.", held, could)},
		Advice:   "Run it in a queue with room, or at a quieter time.", Fix: []string{define(settings.Queue, "QUEUE")},
	}
}

// starved is fullQueue where it lasted too long to be the time that containers take to come.
func (e *exam) starved() *Finding {
	p, f := e.maps, e.fullQueue()
	could := min(p.slots, p.tasks())
	if f == nil || p.seconds() < 2*usualQueueSeconds || p.width > could/2 {
		return nil
	}
	return e.costing(p.seconds()-p.sum((*model.Attempt).Seconds)/could, f)
}

func (e *exam) command() *Finding {
	var inCommand, cpu, wall float64
	for _, p := range []*phase{e.maps, e.reduces} {
		inCommand += p.sum(func(a *model.Attempt) float64 { return a.CommandMillis / 1000 })
		cpu, wall = cpu+p.count(counters.CPUMillis)/1000, wall+p.sum(secondsIn(wire.Mapping, wire.Reducing))
	}
	f := &Finding{Name: "command", Title: "The time goes to your commands, not to the engine", Advice: "Profile the command by itself, on a sample of the input."}
	switch {
	case inCommand >= 0.8*cpu && inCommand >= 1:
		f.Evidence = []string{fmt.Sprintf("They took %s of CPU time, %s of the job's.", duration(inCommand), percent(inCommand, cpu))}
	case inCommand > 0 && cpu < 0.05*wall && wall >= max(5, 2*(e.maps.tasks()+e.reduces.tasks())): // a shorter task may have waited for its input
		f.Evidence = []string{fmt.Sprintf("They ran for %s, and mostly waited: the whole job took %s of CPU time.", duration(wall), duration(cpu))}
	default:
		return nil
	}
	return f
}
