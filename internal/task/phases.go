package task

import (
	"time"

	"github.com/rackfold/rackfold/internal/wire"
)

func millis(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }

// enter ends the current phase, and begins another.
func (a *Attempt) enter(phase string) {
	a.endPhase()
	a.work.Phases = append(a.work.Phases, wire.Phase{Name: phase})
}

func (a *Attempt) endPhase() {
	now := time.Now()
	if last := len(a.work.Phases) - 1; last >= 0 {
		a.work.Phases[last].Millis += millis(now.Sub(a.phaseBegan))
	}
	a.phaseBegan = now
}

// enterEarlier is enter for a phase that has already had some of the current one's time.
func (a *Attempt) enterEarlier(phase string, by time.Duration) {
	a.enter(phase)
	last := len(a.work.Phases) - 1
	a.work.Phases[last-1].Millis = millis(time.Duration(a.work.Phases[last-1].Millis*1e6) - by)
	a.phaseBegan = a.phaseBegan.Add(-by)
}
