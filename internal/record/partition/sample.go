package partition

import (
	"bytes"
	"math/rand/v2"
	"slices"
)

const (
	maxSampleKeys = 100_000
	// A prefix of a key is as good a cut, unless many keys share it.
	maxSampleKeyBytes = 1024
)

// Sample keeps a uniform sample of keys. The same keys in the same order give the same cuts.
type Sample struct {
	keys     [][]byte
	capacity int
	seen     int64
	random   *rand.Rand
}

// NewSample makes an empty sample that takes at most maxBytes.
func NewSample(maxBytes int64) *Sample {
	capacity := int(min(maxBytes/maxSampleKeyBytes, maxSampleKeys))
	return &Sample{capacity: capacity, random: rand.New(rand.NewPCG(1, 2))}
}

// Add offers a key.
func (s *Sample) Add(key []byte) {
	key = key[:min(len(key), maxSampleKeyBytes)]
	s.seen++
	if len(s.keys) < s.capacity {
		s.keys = append(s.keys, bytes.Clone(key))
	} else if i := s.random.Int64N(s.seen); i < int64(s.capacity) {
		s.keys[i] = append(s.keys[i][:0], key...)
	}
}

// Seen returns how many keys were offered.
func (s *Sample) Seen() int64 { return s.seen }

// Cuts returns the cuts for Ranges that share the sample most evenly among the partitions.
func (s *Sample) Cuts(partitions int) [][]byte {
	if len(s.keys) == 0 {
		return nil
	}
	slices.SortFunc(s.keys, bytes.Compare)
	cuts := make([][]byte, partitions-1)
	for i := range cuts {
		cuts[i] = s.keys[(i+1)*len(s.keys)/partitions]
	}
	return cuts
}
