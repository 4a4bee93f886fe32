package coordinator

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/rackfold/rackfold/internal/control/events"
	"github.com/rackfold/rackfold/internal/ids"
	"github.com/rackfold/rackfold/internal/plan"
	"github.com/rackfold/rackfold/internal/record/format"
	"github.com/rackfold/rackfold/internal/settings"
	"github.com/rackfold/rackfold/internal/storage"
	"github.com/rackfold/rackfold/internal/task"
	"github.com/rackfold/rackfold/internal/wire"
)

const (
	// maxUnpacked is the most small files that get a map each.
	maxUnpacked = 100
	// hadoopBlockSize keeps an old script that asks for 2 maps from leaving most cores idle.
	hadoopBlockSize = 128 << 20
)

// mapTask is the input of one map.
type mapTask struct {
	wire.Input
	order    int // its place in input order
	replicas []storage.Replica
}

func (m mapTask) String() string {
	if len(m.Splits) == 1 {
		return m.Splits[0].String()
	}
	return fmt.Sprintf("%s and %d more", m.Splits[0], len(m.Splits)-1)
}

func (m mapTask) event() events.Split {
	splits := make([]events.Split, len(m.Splits))
	for i, split := range m.Splits {
		splits[i] = events.Split{File: events.URI(split.Path), Start: split.Start, Length: split.Length, Order: m.order}
	}
	first := splits[0]
	if len(splits) > 1 {
		first.Then = splits[1:]
	}
	return first
}

// wholeInputs returns all that the maps read, in input order.
func (j *Job) wholeInputs() []wire.Input {
	inputs := make([]wire.Input, len(j.Inputs))
	for i := range inputs {
		inputs[i].Source = i
	}
	for _, m := range slices.SortedFunc(slices.Values(j.maps), func(a, b mapTask) int { return a.order - b.order }) {
		inputs[m.Source].Splits = append(inputs[m.Source].Splits, m.Splits...)
	}
	return inputs
}

// planTasks cuts the input into maps, and counts the other tasks. stored gives a channel's files.
func (j *Job) planTasks(stored func(channel int) []storage.Info) error {
	s := j.Settings
	wholes := slices.Clone(j.files)
	var size, weight int64
	for i, input := range j.Inputs {
		perUnit := int64(1)
		switch {
		case input.Generated:
			wholes[i], perUnit = format.SplitRows(input.Rows, 1), bytesPerRow
		case input.Channel > 0:
			files := stored(input.Channel)
			if err := j.locate(files); err != nil {
				return err
			}
			wholes[i], _ = format.Wholes(files, format.Stored) // we named them
		}
		if share := settings.Sample.Get(s); share > 0 && input.Channel == 0 {
			wholes[i] = format.Trial(wholes[i], share)
		}
		size += min(format.Length(wholes[i]), 1<<50) * perUnit
		weight += format.Weight(wholes[i])
	}
	longestFirst := true
	for i, input := range j.Inputs {
		packs, err := j.share(input, wholes[i], size, weight)
		if err != nil {
			return err
		}
		// Where maps write the parts, and Hadoop sets no example, the parts are best in input order.
		packed := slices.ContainsFunc(packs, func(pack []format.Split) bool { return len(pack) > 1 })
		if input.Generated || j.Body.Reduce == nil && (input.Channel > 0 || packed && input.Splitting == plan.PackMany) {
			longestFirst = false
		}
		for _, pack := range packs {
			j.maps = append(j.maps, mapTask{wire.Input{Source: i, Splits: pack}, len(j.maps), j.located.replicas(pack)})
		}
	}
	if longestFirst {
		slices.SortStableFunc(j.maps, func(a, b mapTask) int { return cmp.Compare(format.Length(b.Splits), format.Length(a.Splits)) })
	}
	j.size = size
	j.countTasks(size)
	j.fitRing()
	return nil
}

// share returns each map's part of one input. size and weight are those of all the job's inputs.
func (j *Job) share(input plan.Input, wholes []format.Split, size, weight int64) ([][]format.Split, error) {
	s, trial := j.Settings, settings.Sample.Get(j.Settings) > 0 && input.Channel == 0
	each := func(splits []format.Split) [][]format.Split { return slices.Collect(slices.Chunk(splits, 1)) }
	switch {
	case input.ByPart:
		return each(wholes), nil
	case input.Generated && !trial:
		return each(format.SplitRows(input.Rows, max(settings.Maps.Or(s, partsFor(size)), 1))), nil
	case input.Splitting == plan.ByLines:
		splits, err := format.CutByLines(j.site.Store, wholes, cmp.Or(input.Lines, settings.LinesPerMap.Get(s)))
		return each(splits), err
	}
	chosen := settings.LocalBlockSize.Or(s, j.blockSize(weight))
	goal, hasGoal := settings.Maps.Lookup(s)
	minSize, maxSize := settings.SplitMinSize.Get(s), settings.SplitMaxSize.Get(s)
	sizeOf := func(file format.Split) int64 {
		own := j.located[file.Path].BlockSize
		block := cmp.Or(own, chosen)
		if hasGoal && input.Splitting == plan.OldAPI {
			block = min(size/int64(max(goal, 1)), cmp.Or(own, settings.LocalBlockSize.Or(s, hadoopBlockSize)))
		} else if input.Splitting == plan.PackAll {
			block = settings.SplitMaxSize.Or(s, max(block, minBlockSize))
		}
		return format.SplitSize(minSize, maxSize, block)
	}
	if len(wholes) == 0 {
		return nil, nil
	}
	splitSize := sizeOf(wholes[0])
	splits, err := format.Cut(wholes, sizeOf)
	_, sized := settings.SplitMaxSize.Lookup(s)
	switch {
	case err != nil:
		return nil, err
	case input.Splitting == plan.PackAll && len(j.located) > 0:
		return j.located.packByHost(splits, splitSize), nil
	case input.Splitting == plan.PackAll && sized:
		return packUntil(splits, splitSize, false), nil
	case input.Splitting == plan.OldAPI && trial: // a mapper may ask for its one file's name
		return packUntil(splits, splitSize, true), nil
	case input.Splitting == plan.PackAll || input.Splitting == plan.PackMany && (input.Channel > 0 || trial || manySmallFiles(wholes, splitSize, s)):
		return format.Pack(splits, splitSize), nil
	default:
		return each(splits), nil
	}
}

// packUntil closes each map once it has size bytes, as Hadoop's CombineFileInputFormat does.
func packUntil(splits []format.Split, size int64, oneFileEach bool) (packs [][]format.Split) {
	var filled int64
	for i, split := range splits {
		if i == 0 || filled >= size || oneFileEach && split.Path != splits[i-1].Path {
			packs, filled = append(packs, nil), 0
		}
		packs[len(packs)-1], filled = append(packs[len(packs)-1], split), filled+split.Length
	}
	return packs
}

func (j *Job) countTasks(size int64) {
	j.phases[ids.Map].Tasks = len(j.maps)
	if j.Body.Reduce != nil {
		j.phases[ids.Reduce].Tasks = settings.Reduces.Or(j.Settings, partsFor(size))
	}
	if j.Body.TotalOrder && j.reduces() > 1 && len(j.maps) > 0 {
		j.phases[ids.Sample].Tasks = 1
	}
	j.Settings[settings.Maps.Name], j.Settings[settings.Reduces.Name] = strconv.Itoa(len(j.maps)), strconv.Itoa(j.reduces())
}

// fitRing lets a map whose size we did not choose, such as a block of HDFS, spill only once.
func (j *Job) fitRing() {
	if j.Body.Reduce == nil || j.Body.Combines(j.Settings) {
		return
	}
	var longest int64
	for _, m := range j.maps {
		longest = max(longest, format.Length(m.Splits))
	}
	needed := float64(longest) * collectedPerByte / settings.SpillPercent.Get(j.Settings)
	if ringMB := task.RoomyRingMB(j.Settings, int64(needed)); ringMB > 0 {
		j.Settings[settings.SortMB.Name] = strconv.Itoa(ringMB)
	}
}

func (j *Job) blockSize(weight int64) int64 {
	s, shape := j.Settings, j.phases[ids.Map].Shape
	block := evenShare(weight, int64(partsFor(weight)))
	if j.Body.Reduce != nil {
		ring, _ := task.RingBytes(s) // prepare has checked it
		slots := min(j.site.Capacity.MemoryMB/shape.MemoryMB, j.site.Capacity.Vcores/shape.Vcores)
		block = chooseBlockSize(weight, slots, int64(float64(ring)*settings.SpillPercent.Get(s)), j.Body.Combines(s))
	}
	return block
}

// manySmallFiles is false for a user who has set a size, and so expects Hadoop's splits.
func manySmallFiles(files []format.Split, splitSize int64, s settings.Settings) bool {
	if pack, set := settings.PackInput.Lookup(s); set {
		return pack
	}
	for _, key := range []settings.Key[int64]{settings.SplitMinSize, settings.SplitMaxSize, settings.LocalBlockSize} {
		if _, set := key.Lookup(s); set {
			return false
		}
	}
	small := 0
	for _, file := range files {
		if file.Length < splitSize {
			small++
		}
	}
	return small > maxUnpacked
}
