package rackfoldtest

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/rackfold/rackfold"
	"github.com/rackfold/rackfold/internal/counters"
	"github.com/rackfold/rackfold/internal/settings"
)

// variation is a way to run a plan that must not change its records.
type variation struct {
	name, cause string
	spoil       bool
	settings    settings.Settings
}

func (v variation) options() (options []rackfold.RunOption) {
	for key, value := range v.settings {
		options = append(options, rackfold.Set(key, value))
	}
	return options
}

func (v variation) String() string {
	var flags []string
	for _, key := range slices.Sorted(maps.Keys(v.settings)) {
		flags = append(flags, fmt.Sprintf("-D %s=%s", key, v.settings[key]))
	}
	return strings.Join(flags, " ")
}

// plainly has one map for each file, one reducer, and nothing folded before it.
var plainly = variation{settings: settings.Settings{
	settings.Combine.Name: "false", settings.LocalBlockSize.Name: "1099511627776", settings.Maps.Name: "1", settings.Reduces.Name: "1",
}}

const (
	// maxMaps keeps a test quick.
	maxMaps = 24
	mixes   = 2
)

// variations change one thing at a time, each on top of what has passed, so that a failure names its cause.
func variations(plain rackfold.Result) []variation {
	var size int64
	for _, job := range plain.Jobs {
		size = max(size, job.Counter(counters.InputBytes.Group, counters.InputBytes.Name))
	}
	splits := func(maps int64) settings.Settings {
		return settings.Settings{
			settings.LocalBlockSize.Name: fmt.Sprint(max(size/maps, 1)), settings.Maps.Name: fmt.Sprint(maps),
			settings.WorkerReuse.Name: "1", // each task gets the plan's closures afresh
		}
	}
	reducers := func(n int) settings.Settings { return settings.Settings{settings.Reduces.Name: fmt.Sprint(n)} }
	const wrongCombiner = "A combiner must be associative: f(f(a, b), c) must equal f(a, f(b, c)). For a mean, Aggregate a sum and a count. " +
		"In an Aggregate, merge must agree with add."
	all := []variation{
		{
			"with each View spoiled as its loan ends", "A mapper or a reducer keeps a View. Copy it, with string(view) or bytes.Clone.",
			true, plainly.settings,
		}, {
			"with small splits", "A mapper depends on where the splits fall: it carries something from one record to the next, or acts once in each task. " +
				"Or it depends on chance, the time or a package's variable.",
			false, plainly.settings.With(splits(maxMaps)),
		}, {
			"with several reducers", "A reducer depends on which keys share its task or, in a later step, on the order of values that come from different parts. " +
				"Give the step Reducers(1) or TotalOrder, or use ReduceSorted.",
			false, plainly.settings.With(reducers(3)),
		},
	}
	random := rand.New(rand.NewPCG(1, 2))
	for _, maps := range []int64{2, 3, 5 + random.Int64N(maxMaps/2)} {
		all = append(all, variation{"with combining", wrongCombiner, false, splits(maps).With(reducers(1))})
	}
	for range mixes {
		// Rings that spill every few records, and merges of two runs at a time.
		tiny := settings.Settings{
			settings.SortMB.Name: "1", settings.SortFactor.Name: "2",
			settings.SpillPercent.Name: fmt.Sprint(min(float64(max(size/(10+random.Int64N(20)), 48))/(1<<20), 1)),
		}
		all = append(all, variation{"with combining and tiny buffers", wrongCombiner, true, tiny.With(splits(1 + random.Int64N(4))).With(reducers(1 + random.IntN(4)))})
	}
	return all
}
