package sched

import "github.com/rackfold/rackfold/internal/ids"

// answerHeartbeats is how long an idle cluster may take to grant the host that was asked for.
const answerHeartbeats = 2

// bytesWorthAWorker take a reducer about as long as a container takes to start.
const bytesWorthAWorker = 32 << 20

// Want is room to ask for.
type Want struct {
	Size  Resources
	Count int
	// Near is empty if any host will do. Else room is of use only as far from these as Loosest.
	Near    []Near
	Loosest Locality
}

// Near is how many pending maps have input on a host.
type Near struct {
	Host  Host
	Count int
}

// Wants returns all the room that would be used now, and the hosts on which none would. It changes no decision.
func (s *Scheduler) Wants() (wants []Want, avoided []Host) {
	for _, j := range s.jobs {
		for kind := range ids.Kinds {
			p := &j.phases[kind]
			anywhere := len(p.stragglers)
			switch {
			case !j.mayStart(kind):
			case kind == ids.Map && p.pending.length > j.near.anywhere.length:
				near := s.wantNear(j)
				wants, anywhere = append(wants, near), anywhere+int(j.near.anywhere.length)
				// One more from anywhere shows that there is room to decline, which starts the wait.
				if near.Loosest < OffSwitch && s.now-j.localAt >= answerHeartbeats*s.heartbeat {
					anywhere++
				}
			case kind != ids.Reduce:
				anywhere += int(p.pending.length)
			case j.waitingMaps() == 0:
				anywhere += s.reducersWorthRoom(j)
			case j.wantsEarlyReducer():
				anywhere++
			}
			if anywhere > 0 {
				wants = append(wants, Want{Size: p.Shape.Resources, Count: anywhere, Loosest: OffSwitch})
			}
		}
	}
	for _, h := range s.hosts {
		if s.allAvoid(h) {
			avoided = append(avoided, h.id)
		}
	}
	return wants, avoided
}

// reducersWorthRoom leaves a small shuffle to the workers that its maps set free, which are through with it
// before new ones could start. If they are not, all its reducers get room.
func (s *Scheduler) reducersWorthRoom(j *job) int {
	maps, reducers := &j.phases[ids.Map], &j.phases[ids.Reduce]
	wanted := int(reducers.pending.length)
	if !j.RampToOutput || j.workers == 0 || maps.Shape != reducers.Shape || j.settled(ids.Map) && s.now-maps.activeAt >= s.heartbeat {
		return wanted
	}
	shuffle := j.mapOutput * float64(maps.Tasks) / float64(max(maps.finished, 1))
	return min(wanted, max(int(shuffle/bytesWorthAWorker)-j.workers, 0))
}

// allAvoid reports whether tasks wait, and each would decline a host. A cluster would else offer it again and again.
func (s *Scheduler) allAvoid(h *host) (waiting bool) {
	for _, j := range s.jobs {
		for kind := range ids.Kinds {
			p := &j.phases[kind]
			copies, tasks := len(p.stragglers) > 0, j.mayStart(kind)
			if !s.avoids(j, p, h) && (copies || tasks && s.next(p, &p.pending, h) >= 0) {
				return false
			}
			waiting = waiting || copies || tasks
		}
	}
	return waiting
}

func (s *Scheduler) wantNear(j *job) Want {
	p := &j.phases[ids.Map]
	want := Want{Size: p.Shape.Resources, Count: int(p.pending.length - j.near.anywhere.length)}
	for h := range j.near.hosts {
		if count := int(j.near.hosts[h].length); count > 0 && s.hosts[h].live {
			want.Near = append(want.Near, Near{Host(h), count})
		}
	}
	next := int(p.pending.top(p.tasks, 1)[0])
	for level := RackLocal; level < Localities; level++ {
		at := Placement{Locality: level, Missed: j.wait.missed}
		if j.wait.begun {
			at.Waited = s.now - j.wait.since
		}
		if s.mayLeave(j, next, &at) {
			want.Loosest = level
		}
	}
	return want
}
