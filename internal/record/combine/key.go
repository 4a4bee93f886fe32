package combine

import (
	"encoding/binary"
	"math/bits"
	"unsafe"

	"github.com/zeebo/xxh3"
)

const (
	maxShortKey = 15
	// Longer keys go straight to the sort.
	maxLongKey = 512

	longMark = 0x80 << 56
	// The smallest page of any supported system.
	pageSize = 4096

	// Fixed, so that runs repeat; unrelated to the partitioner's, so that one partition's keys spread.
	seedHead = 0x9e3779b97f4a7c15
	seedTail = 0xc2b2ae3d27d4eb4f
	seedMix  = 0xd6e8feb86659fd93
)

// packedKey is a key in two words, of which tail is never zero.
//
// A short key is its own bytes, with its length plus one in the top byte of tail. A long one is its
// hash in head, and in tail longMark, its length, and where its bytes are.
type packedKey struct{ head, tail uint64 }

// shortMasks keeps a short key's bytes, by length.
var shortMasks = func() (masks [maxShortKey + 1]packedKey) {
	for n := range masks {
		masks[n] = packedKey{1<<(8*n) - 1, 1<<(8*max(n-8, 0)) - 1}
	}
	return masks
}()

// readableAsShort reports whether key is short, and 16 bytes from its start lie in its own page.
func readableAsShort(key string) bool {
	return uint(len(key)-1) < maxShortKey && uintptr(unsafe.Pointer(unsafe.StringData(key)))%pageSize <= pageSize-16
}

// packShort loads 16 bytes and masks those past the key: words' lengths vary too much to branch on.
// The 16 bytes must be readable.
//
//go:nocheckptr
//go:norace
func packShort(key string) packedKey {
	loaded := (*[16]byte)(unsafe.Pointer(unsafe.StringData(key)))
	mask := &shortMasks[len(key)&maxShortKey]
	return packedKey{
		binary.LittleEndian.Uint64(loaded[:]) & mask.head,
		binary.LittleEndian.Uint64(loaded[8:])&mask.tail | uint64(len(key)+1)<<56,
	}
}

func packLong(key []byte, at int) packedKey {
	return packedKey{xxh3.HashSeed(key, seedHead), longMark | uint64(len(key))<<40 | uint64(at)}
}

func (k packedKey) isLong() bool { return k.tail&longMark != 0 }

const placeMask = 1<<40 - 1

func (k packedKey) movedTo(at int) packedKey {
	return packedKey{k.head, k.tail&^placeMask | uint64(at)}
}

func (k packedKey) long(keys []byte) []byte {
	return keys[k.tail&placeMask:][:uint16(k.tail>>40)]
}

// short unpacks the key into buf, which has 16 bytes.
func (k packedKey) short(buf []byte) []byte {
	binary.LittleEndian.PutUint64(buf, k.head)
	binary.LittleEndian.PutUint64(buf[8:], k.tail)
	return buf[:k.tail>>56-1]
}

// hash is strongest in its top bits.
func (k packedKey) hash() uint64 {
	tail := k.tail &^ uint64(int64(k.tail)>>63) // a long key's tail is no part of its identity
	hi, lo := bits.Mul64(k.head^seedHead, tail^seedTail)
	return (hi ^ lo) * seedMix
}
