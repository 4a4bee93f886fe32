package topology

import (
	"cmp"
	"maps"
	"slices"
)

// Piece is some input, and the hosts that hold it.
type Piece struct {
	Bytes int64
	Hosts []int
}

// Pack is the pieces of one map, by index and in order.
type Pack struct {
	Pieces []int
	Piece  // their sum, and the hosts that hold the most of it
}

// Pack joins small pieces into maps of at least size bytes: first those on one host, then of the rest
// those in one rack, then any.
func (t *Topology) Pack(pieces []Piece, size int64) (packs []Pack) {
	byHost, byRack, all := make([][]int, len(t.Hosts)), map[string][]int{}, make([]int, len(pieces))
	for i, piece := range pieces {
		all[i] = i
		for _, h := range piece.Hosts {
			byHost[h] = append(byHost[h], i)
			byRack[t.Hosts[h].Rack] = append(byRack[t.Hosts[h].Rack], i)
		}
	}
	var racks [][]int
	for _, rack := range slices.Sorted(maps.Keys(byRack)) {
		racks = append(racks, slices.Compact(byRack[rack]))
	}
	taken := make([]bool, len(pieces))
	// cut takes one pack from a list, and returns the list's rest, or nil if it held too little.
	cut := func(list []int, least int64) []int {
		var chosen []int
		var bytes int64
		for ; len(list) > 0 && bytes < size; list = list[1:] {
			if !taken[list[0]] {
				chosen, bytes = append(chosen, list[0]), bytes+pieces[list[0]].Bytes
			}
		}
		if bytes < least || chosen == nil {
			return nil
		}
		for _, i := range chosen {
			taken[i] = true
		}
		packs = append(packs, Pack{chosen, Piece{bytes, bestHosts(pieces, chosen)}})
		return list
	}
	for _, lists := range [][][]int{byHost, racks} {
		// One pack from each in turn, so that the first hosts do not take all.
		for len(lists) > 0 {
			for i := range lists {
				lists[i] = cut(lists[i], size)
			}
			lists = slices.DeleteFunc(lists, func(list []int) bool { return len(list) == 0 })
		}
	}
	for len(all) > 0 {
		all = cut(all, 0)
	}
	return packs
}

func bestHosts(pieces []Piece, chosen []int) []int {
	held := map[int]int64{}
	for _, i := range chosen {
		for _, h := range pieces[i].Hosts {
			held[h] += pieces[i].Bytes
		}
	}
	hosts := slices.SortedFunc(maps.Keys(held), func(a, b int) int { return cmp.Or(cmp.Compare(held[b], held[a]), a-b) })
	if end := slices.IndexFunc(hosts, func(h int) bool { return held[h] < held[hosts[0]] }); end >= 0 {
		hosts = hosts[:end]
	}
	return hosts
}
