package codec

import "unsafe"

const (
	// arenaBlock is what one kept string can pin.
	arenaBlock = 32 << 10
	maxCut     = arenaBlock / 8
)

// Arena makes copies that are the caller's to keep, with one allocation for many. It never reuses memory.
type Arena struct {
	block []byte
	used  int
}

// Bytes copies b.
func (a *Arena) Bytes(b []byte) []byte {
	if len(b) >= len(a.block)-a.used {
		if len(b) > maxCut {
			return append([]byte(nil), b...)
		}
		a.block, a.used = make([]byte, arenaBlock), 0
	}
	end := a.used + len(b)
	cut := a.block[a.used:end:end]
	a.used = end
	copy(cut, b)
	return cut
}

// String copies b.
func (a *Arena) String(b []byte) string {
	cut := a.Bytes(b)
	return unsafe.String(unsafe.SliceData(cut), len(cut))
}
