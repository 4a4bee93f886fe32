package coordinator

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/rackfold/rackfold/internal/control/events"
	"github.com/rackfold/rackfold/internal/ids"
	"github.com/rackfold/rackfold/internal/record/format"
	"github.com/rackfold/rackfold/internal/settings"
	"github.com/rackfold/rackfold/internal/storage"
	"github.com/rackfold/rackfold/internal/task"
	"github.com/rackfold/rackfold/internal/wire"
)

// maxUnpacked is the most small files that get a map each.
const maxUnpacked = 100

// mapTask is the input of one map.
type mapTask struct {
	wire.Input
	order int // its place in input order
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
			wholes[i], _ = format.Wholes(stored(input.Channel), format.Stored) // we named them
		}
		if share := settings.Sample.Get(s); share > 0 && input.Channel == 0 {
			wholes[i] = format.Trial(wholes[i], share)
		}
		size += min(format.Length(wholes[i]), 1<<50) * perUnit
		weight += format.Weight(wholes[i])
	}
	splitSize := j.splitSize(weight)
	longestFirst := true
	for i, input := range j.Inputs {
		var splits []format.Split
		var err error
		switch {
		case input.ByPart:
			splits = wholes[i]
		case input.Generated && len(wholes[i]) == 1 && wholes[i][0].Length == input.Rows:
			splits = format.SplitRows(input.Rows, max(settings.Maps.Or(s, partsFor(size)), 1))
		default:
			if splits, err = format.Cut(wholes[i], splitSize); err != nil {
				return err
			}
		}
		packs := slices.Collect(slices.Chunk(splits, 1))
		if !input.ByPart && (input.Channel > 0 || settings.Sample.Get(s) > 0 || manySmallFiles(wholes[i], splitSize, s)) {
			packs = format.Pack(splits, splitSize)
		}
		// Where maps write the parts, and Hadoop sets no example, the parts are best in input order.
		if input.Generated || j.Body.Reduce == nil && (input.Channel > 0 || len(packs) < len(splits)) {
			longestFirst = false
		}
		for _, pack := range packs {
			j.maps = append(j.maps, mapTask{wire.Input{Source: i, Splits: pack}, len(j.maps)})
		}
	}
	if longestFirst {
		slices.SortStableFunc(j.maps, func(a, b mapTask) int { return cmp.Compare(format.Length(b.Splits), format.Length(a.Splits)) })
	}
	j.countTasks(size)
	return nil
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

func (j *Job) splitSize(weight int64) int64 {
	s, shape := j.Settings, j.phases[ids.Map].Shape
	block := evenShare(weight, int64(partsFor(weight)))
	if j.Body.Reduce != nil {
		ring, _ := task.RingBytes(s) // prepare has checked it
		slots := min(j.site.Capacity.MemoryMB/shape.MemoryMB, j.site.Capacity.Vcores/shape.Vcores)
		block = chooseBlockSize(weight, slots, int64(float64(ring)*settings.SpillPercent.Get(s)), j.Body.Combines(s))
	}
	return format.SplitSize(settings.SplitMinSize.Get(s), settings.SplitMaxSize.Get(s), settings.LocalBlockSize.Or(s, block))
}

// manySmallFiles is false for a user who has set a size, and so expects Hadoop's splits.
func manySmallFiles(files []format.Split, splitSize int64, s settings.Settings) bool {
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
