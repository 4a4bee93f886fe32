package doctor

import (
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/rackfold/rackfold/internal/ids"
	"github.com/rackfold/rackfold/internal/insight/model"
	"github.com/rackfold/rackfold/internal/settings"
)

// A host is slow if most of its maps take slowFactor times as long for each byte as is usual, or lose to a
// copy. Maps under steadySeconds are too much at the mercy of a cold cache.
const slowFactor, steadySeconds = 2.5, 10

// These take a host out of YARN, once the applications that use it have ended.
const toExcluded, refreshNodes = "to the file that yarn.resourcemanager.nodes.exclude-path names, and run:", "yarn rmadmin -refreshNodes -g -server"

func (e *exam) slowHost() *Finding {
	p := e.maps
	pace := func(a *model.Attempt) float64 { return busy(a) / max(bytesOf(a), 1) }
	usual, usualSize := median(p.results, pace), median(p.results, bytesOf)
	copied, slow, ran := map[ids.Task]bool{}, map[string][]*model.Attempt{}, map[string]int{}
	for _, a := range p.results {
		copied[a.ID.Task] = a.Reason == "speculative"
	}
	for _, a := range p.all {
		overtaken, crawled := a.State() == model.Killed && !a.Unheard && copied[a.ID.Task], a.State() == model.Succeeded && pace(a) >= slowFactor*usual
		if ran[a.Host]++; (overtaken || crawled) && bytesOf(a) > usualSize/2 && busy(a) >= steadySeconds {
			slow[a.Host] = append(slow[a.Host], a)
		}
	}
	extra := func(a *model.Attempt) float64 { return busy(a) - usual*bytesOf(a) }
	hosts := filter(slices.Sorted(maps.Keys(slow)), func(host string) bool { return len(slow[host]) >= max(2, ran[host]/2) })
	if len(hosts) == 0 || 2*len(hosts) > len(ran) { // what most hosts do is not the fault of one
		return nil
	}
	worst := largest(hosts, func(host string) float64 { return sum(slow[host], extra) })
	own := slow[worst]
	late := p.seconds() - math.Ceil(p.tasks()/p.width)*median(p.results, (*model.Attempt).Seconds)
	f := &Finding{
		Name: "slow-host", Title: fmt.Sprintf("The host %s is slow", worst),
		Evidence: []string{fmt.Sprintf("%d of its %d maps ran %.1f times as long for each byte as is usual.", len(own), ran[worst], median(own, pace)/max(usual, 1e-15))},
		Advice:   "Look at its disks and its load. Meanwhile add it " + toExcluded, Fix: []string{refreshNodes},
	}
	if !settings.MapSpeculative.Get(e.settings) || !settings.ReduceSpeculative.Get(e.settings) {
		f.Advice, f.Fix = "Look at its disks and its load. Meanwhile let copies overtake its tasks.", []string{define(settings.MapSpeculative, true), define(settings.ReduceSpeculative, true)}
	}
	return e.costing(max(sum(own, extra)/p.width, min(late, extra(largest(own, extra)))), f)
}

func failedToStart(a *model.Attempt) bool {
	return a.State() == model.Failed && !killedForMemory(a) && a.Unheard && (strings.Contains(a.Error, "could not start: ") || strings.Contains(a.Error, "ended with its container"))
}

func hostsOf(attempts []*model.Attempt) []string {
	hosts := map[string]bool{}
	for _, a := range attempts {
		hosts[a.Host] = true
	}
	return slices.Sorted(maps.Keys(hosts))
}

func describeFailures(failed []*model.Attempt) []string {
	why, _, _ := strings.Cut(failed[0].Error, "\n")
	if strings.HasSuffix(why, ":") { // a log's end follows
		why += " " + failed[0].Error[strings.LastIndexByte(failed[0].Error, '\n')+1:]
	}
	return []string{
		fmt.Sprintf("%d failed, on %s, after %s in all.", len(failed), some(hostsOf(failed)), duration(sum(failed, (*model.Attempt).Seconds))),
		fmt.Sprintf("The first was %s: %.300s", failed[0].ID, why),
	}
}

func (e *exam) failingStarts() *Finding {
	failed := filter(e.Attempts, failedToStart)
	if len(failed) < 3 {
		return nil
	}
	f := &Finding{Name: "failing-starts", Title: "Containers keep failing at their start", Evidence: describeFailures(failed)}
	if 2*len(hostsOf(failed)) > len(e.workplaces()) {
		f.Advice = "That is most of the hosts, so look for the cause in the program, or in what they all share."
	} else {
		f.Advice = fmt.Sprintf("Mend those nodes. Meanwhile have the job give up on them sooner with %s, or add them %s", define(settings.MaxHostFailures, 1), toExcluded)
		f.Fix = []string{refreshNodes}
	}
	return f
}

// noReplica matches a read from a DataNode that is dead, whether or not the NameNode knows it yet.
var noReplica = regexp.MustCompile(`read hdfs://.* at offset \d+: .*(no available datanodes|dial tcp)`)

func (e *exam) retries() *Finding {
	failed := filter(e.Attempts, func(a *model.Attempt) bool { return a.State() == model.Failed && !killedForMemory(a) })
	if len(failed) == 0 {
		return nil
	}
	first := failed[0].ID
	f := &Finding{Name: "failures", Title: "Attempts fail", Evidence: describeFailures(failed), Advice: "Read its log.", Fix: []string{fmt.Sprint("rackfold job -logs ", first)}}
	if starts := e.failingStarts(); starts != nil {
		f = starts
	} else if unread := filter(failed, func(a *model.Attempt) bool { return noReplica.MatchString(a.Error) }); len(unread) > 0 {
		f = Input{Survey: e.survey}.deadNodes(describeFailures(unread)...)
	} else if first.Task.Kind != ids.Reduce && !failedToStart(failed[0]) {
		f.Advice, f.Fix = "Run it again here, to see whether one record is at fault.", []string{fmt.Sprint("rackfold replay --bisect ", first)}
	}
	lost := sum(failed, (*model.Attempt).Seconds) / max(e.maps.width, e.reduces.width)
	if state, _ := e.State(); state == model.Failed {
		lost = e.Seconds()
	}
	return e.costing(lost, f)
}
