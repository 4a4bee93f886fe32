package streaming

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

const noReducer = "NONE"

func isAggregate(reducer string) bool { return strings.EqualFold(reducer, "aggregate") }

// hadoopPackages are where the classes that we stand in for live.
var hadoopPackages = []string{
	"org.apache.hadoop.mapred.lib.aggregate.", "org.apache.hadoop.mapred.lib.", "org.apache.hadoop.mapred.",
	"org.apache.hadoop.mapreduce.lib.partition.",
}

func shortName(class string) string {
	for _, prefix := range hadoopPackages {
		if name, ok := strings.CutPrefix(strings.TrimSpace(class), prefix); ok {
			return name
		}
	}
	return strings.TrimSpace(class)
}

// builtIn finds what stands for a class, which may go by its short name, and by that without suffix.
func builtIn[T any](what, class, suffix string, known map[string]T) (T, error) {
	found, ok := known[strings.TrimSuffix(shortName(class), suffix)+suffix]
	if !ok {
		return found, fmt.Errorf("%s %s is a Java class that is not built in, and Rackfold runs no Java; built in are %s",
			what, class, strings.Join(slices.Sorted(maps.Keys(known)), ", "))
	}
	return found, nil
}

// A name of one capital after the last dot is a file's suffix, as in mapper.R.
var className = regexp.MustCompile(`^(?:[a-z_]\w*\.)+[A-Z][\w$]+$`)

func (j *job) stageFor(r role, name string) (stage, error) {
	switch {
	case name == "":
		return identity, nil
	case r == reducerRole && isAggregate(name):
		return aggregating(false), nil
	case !className.MatchString(name) || slices.Contains(j.Links, name):
		c, err := j.newCommand(r, name)
		if err != nil {
			return nil, err
		}
		j.commands = append(j.commands, c)
		return c.run, nil
	}
	known := map[string]stage{"IdentityMapper": identity, "InverseMapper": inverse, "TokenCountMapper": countTokens, selectionClass: nil}
	if r != mapperRole {
		known = map[string]stage{
			"IdentityReducer": identity, "LongSumReducer": sumLongs, selectionClass: nil,
			"ValueAggregatorReducer": aggregating(false), "ValueAggregatorCombiner": aggregating(true),
		}
	}
	if shortName(name) == selectionClass {
		return j.selecting(r == mapperRole)
	}
	return builtIn("-"+string(r), name, "", known)
}
