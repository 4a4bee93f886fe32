package coordinator

import (
	"cmp"
	"slices"

	"github.com/rackfold/rackfold/internal/control/topology"
	"github.com/rackfold/rackfold/internal/ids"
	"github.com/rackfold/rackfold/internal/record/format"
	"github.com/rackfold/rackfold/internal/storage"
)

// maxSmallMaps is Hadoop's limit for a job that runs inside its ApplicationMaster.
const maxSmallMaps = 9

// located is the files that are spread over hosts, by path.
type located map[string]storage.Info

func (l located) add(files []storage.Info) {
	for _, file := range files {
		if file.BlockSize > 0 {
			l[file.Path] = file
		}
	}
}

// locate finds the blocks of files that tasks have stored.
func (j *Job) locate(files []storage.Info) error {
	for _, file := range files {
		if !storage.IsLocal(file.Path) {
			info, err := j.site.Store.Stat(file.Path)
			if err != nil {
				return err
			}
			j.located[file.Path] = info
		}
	}
	return nil
}

// replicas returns the hosts that hold the most of some splits.
func (l located) replicas(splits []format.Split) (best []storage.Replica) {
	held, most := map[storage.Replica]int64{}, int64(0)
	for _, split := range splits {
		blocks := l[split.Path].Blocks
		first, exact := slices.BinarySearchFunc(blocks, split.Start, func(b storage.Block, offset int64) int { return cmp.Compare(b.Offset, offset) })
		if !exact {
			first = max(first-1, 0)
		}
		for i := first; i < len(blocks) && blocks[i].Offset < split.End(); i++ {
			end := split.End()
			if i+1 < len(blocks) {
				end = min(end, blocks[i+1].Offset)
			}
			for _, replica := range blocks[i].Replicas {
				held[replica] += end - max(split.Start, blocks[i].Offset)
				most = max(most, held[replica])
			}
		}
	}
	for replica, bytes := range held {
		if bytes == most {
			best = append(best, replica)
		}
	}
	slices.SortFunc(best, func(a, b storage.Replica) int { return cmp.Compare(a.Host, b.Host) })
	return best
}

// packByHost fills maps from one host where it can, and then from one rack.
func (l located) packByHost(splits []format.Split, size int64) (packs [][]format.Split) {
	var hosts topology.Topology
	numbers, pieces := map[storage.Replica]int{}, make([]topology.Piece, len(splits))
	for i, split := range splits {
		pieces[i].Bytes = split.Length
		for _, replica := range l.replicas(splits[i : i+1]) {
			if _, seen := numbers[replica]; !seen {
				numbers[replica], hosts.Hosts = len(hosts.Hosts), append(hosts.Hosts, topology.Host{Rack: replica.Rack})
			}
			pieces[i].Hosts = append(pieces[i].Hosts, numbers[replica])
		}
	}
	for _, pack := range hosts.Pack(pieces, size) {
		var chosen []format.Split
		for _, i := range pack.Pieces {
			chosen = append(chosen, splits[i])
		}
		packs = append(packs, chosen)
	}
	return packs
}

// IsSmall reports whether a job has at most one block of input, which nobody has asked to have cut up.
func (j *Job) IsSmall() bool {
	block := int64(hadoopBlockSize)
	for _, file := range j.located {
		block = min(block, file.BlockSize)
	}
	return j.phases[ids.Map].Shape.Vcores == 1 && j.phases[ids.Reduce].Shape.Vcores == 1 && j.size <= block && len(j.maps) <= min(max(len(j.located), 1), maxSmallMaps) && j.reduces() <= maxSmallMaps
}

// Largest returns the most memory that one of its workers takes.
func (j *Job) Largest() (memoryMB int) {
	for _, phase := range j.phases {
		memoryMB = max(memoryMB, phase.Shape.MemoryMB)
	}
	return memoryMB
}

// OutputDir is empty if the job writes no folder.
func (j *Job) OutputDir() string {
	if j.output == nil {
		return ""
	}
	return j.output.Dir
}
