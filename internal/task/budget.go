package task

import (
	"fmt"
	"syscall"

	"github.com/rackfold/rackfold/internal/ids"
	"github.com/rackfold/rackfold/internal/record/merge"
	"github.com/rackfold/rackfold/internal/record/run"
	"github.com/rackfold/rackfold/internal/record/sortbuf"
	"github.com/rackfold/rackfold/internal/settings"
)

const (
	mib = 1 << 20
	// runtimeBytes is what a worker takes outside its heap and buffers: its code, mostly.
	runtimeBytes = 24 * mib
	// The ring, its index and the combining table share this much of a map's memory, in percent.
	// The ring alone may take maxRingPercent.
	mapBuffersPercent = 70
	maxRingPercent    = 60
	// A record is in memory up to four times at once: twice in a merge, as a string, and as output.
	recordsPerMemory = 6
	maxRecordBytes   = 1 << 30
	maxChosenFanIn   = 4096
)

// Keys are the settings that maps and reducers each have.
type Keys struct {
	MemoryMB, Vcores settings.Key[int]
	javaOptions      settings.Key[settings.JavaOptions]
}

// KeysOf returns the settings of a kind of task. A sample has the map's.
func KeysOf(kind ids.Kind) Keys {
	if kind == ids.Reduce {
		return Keys{settings.ReduceMemoryMB, settings.ReduceVcores, settings.ReduceJavaOptions}
	}
	return Keys{settings.MapMemoryMB, settings.MapVcores, settings.MapJavaOptions}
}

// JavaOptions returns the kind's own options, or else those for both kinds.
func (k Keys) JavaOptions(s settings.Settings) settings.JavaOptions {
	return k.javaOptions.Or(s, settings.ChildJavaOptions.Get(s))
}

// WantedMemoryMB is the least memory in which a task can follow the other settings with room to spare.
func WantedMemoryMB(kind ids.Kind, s settings.Settings) int {
	wanted := int((KeysOf(kind).JavaOptions(s).MaxHeap*5/4 + mib - 1) / mib) // Hadoop's heap is 80% of a container
	if kind != ids.Reduce {
		wanted = max(wanted, 4*settings.SortMB.Or(s, 0))
	}
	return wanted
}

// RingBytes returns the size of a map's ring, or why it does not fit.
func RingBytes(s settings.Settings) (int64, error) {
	memoryMB := settings.MapMemoryMB.Get(s)
	ringMB := settings.SortMB.Or(s, min(settings.SortMB.Get(s), memoryMB/recordsPerMemory))
	if ringMB*100 > memoryMB*maxRingPercent {
		return 0, fmt.Errorf("%s is %d, which is over %d%% of a map's %d MiB; lower it, or raise %s",
			settings.SortMB.Name, ringMB, maxRingPercent, memoryMB, settings.MapMemoryMB.Name)
	}
	return int64(ringMB) * mib, nil
}

// RoomyRingMB returns a ring larger than the usual one that holds so many bytes, or 0 if none is needed or fits.
func RoomyRingMB(s settings.Settings, bytes int64) int {
	ringMB := int((bytes + mib - 1) / mib)
	if _, set := settings.SortMB.Lookup(s); set || ringMB <= settings.SortMB.Get(s) || ringMB > settings.MapMemoryMB.Get(s)/5 {
		return 0
	}
	return ringMB
}

// budget divides an attempt's memory.
type budget struct {
	memory    int64
	maxRecord int
	// ring, index and table lie outside the heap.
	ring, index, table int64
}

// newBudget gives a ring only to an attempt that sorts.
func newBudget(kind ids.Kind, s settings.Settings, sorts, combines bool) (b budget, err error) {
	b.memory = int64(KeysOf(kind).MemoryMB.Get(s)) * mib
	b.maxRecord = maxRecordIn(b.memory)
	if !sorts {
		return b, nil
	}
	b.maxRecord = min(b.maxRecord, maxRecordIn(int64(settings.ReduceMemoryMB.Get(s))*mib))
	if b.ring, err = RingBytes(s); err != nil {
		return b, err
	}
	spare := b.memory*mapBuffersPercent/100 - b.ring
	b.index = min(b.ring, spare*2/5)
	if combines {
		b.table = min(b.ring*3/2, spare*3/5)
	}
	return b, nil
}

func maxRecordIn(memory int64) int {
	return int(min((memory-runtimeBytes)/recordsPerMemory, maxRecordBytes))
}

func (b budget) maxSortRecords() int { return int(b.index) / sortbuf.IndexBytesPerRecord }

// heapLimit leaves a margin, since Go's limit is soft.
func (b budget) heapLimit(maxHeap int64) int64 {
	if maxHeap > 0 {
		return min(maxHeap, b.memory)
	}
	return max(b.memory*85/100-runtimeBytes-b.ring-b.index-b.table, b.memory/8)
}

func (b budget) mergeLimits(s settings.Settings) merge.Limits {
	var files syscall.Rlimit
	_ = syscall.Getrlimit(syscall.RLIMIT_NOFILE, &files) // zero, if it fails, gives the least fan-in
	fanIn := max(int(min(files.Cur/2, maxChosenFanIn+16))-16, 2)
	return merge.Limits{FanIn: min(settings.SortFactor.Or(s, fanIn), fanIn), Memory: b.memory / 4}
}

func mapOutputCompression(s settings.Settings) run.Compression {
	switch codec := settings.MapOutputCodec.Get(s); {
	case !settings.CompressMapOutput.Get(s):
		return run.Uncompressed
	case codec == "snappy" || codec == "lz4":
		return run.S2
	default:
		return run.Zstd
	}
}
