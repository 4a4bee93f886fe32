package doctor

import (
	"fmt"

	"github.com/rackfold/rackfold/internal/control/events"
	"github.com/rackfold/rackfold/internal/insight/model"
	"github.com/rackfold/rackfold/internal/settings"
)

const (
	healthyLocality = 0.8
	// With no local map to compare with, a remote read is taken to add these seconds for each byte.
	rackLocalCost, offSwitchCost = 4.0 / (128 * mib), 9.0 / (128 * mib)
)

func (e *exam) locality() *Finding {
	l := e.Locality()
	maps := float64(l.Maps())
	// A small job that runs inside its ApplicationMaster has no host to choose.
	if float64(l.NodeLocal) >= healthyLocality*maps || e.Run.Engine == model.Rackfold && len(e.workplaces()) < 2 {
		return nil
	}
	f := &Finding{
		Name: "locality", Title: fmt.Sprintf("Only %s of the %ss ran beside their input", percent(float64(l.NodeLocal), maps), e.maps.noun),
		Evidence: []string{fmt.Sprintf("%d were node-local, %d rack-local and %d off-switch; %s of input crossed racks.", l.NodeLocal, l.RackLocal, l.OffSwitch, Size(float64(l.InputBytes)))},
	}
	if l.NodeLocal == 0 {
		f.Title = fmt.Sprintf("None of the %ss ran beside its input", e.maps.noun)
	}
	input := Input{Hosts: e.Run.Hosts, Survey: e.survey, partial: e.Run.Engine != model.Rackfold}
	for _, split := range e.Plan.Splits {
		if len(split.Then) == 0 && len(split.Hosts) > 0 { // a pack names only the hosts that have the most of it
			input.Blocks = append(input.Blocks, Block{events.Path(split.File), split.Length, split.Hosts})
		}
	}
	standing := input.Check()
	f.Causes = standing
	if e.Run.Engine == model.Rackfold {
		_, large := e.largeContainers(e.maps)
		_, early := e.waitingReducers()
		f.Causes = append(f.Causes, present(e.fullQueue(), e.queuedMaster(), large, early, e.failingStarts())...)
	}
	for i := range f.Causes {
		f.Causes[i].LostSeconds = 0
	}
	f.Causes = append(f.Causes, present(e.delay(len(f.Causes) > 0))...)
	f.LostSeconds = max(e.remoteSeconds()/e.maps.width, 0)
	// This policy gives locality up where that costs little, which is no fault on a sound cluster.
	if len(standing) == 0 && e.Run.Engine == model.Rackfold && settings.LocalityPolicy.Get(e.settings) == "auto" {
		return e.costing(f.LostSeconds, f)
	}
	return f
}

func (e *exam) workplaces() []events.Host { return filter(e.Run.Hosts, runsWorkers) }

// remoteSeconds is how much longer the remote maps took than local ones would have.
func (e *exam) remoteSeconds() float64 {
	local := filter(e.maps.results, func(a *model.Attempt) bool { return a.Locality == events.NodeLocal && a.Bytes() > 0 })
	pace := median(local, func(a *model.Attempt) float64 { return busy(a) / bytesOf(a) })
	return e.maps.sum(func(a *model.Attempt) float64 {
		cost := map[string]float64{events.RackLocal: rackLocalCost, events.OffSwitch: offSwitchCost}[a.Locality]
		if cost == 0 || len(local) == 0 {
			return min(cost*bytesOf(a), busy(a)/2)
		}
		return busy(a) - pace*bytesOf(a)
	})
}

// delay is the last cause to blame.
func (e *exam) delay(othersFound bool) *Finding {
	f := &Finding{Name: "delay", Title: "The job does not wait long for a host that has the input", Advice: "Have it wait longer."}
	switch policy := settings.LocalityPolicy.Get(e.settings); {
	case e.Run.Engine == model.Spark:
		f.Advice, f.Fix = "See that the executors run on the hosts that hold the data, which rackfold locality PATH lists. If they do, have it wait longer.", []string{"--conf spark.locality.wait=10s"}
	case e.Run.Engine == model.MapReduce:
		f.Advice = fmt.Sprintf("Check the input with rackfold locality PATH. If that finds nothing, raise %s in capacity-scheduler.xml, and run:", settings.NodeLocalityDelay.Name)
		f.Fix = []string{"yarn rmadmin -refreshQueues"}
	case policy != "auto":
		f.Evidence = []string{fmt.Sprintf("The policy is %s.", policy)}
		f.Advice, f.Fix = "Have it wait for as long as a remote read would cost.", []string{define(settings.LocalityPolicy, "auto")}
	case othersFound:
		return nil
	default:
		f.Fix = []string{define(settings.LocalityPolicy, "fair"), define(settings.FairDelay, 1000*max(int(median(e.maps.results, busy)), 3))}
	}
	return f
}
