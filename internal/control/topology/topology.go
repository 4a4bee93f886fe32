// Package topology knows which hosts there are, and which rack each is in.
package topology

import (
	"context"
	"fmt"
	"net/netip"
	"slices"
	"strings"
)

// DefaultRack holds each host that no script or table places.
const DefaultRack = "/default-rack"

// Host is one machine, however it is spelled.
type Host struct {
	// Name is the first spelling that was seen.
	Name, Rack string
	Address    string // its first, or its name if it has none
}

// Source returns a rack, or "" for none, for each name or address.
type Source func(ctx context.Context, hosts []string) ([]string, error)

// Topology numbers hosts from 0, in the order in which they are first seen.
type Topology struct {
	Hosts []Host
	// Source may be nil.
	Source Source
	// Lookup gives a name's addresses, as net.Resolver's LookupHost does.
	Lookup func(ctx context.Context, name string) ([]string, error)

	numbers map[string]int // by every spelling and address
}

// Add returns each host's number, and places those that are new. What goes wrong leaves hosts on the
// default rack, which costs only speed, and so is returned as warnings.
func (t *Topology) Add(ctx context.Context, spellings ...string) (numbers []int, warnings []string) {
	known := len(t.Hosts)
	for _, spelling := range spellings {
		numbers = append(numbers, t.identify(ctx, spelling))
	}
	if added := t.Hosts[known:]; t.Source != nil && len(added) > 0 {
		warnings = append(t.place(ctx, added), t.checkDepths(added)...)
	}
	return numbers, warnings
}

func normal(spelling string) string {
	if address, err := netip.ParseAddr(strings.Trim(spelling, "[]")); err == nil {
		return address.Unmap().String()
	}
	return strings.ToLower(strings.TrimSuffix(spelling, "."))
}

func (t *Topology) identify(ctx context.Context, spelling string) int {
	name := normal(spelling)
	if number, seen := t.numbers[name]; seen {
		return number
	}
	addresses, _ := t.Lookup(ctx, name) // a name with no address is still a host
	// Hadoop's daemons speak IPv4, so that is what scripts expect.
	slices.SortStableFunc(addresses, func(a, b string) int { return strings.Count(a, ":") - strings.Count(b, ":") })
	aliases, number := slices.Concat(addresses, []string{name}), len(t.Hosts)
	for i := range aliases {
		aliases[i] = normal(aliases[i])
		if other, seen := t.numbers[aliases[i]]; seen {
			number = min(number, other)
		}
	}
	if number == len(t.Hosts) {
		t.Hosts = append(t.Hosts, Host{spelling, DefaultRack, aliases[0]})
	}
	if t.numbers == nil {
		t.numbers = map[string]int{}
	}
	for _, alias := range aliases {
		t.numbers[alias] = number
	}
	return number
}

// place asks by address, as Hadoop does, and then by name for those that this leaves on the default rack.
func (t *Topology) place(ctx context.Context, hosts []Host) (warnings []string) {
	for _, byName := range []bool{false, true} {
		var asked []*Host
		var questions []string
		for i := range hosts {
			if h := &hosts[i]; !byName {
				asked, questions = append(asked, h), append(questions, h.Address)
			} else if h.Rack == DefaultRack && normal(h.Name) != h.Address {
				asked, questions = append(asked, h), append(questions, h.Name)
			}
		}
		racks, err := t.Source(ctx, questions)
		if err != nil {
			return []string{fmt.Sprintf("%v; hosts that it has not placed count as in %s", err, DefaultRack)}
		}
		for i, rack := range racks {
			if strings.HasPrefix(rack, "/") {
				asked[i].Rack = rack
			} else if rack != "" && warnings == nil {
				warnings = append(warnings, fmt.Sprintf("the rack of %s is given as %.100q, but a rack starts with /; it counts as in %s", questions[i], rack, DefaultRack))
			}
		}
	}
	return warnings
}

// checkDepths finds what HDFS refuses, and is mostly a host that the script does not know.
func (t *Topology) checkDepths(added []Host) []string {
	first := t.Hosts[0]
	for _, h := range added {
		if strings.Count(h.Rack, "/") != strings.Count(first.Rack, "/") {
			return []string{fmt.Sprintf("%s is in %s, but %s in %s; all racks need the same depth", first.Name, first.Rack, h.Name, h.Rack)}
		}
	}
	return nil
}
