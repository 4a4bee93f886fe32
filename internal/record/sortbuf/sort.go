package sortbuf

import (
	"encoding/binary"
	"math/bits"

	"github.com/rackfold/rackfold/internal/record/bytekey"
)

// entry stands for a record while it is sorted.
type entry struct {
	word     uint64 // see sortWord
	at, size uint32 // in the ring
}

const (
	wordBytes = 7
	// keyGoesOn is the low byte of a word whose key has more bytes.
	keyGoesOn = wordBytes + 1
	// sameKey replaces the word of an entry that the sort found to repeat the key before it.
	sameKey = ^uint64(0)

	maxInsertionSort = 24
	maxDigitBits     = 11
	// maxLookAhead bounds each search for a shared prefix. Without it, keys that are all prefixes of
	// each other would be read once for every word.
	maxLookAhead = 256
)

// sortWord packs the next 7 bytes of a key above their count, so that equal words with a count under
// keyGoesOn mean equal keys.
func sortWord(rest []byte) uint64 {
	return bytekey.Word(rest)&^0xff | uint64(min(len(rest), keyGoesOn))
}

// sorter is a stable radix sort that reads the ring only where words tie.
type sorter struct {
	ring    []byte
	spare   []entry
	counts  []uint32 // a stack of histograms, one for each level of recursion
	touched byte
}

// sort orders entries whose keys agree on the first depth bytes, and whose words start there.
func (s *sorter) sort(entries []entry, depth int) {
	if len(entries) > maxInsertionSort {
		s.distribute(entries)
	}
	insertionSort(entries)
	warm := 0 // entries before this one were touched, if they needed it
	for lo := 0; lo < len(entries)-1; lo++ {
		word := entries[lo].word
		if entries[lo+1].word != word {
			continue
		}
		hi := lo + 2
		for hi < len(entries) && entries[hi].word == word {
			hi++
		}
		if byte(word) < keyGoesOn {
			markSame(entries[lo:hi])
		} else {
			// Most ties are few records, so load their neighbours too: the misses then overlap.
			if hi > warm && len(entries) > maxInsertionSort {
				warm = min(lo+gatherBatch, len(entries))
				s.touched += touch(s.ring, entries[lo:warm])
			}
			s.breakTies(entries[lo:hi], depth+wordBytes)
		}
		lo = hi - 1
	}
}

// breakTies skips what else the keys share, and sorts them by their next word.
func (s *sorter) breakTies(entries []entry, depth int) {
	for {
		first := s.key(entries[0])[depth:]
		shared, sameLength := min(len(first), maxLookAhead), true
		for i := 1; i < len(entries) && shared > 0; i++ {
			if i%gatherBatch == 0 {
				s.touched += touch(s.ring, entries[i:min(i+gatherBatch, len(entries))])
			}
			key := s.key(entries[i])[depth:]
			if len(key) < shared || string(key[:shared]) != string(first[:shared]) {
				shared = bytekey.CommonPrefix(first[:shared], key)
			}
			sameLength = sameLength && len(key) == len(first)
		}
		if sameLength && shared == len(first) && shared > 0 {
			markSame(entries)
			return
		}
		if depth += shared; shared < maxLookAhead {
			break
		}
	}
	for i := range entries {
		entries[i].word = sortWord(s.key(entries[i])[depth:])
	}
	s.sort(entries, depth)
}

func (s *sorter) key(e entry) []byte {
	record := s.ring[e.at:]
	return record[metadataSize : metadataSize+binary.LittleEndian.Uint32(record[4:])]
}

func markSame(entries []entry) {
	for i := 1; i < len(entries); i++ {
		entries[i].word = sameKey
	}
}

// distribute orders entries by word, except within stretches short enough for insertionSort. Each
// level spreads them over the range of words that they really have, so unused bits cost nothing.
func (s *sorter) distribute(entries []entry) {
	lowest, highest := entries[0].word, entries[0].word
	for _, e := range entries {
		lowest, highest = min(lowest, e.word), max(highest, e.word)
	}
	if lowest == highest {
		return
	}
	digitBits := min(bits.Len(uint(len(entries)))+1, maxDigitBits)
	shift := uint(max(bits.Len64(highest-lowest)-digitBits, 0)) & 63
	below := len(s.counts)
	s.counts = append(s.counts, make([]uint32, (highest-lowest)>>shift+1)...)
	next := s.counts[below:]

	spare := s.spare[:len(entries)]
	for i, e := range entries {
		next[(e.word-lowest)>>shift]++
		spare[i] = e
	}
	var start, largest uint32
	for digit, count := range next {
		next[digit], start, largest = start, start+count, max(largest, count)
	}
	for _, e := range spare {
		slot := &next[(e.word-lowest)>>shift]
		entries[*slot] = e
		*slot++
	}
	if largest > maxInsertionSort {
		start = 0
		for _, end := range next {
			if end-start > maxInsertionSort {
				s.distribute(entries[start:end])
			}
			start = end
		}
	}
	s.counts = s.counts[:below]
}

func insertionSort(entries []entry) {
	for i := 1; i < len(entries); i++ {
		e := entries[i]
		if entries[i-1].word <= e.word {
			continue
		}
		j := i
		for ; j > 0 && entries[j-1].word > e.word; j-- {
			entries[j] = entries[j-1]
		}
		entries[j] = e
	}
}
