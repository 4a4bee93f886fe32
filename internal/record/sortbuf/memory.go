package sortbuf

import (
	"errors"
	"unsafe"

	"github.com/rackfold/rackfold/internal/offheap"
)

// Memory is the ring and the arrays that sort it. A worker keeps it from one map attempt to the next.
type Memory struct {
	ring           []byte
	entries, spare []entry
}

// IndexBytesPerRecord is what sorting one record takes outside the ring, at most.
const IndexBytesPerRecord = 2 * int(unsafe.Sizeof(entry{}))

// Reserve makes m a ring of ringBytes, under 2 GiB, that sorts up to maxRecords at a time.
func (m *Memory) Reserve(ringBytes, maxRecords int) error {
	if len(m.ring) == ringBytes && len(m.entries) == maxRecords {
		return nil
	}
	m.Release()
	var ringErr, entriesErr, spareErr error
	m.ring, ringErr = offheap.Make[byte](ringBytes)
	m.entries, entriesErr = offheap.Make[entry](maxRecords)
	m.spare, spareErr = offheap.Make[entry](maxRecords)
	err := errors.Join(ringErr, entriesErr, spareErr)
	if err != nil {
		m.Release()
	}
	return err
}

// Release returns the memory to the system. No Collector may be using it.
func (m *Memory) Release() {
	offheap.Free(m.ring)
	offheap.Free(m.entries)
	offheap.Free(m.spare)
	*m = Memory{}
}
