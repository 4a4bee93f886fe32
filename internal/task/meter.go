package task

import (
	"runtime/metrics"
	"syscall"
	"time"

	"github.com/rackfold/rackfold/internal/counters"
)

// meter measures what one attempt takes of the machine.
type meter struct {
	cpu, gc      time.Duration
	heap         int64
	memory       processMemory
	commandCPU   time.Duration
	commandBytes int64
}

func readMeter() meter {
	m := meter{memory: readProcessMemory()}
	m.cpu, _ = readUsage(syscall.RUSAGE_SELF)
	m.commandCPU, m.commandBytes = readUsage(syscall.RUSAGE_CHILDREN)
	m.cpu += m.commandCPU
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

func readUsage(who int) (cpu time.Duration, peakBytes int64) {
	var usage syscall.Rusage
	_ = syscall.Getrusage(who, &usage) // zero, if it fails
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano()), usage.Maxrss * maxrssUnit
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
	a.work.CommandMillis = millis(end.commandCPU - start.commandCPU)
	// A child's peak starts from its parent's, so only a higher one is its own.
	if end.commandBytes > max(start.commandBytes, end.memory.peakPhysical) {
		a.work.CommandBytes = end.commandBytes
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
