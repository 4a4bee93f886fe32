package task

import (
	"runtime/metrics"
	"syscall"
	"time"

	"github.com/rackfold/rackfold/internal/counters"
)

// meter measures what one attempt takes of the machine.
type meter struct {
	cpu, gc time.Duration
	heap    int64
	memory  processMemory
}

func readMeter() meter {
	m := meter{memory: readProcessMemory()}
	for _, who := range []int{syscall.RUSAGE_SELF, syscall.RUSAGE_CHILDREN} {
		var usage syscall.Rusage
		if syscall.Getrusage(who, &usage) == nil {
			m.cpu += time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
		}
	}
	samples := []metrics.Sample{
		{Name: "/cpu/classes/gc/total:cpu-seconds"},
		{Name: "/memory/classes/total:bytes"},
		{Name: "/memory/classes/heap/released:bytes"},
	}
	metrics.Read(samples)
	m.gc = time.Duration(samples[0].Value.Float64() * float64(time.Second))
	m.heap = int64(samples[1].Value.Uint64() - samples[2].Value.Uint64())
	return m
}

func (start meter) stop(a *Attempt) {
	end, kind := readMeter(), a.Attempt.Task.Kind
	memory := end.memory
	// The system's peaks are those of the worker's whole life, and may be an earlier attempt's.
	if memory.peakPhysical == start.memory.peakPhysical {
		memory.peakPhysical = max(start.memory.physical, memory.physical)
	}
	if memory.peakVirtual == start.memory.peakVirtual {
		memory.peakVirtual = max(start.memory.virtual, memory.virtual)
	}
	a.Count(counters.CPUMillis, (end.cpu - start.cpu).Milliseconds())
	a.Count(counters.GCMillis, (end.gc - start.gc).Milliseconds())
	a.Count(counters.CommittedHeap, end.heap)
	a.Count(counters.PhysicalMemory, memory.physical)
	a.Count(counters.VirtualMemory, memory.virtual)
	a.Count(counters.PeakPhysicalMemory.Of(kind), memory.peakPhysical)
	a.Count(counters.PeakVirtualMemory.Of(kind), memory.peakVirtual)
}

type processMemory struct{ physical, virtual, peakPhysical, peakVirtual int64 }
