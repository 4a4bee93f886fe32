package local

import (
	"fmt"
	"runtime"

	"github.com/KimMachineGun/automemlimit/memlimit"

	"github.com/rackfold/rackfold/internal/control/sched"
	"github.com/rackfold/rackfold/internal/settings"
)

// Machine returns what this process may use, within the limits of its cgroup and its CPU affinity.
func Machine() (sched.Resources, error) {
	memory, err := memlimit.FromSystem()
	if err != nil {
		return sched.Resources{}, fmt.Errorf("find the machine's memory: %w", err)
	}
	if limit, err := memlimit.FromCgroup(); err == nil { // an error means that there is none
		memory = min(memory, limit)
	}
	// An eighth is left for the coordinator, the page cache and everything else.
	return sched.Resources{MemoryMB: int(memory >> 20 * 7 / 8), Vcores: min(runtime.GOMAXPROCS(0), runtime.NumCPU())}, nil
}

// Capacity returns the part of machine that the settings allow the workers.
func Capacity(machine sched.Resources, s settings.Settings) sched.Resources {
	return sched.Resources{
		MemoryMB: min(machine.MemoryMB, settings.NodeMemoryMB.Or(s, machine.MemoryMB)),
		Vcores:   min(machine.Vcores, settings.NodeVcores.Or(s, machine.Vcores)),
	}
}
