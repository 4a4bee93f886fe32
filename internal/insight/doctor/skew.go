package doctor

import (
	"fmt"

	"github.com/rackfold/rackfold/internal/counters"
	"github.com/rackfold/rackfold/internal/ids"
	"github.com/rackfold/rackfold/internal/insight/model"
	"github.com/rackfold/rackfold/internal/settings"
	"github.com/rackfold/rackfold/internal/wire"
)

// A task is skewed at skewFactor times the others' mean, and a key hot with hotShare of its reducer's records.
const (
	skewFactor = 2
	hotShare   = 0.1
)

// hottest is the records of the largest key that is known.
func (p *phase) hottest() (records float64) {
	for _, a := range p.results {
		if len(a.HotKeys) > 0 {
			records = max(records, float64(a.HotKeys[0].Records))
		}
	}
	return records
}

func (e *exam) skew(p *phase) *Finding {
	if p.tasks() < 2 {
		return nil
	}
	records := counter(counters.ReduceInputRecords)
	a := largest(p.results, busy)
	others := func(of func(*model.Attempt) float64) float64 { return (p.sum(of) - of(a)) / (p.tasks() - 1) }
	stands := func(of func(*model.Attempt) float64, least float64) bool {
		return of(a) >= max(skewFactor*others(of), least)
	}
	if !stands(bytesOf, mib/8) && !stands(records, 10_000) {
		return nil
	}
	f := &Finding{Name: "skew", Title: fmt.Sprintf("One %s has far more input than the others", p.noun), Evidence: []string{
		fmt.Sprintf("Number %d got %s and took %s; the others got %s and took %s on average.", a.ID.Task.Number, Size(bytesOf(a)), duration(busy(a)), Size(others(bytesOf)), duration(others(busy))),
	}}
	for _, hot := range a.HotKeys {
		if float64(hot.Records) >= hotShare*records(a) {
			subject := map[bool]string{false: "The key %s has", true: "The keys that are partitioned by %s have"}[hot.Part]
			f.Evidence = append(f.Evidence, fmt.Sprintf(subject+" about %d records, %s of the job's.", hot.Key, hot.Records, percent(float64(hot.Records), p.sum(records))))
		}
	}
	f.Advice, f.Fix = e.skewAdvice(p, a, len(f.Evidence) > 1)
	return e.costing(busy(a)-p.sum(busy)/p.width, f)
}

// combinerPays estimates whether the reducer's command would shorten the job by running in the maps too.
// A record costs it as much there, so the gain is only that all the maps share the hot key's.
func (e *exam) combinerPays(worst *model.Attempt) bool {
	p := e.reduces
	left := func(a *model.Attempt) float64 {
		records := float64(a.Count(counters.ReduceInputRecords))
		folded := sum(a.HotKeys, func(hot wire.HotKey) float64 { return float64(hot.Records) })
		return busy(a) * min(records-folded, e.maps.tasks()*float64(a.Count(counters.ReduceInputGroups))) / max(records, 1)
	}
	return p.sum(busy)/e.maps.width+max(left(largest(p.results, left)), p.sum(left)/p.width) < (1-2*notableShare)*busy(worst)
}

func (e *exam) skewAdvice(p *phase, worst *model.Attempt, hotKeys bool) (advice string, fix []string) {
	const (
		cure = "drop the key if it is a placeholder, or spread it with a suffix and merge in a second job."
		salt = " Else " + cure
	)
	switch {
	case e.Run.Engine == model.Spark && p.kind == ids.Map:
		return "Cut the input into smaller pieces.", []string{"--conf spark.sql.files.maxPartitionBytes=32m"}
	case e.Run.Engine == model.Spark:
		return "Use reduceByKey in place of groupByKey, or in SQL have skewed joins split." + salt, []string{"--conf spark.sql.adaptive.enabled=true", "--conf spark.sql.adaptive.forceOptimizeSkewedJoin=true"}
	case p.kind == ids.Map:
		return "Cut the input evenly, in a format that can be split.", []string{define(settings.SplitMaxSize, max(int64(p.sum(bytesOf)/p.tasks()), 1))}
	case e.Run.Engine == model.MapReduce:
		return "Give the job a combiner, or in Hive set these." + salt, []string{"set hive.groupby.skewindata=true;", "set hive.optimize.skewjoin=true;"}
	case !hotKeys && e.isStreaming():
		return "No one key stands out, so the partitioning is uneven. Replace it with sampled ranges, if related keys need not meet.", []string{"-totalOrder"}
	case !hotKeys:
		return "No one key stands out, so the partitioning is uneven. Mend the partitioner, or give the step this option in its place.", []string{"rackfold.TotalOrder()"}
	case worst.HotKeys[0].Part:
		return "More reducers will not help. Partition by more of the key's fields, if the reducer need not see those keys together." + salt, nil
	case e.maps.count(counters.CombineInputRecords) > 0 || e.isStreaming() && !e.combinerPays(worst):
		return "Neither more reducers nor more combining will gain much, so " + cure, nil
	case !settings.Combine.Get(e.settings):
		return "Let the combiner fold its values in the maps.", []string{define(settings.Combine, true)}
	case e.isStreaming():
		return "More reducers will not help. If the reducer can take its own output, run it in the maps too." + salt, []string{"-combiner REDUCER"}
	default:
		return "More reducers will not help. If the values can be joined in pairs, use Fold in place of Reduce." + salt, []string{".Fold(name, combiner)"}
	}
}
