package plan

import (
	"slices"
	"strconv"
	"strings"
)

// CycleError has the names of jobs that each wait for the next, and the last for the first.
type CycleError []string

func (e CycleError) Error() string {
	var names []string
	for _, name := range append(slices.Clip(e), e[0]) {
		names = append(names, strconv.Quote(name))
	}
	return "the steps form a cycle, so none of them can start: " + strings.Join(names, " waits for ")
}

// Order moves each job behind those that it waits for, and leaves jobs that are so in their places.
func Order(jobs []Job) (ordered []Job, err error) {
	places := map[int]int{}
	var visit func(i int, waiting []int) error
	visit = func(i int, waiting []int) error {
		if _, done := places[i]; done {
			return nil
		}
		if at := slices.Index(waiting, i); at >= 0 {
			var cycle CycleError
			for _, member := range waiting[at:] {
				cycle = append(cycle, jobs[member].Name)
			}
			return cycle
		}
		job := jobs[i]
		job.After = nil
		for _, earlier := range jobs[i].After {
			if err := visit(earlier, append(waiting, i)); err != nil {
				return err
			}
			job.After = append(job.After, places[earlier])
		}
		slices.Sort(job.After)
		job.After = slices.Compact(job.After)
		places[i], ordered = len(ordered), append(ordered, job)
		return nil
	}
	for i := range jobs {
		if err := visit(i, nil); err != nil {
			return nil, err
		}
	}
	return ordered, nil
}

// Lineage marks a job, and all that it waits for, however indirectly.
func (p Plan) Lineage(place int) []bool {
	in := make([]bool, len(p.Jobs))
	in[place] = true
	for later := place; later >= 0; later-- {
		for _, earlier := range p.Jobs[later].After {
			in[earlier] = in[earlier] || in[later]
		}
	}
	return in
}
