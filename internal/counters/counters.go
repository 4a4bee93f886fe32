// Package counters holds a job's counts, under Hadoop's names.
package counters

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Key names a counter by the ids of its group and itself.
type Key struct{ Group, Name string }

// Set holds counts by group and name.
type Set map[string]map[string]int64

// Add adds n to a counter, which then shows even if it is zero. A peak keeps its highest n instead.
func (s Set) Add(key Key, n int64) {
	group := s[key.Group]
	if group == nil {
		group = map[string]int64{}
		s[key.Group] = group
	}
	if key.Group == taskGroup && strings.HasSuffix(key.Name, "_MAX") {
		group[key.Name] = max(group[key.Name], n)
	} else {
		group[key.Name] += n
	}
}

// Merge adds all of other.
func (s Set) Merge(other Set) {
	for group, counts := range other {
		for name, n := range counts {
			s.Add(Key{group, name}, n)
		}
	}
}

// Get returns a count.
func (s Set) Get(key Key) int64 { return s[key.Group][key.Name] }

// Lookup returns a count by the ids of its group and itself, or by the names that are printed. A built-in
// counter is always known.
func (s Set) Lookup(group, name string) (count int64, known bool) {
	matches := func(key Key) bool {
		return (group == key.Group || group == strings.TrimSpace(describeGroup(key.Group).label)) && (name == key.Name || name == strings.TrimSpace(describe(key).label))
	}
	for groupID, counts := range s {
		for nameID, n := range counts {
			if matches(Key{groupID, nameID}) {
				return n, true
			}
		}
	}
	return 0, slices.ContainsFunc(slices.Collect(maps.Keys(builtins)), matches)
}

// Users returns the counters that a job's own code made, as "group: name=count".
func (s Set) Users() (lines []string) {
	for _, group := range slices.Sorted(maps.Keys(s)) {
		for _, name := range slices.Sorted(maps.Keys(s[group])) {
			if _, builtIn := builtins[Key{group, name}]; !builtIn {
				lines = append(lines, fmt.Sprintf("%s: %s=%d", oneLine(group), oneLine(name), s[group][name]))
			}
		}
	}
	return lines
}

// Group is counters that are shown together.
type Group struct {
	Name     string  `json:"name"`
	Label    string  `json:"label"`
	Counters []Count `json:"counters"`
}

// Count is a counter as it is shown.
type Count struct {
	Name  string `json:"name"`
	Label string `json:"label"`
	Value int64  `json:"value"`
}

// Groups returns the counters in Hadoop's order, under its labels.
func (s Set) Groups() []Group {
	shown := []Group{}
	for _, id := range inOrder(s, describeGroup) {
		group := Group{id, describeGroup(id).label, []Count{}}
		inGroup := func(name string) description { return describe(Key{id, name}) }
		for _, name := range inOrder(s[id], inGroup) {
			group.Counters = append(group.Counters, Count{name, inGroup(name).label, s[id][name]})
		}
		shown = append(shown, group)
	}
	return shown
}

// String lays the counters out as Hadoop's client does, which other programs parse.
func (s Set) String() string {
	var lines strings.Builder
	total := 0
	for _, group := range s.Groups() {
		fmt.Fprintf(&lines, "\t%s\n", oneLine(group.Label))
		for _, count := range group.Counters {
			fmt.Fprintf(&lines, "\t\t%s=%d\n", oneLine(count.Label), count.Value)
			total++
		}
	}
	return fmt.Sprintf("Counters: %d\n%s", total, &lines)
}

func inOrder[V any](byID map[string]V, describe func(id string) description) []string {
	return slices.SortedFunc(maps.Keys(byID), func(a, b string) int {
		return cmp.Or(cmp.Compare(describe(a).rank, describe(b).rank), cmp.Compare(a, b))
	})
}

// oneLine keeps a user's name from forging lines or driving the terminal.
func oneLine(name string) string {
	if strings.ContainsFunc(name, unicode.IsControl) {
		return strconv.Quote(name)
	}
	return name
}
