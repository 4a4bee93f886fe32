package sched

import "github.com/rackfold/rackfold/internal/ids"

// candidates is how many of a queue's tasks are compared for one slot. It bounds the cost of a step.
const candidates = 8

// queue is pending tasks, the next one last. A task that starts is not searched for in each queue that
// has it: its entries are dropped when they come to the top.
type queue struct {
	entries []int32
	length  int32
}

func (q *queue) push(number int) {
	q.entries = append(q.entries, int32(number))
	q.length++
}

// top returns up to n pending tasks, the next one last.
func (q *queue) top(tasks []task, n int) []int32 {
	if q.length == 0 {
		q.entries = q.entries[:0]
		return nil
	}
	end := len(q.entries)
	read, kept := end, end
	for ; read > 0 && end-kept < n; read-- {
		if number := q.entries[read-1]; tasks[number].state == pending {
			kept--
			q.entries[kept] = number
		}
	}
	q.entries = append(q.entries[:read], q.entries[kept:]...)
	return q.entries[read:]
}

// nearby indexes a job's pending maps by where their input is.
type nearby struct {
	hosts    []hostQueue
	racks    []queue
	anywhere queue
	// places counts the hosts and racks that have ever had one.
	places int
}

type hostQueue struct {
	queue
	running, reducing int32 // the job's maps and reducers on the host
	// most is the most maps that have run there at once, from the first node-local one on.
	most int32
}

func (n *nearby) on(h Host) *hostQueue { return element(&n.hosts, int32(h)) }
func (n *nearby) in(rack int32) *queue { return element(&n.racks, rack) }

func element[T any](list *[]T, i int32) *T {
	if missing := int(i) + 1 - len(*list); missing > 0 {
		*list = append(*list, make([]T, missing)...)
	}
	return &(*list)[i]
}

// eachQueue visits those that have a task while it is pending.
func (s *Scheduler) eachQueue(j *job, kind ids.Kind, number int, visit func(*queue)) {
	visit(&j.phases[kind].pending)
	if kind != ids.Map {
		return
	}
	hosts := j.Inputs[number].Hosts
	if len(hosts) == 0 {
		visit(&j.near.anywhere)
	}
	for i, h := range hosts {
		visit(&j.near.on(h).queue)
		if rack := s.hosts[h].rack; !s.inRack(hosts[:i], rack) {
			visit(j.near.in(rack))
		}
	}
}

func (s *Scheduler) inRack(hosts []Host, rack int32) bool {
	for _, h := range hosts {
		if s.hosts[h].rack == rack {
			return true
		}
	}
	return false
}

// enqueue makes a task the next of its kind, so that one that always fails ends the job soon.
func (s *Scheduler) enqueue(j *job, kind ids.Kind, number int) {
	p := &j.phases[kind]
	if kind == ids.Map && p.pending.length == 0 {
		j.servedAt, j.localAt, j.wait = s.now, s.now, wait{}
	}
	p.tasks[number].state, s.reconsider = pending, true
	s.eachQueue(j, kind, number, func(q *queue) {
		if q.entries == nil && q != &p.pending && q != &j.near.anywhere {
			j.near.places++
		}
		q.push(number)
	})
}

func (s *Scheduler) dequeue(j *job, kind ids.Kind, number int) {
	j.phases[kind].tasks[number].state = running
	s.eachQueue(j, kind, number, func(q *queue) { q.length-- })
}

// next returns the first of a queue's tasks that would run on a host, or -1.
func (s *Scheduler) next(p *phase, q *queue, h *host) int {
	top := q.top(p.tasks, candidates)
	for i := len(top) - 1; i >= 0; i-- {
		if !s.shuns(p, &p.tasks[top[i]], h) {
			return int(top[i])
		}
	}
	return -1
}
