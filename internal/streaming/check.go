package streaming

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/rackfold/rackfold/internal/counters"
	"github.com/rackfold/rackfold/internal/ids"
	"github.com/rackfold/rackfold/internal/plan"
	"github.com/rackfold/rackfold/internal/record/format"
	"github.com/rackfold/rackfold/internal/settings"
	"github.com/rackfold/rackfold/internal/storage"
)

const (
	checkBytes = 2 << 20
	checkMaps  = 16
	keysShown  = 5
)

// results are a run's values, sorted, by key.
type results map[string][]string

// runCheck runs the job on a sample in ways that must give the same results, and fails if they do not.
func (l *line) runCheck(ctx context.Context, j *job, dir string, console io.Writer) error {
	size, err := l.inputSize()
	if err != nil {
		return err
	}
	base := l.settings.With(settings.Settings{settings.CompressOutput.Name: "false", settings.Combine.Name: "false", settings.Maps.Name: "1"})
	for _, key := range []string{settings.SplitMinSize.Name, settings.SplitMaxSize.Name, settings.LocalBlockSize.Name} {
		delete(base, key)
	}
	sampled := "all of the input"
	if share := float64(checkBytes) / float64(size); share < 1 {
		base[settings.Sample.Name], sampled = fmt.Sprint(share), fmt.Sprintf("%.2g%% of the input", 100*share)
	}
	small := settings.Settings{settings.SplitMaxSize.Name: fmt.Sprint(max(min(size, checkBytes)/checkMaps, 1))}
	few := settings.Settings{settings.SplitMaxSize.Name: fmt.Sprint(max(min(size, checkBytes)*2/5, 1))}
	combining := settings.Settings{settings.Combine.Name: "true"}
	type way struct {
		name, cause string
		settings    settings.Settings
	}
	ways := []way{{"with large splits and no combiner", "", nil}, {
		"with small splits", "The mapper carries something from one line to the next, or acts once in each task; or a command depends on chance or on the time.", small,
	}}
	if j.combiner != nil {
		const cause = "A combiner may run any number of times on any part of a key's values, so it must write what the mapper does, and change no result. " +
			"For a mean, pass on a sum and a count."
		ways = append(ways, way{"with the combiner", cause, combining}, way{"with the combiner and other splits", cause, combining.With(few)})
	}
	var want results
	var firstMaps int64
	for i, w := range ways {
		s := l.spec
		output := storage.Join(dir, fmt.Sprint("check", i))
		s.Output, s.OutputFormat = storage.Qualified(output), ""
		var got results
		totals, err := l.submit(ctx, s, base.With(w.settings), io.Discard)
		if err == nil {
			got, err = l.readResults(output, settings.OutputSeparator.Get(base))
		}
		if err != nil {
			return fmt.Errorf("%s: %w", w.name, err)
		}
		launched := totals.Get(counters.Launched.Of(ids.Map))
		if i == 0 {
			want, firstMaps = got, launched
			j.warnOfOddities(totals, console)
			_, _ = fmt.Fprintf(console, "On %s, %s: %d keys\n", sampled, w.name, len(want))
		} else if report := got.differences(want); report != "" {
			return fmt.Errorf("%s, %s%s", w.name, report, w.cause)
		} else if i == 1 && launched == firstMaps {
			_, _ = fmt.Fprintf(console, "warning: not checked %s, which gave the same maps; small or compressed files, NLine and WholeFile are cut in only one way\n", w.name)
		} else {
			_, _ = fmt.Fprintf(console, "The same %s\n", w.name)
		}
	}
	return nil
}

func (l *line) inputSize() (size int64, err error) {
	for _, input := range l.Inputs {
		files, err := format.List(l.store, input, format.ReadSubfolders) // the run will refuse those that it must
		if err != nil {
			return 0, plan.PathError{Err: err}
		}
		for _, file := range files {
			size += file.Size
		}
	}
	if size == 0 {
		return 0, errors.New("the input is empty, so there is nothing to check")
	}
	return size, nil
}

func (l *line) readResults(dir, separator string) (results, error) {
	found := results{}
	read := func(part io.Reader) error {
		lines := format.PipeLines(part, dir, math.MaxInt32)
		for _, line, ok := lines.Next(); ok; _, line, ok = lines.Next() {
			key, value := string(line), ""
			if separator != "" {
				key, value, _ = strings.Cut(key, separator)
			}
			found[key] = append(found[key], value)
		}
		return lines.Err()
	}
	parts, _, err := l.listParts(dir)
	for _, part := range parts {
		err = cmp.Or(err, storage.Read(l.store, part, read))
	}
	for _, values := range found {
		slices.Sort(values)
	}
	return found, err
}

func (r results) differences(want results) string {
	all := maps.Clone(want)
	maps.Copy(all, r)
	keys := slices.DeleteFunc(slices.Sorted(maps.Keys(all)), func(key string) bool { return slices.Equal(r[key], want[key]) })
	if len(keys) == 0 {
		return ""
	}
	report := fmt.Sprintf("the results differ for %d of %d keys:\n", len(keys), len(all))
	for _, key := range keys[:min(len(keys), keysShown)] {
		report += fmt.Sprintf("  %.100q: %s, but before it was %s\n", key, describeValues(r[key], want[key]), describeValues(want[key], r[key]))
	}
	return report
}

// describeValues starts at the first that differs from other's.
func describeValues(values, other []string) string {
	first := 0
	for first < min(len(values)-1, len(other)) && values[first] == other[first] {
		first++
	}
	switch len(values) {
	case 0:
		return "absent"
	case 1:
		return fmt.Sprintf("%.100q", values[0])
	default:
		return fmt.Sprintf("%d lines, such as %.100q", len(values), values[first])
	}
}
