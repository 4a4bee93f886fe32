package format

import (
	"bufio"
	"io"
)

const (
	// A trial's windows are many, so that it is fair, and long, so that a disk seeks little.
	minTrialWindows, maxTrialWindows = 100, 10_000
	trialWindow                      = 256 << 10
)

// Trial returns about the given share of the input, spread evenly over it.
func Trial(splits []Split, share float64) []Split {
	wanted := max(int64(float64(Length(splits))*share), 1)
	count := min(max(wanted/trialWindow, minTrialWindows), maxTrialWindows, wanted)
	return Windows(splits, int(count), (wanted+count/2)/count)
}

// Windows returns count stretches of the given length, spread evenly over splits, which are in input
// order. They do not depend on where the splits fall. An input no larger than all of them is covered whole.
func Windows(splits []Split, count int, length int64) []Split {
	total := Length(splits)
	if total/int64(count) <= length {
		return joinTouching(splits)
	}
	var windows []Split
	ranges := SplitRows(total, count) // each has a window at its start
	var passed int64
	for _, whole := range joinTouching(splits) {
		for _, r := range ranges {
			from, to := max(r.Start-passed, 0), min(r.Start+length-passed, whole.Length)
			if r.Start >= passed+whole.Length {
				break
			}
			if r.Start+length <= passed+whole.Length {
				ranges = ranges[1:]
			}
			window := whole
			window.Start, window.Length = whole.Start+from, to-from
			switch last := len(windows) - 1; {
			case !whole.Sequential:
			case last >= 0 && windows[last].Path == whole.Path:
				windows[last].Length = min(windows[last].Length+window.Length, whole.Length)
				continue
			default:
				window.Start = 0
			}
			windows = append(windows, window)
		}
		passed += whole.Length
	}
	return windows
}

// Part is Stream for a window, whose reader must stop itself. end tells the offset at which.
func (in *Input) Part() (file io.Reader, end func() int64) {
	s := in.Stream.(*stream)
	if s.rescale == nil {
		return s, func() int64 { return s.limit }
	}
	// The decoder reads ahead, so its first bytes say little of how well the file is compressed.
	ahead := bufio.NewReaderSize(s, readSize)
	_, _ = ahead.Peek(readSize) // a failure sticks
	return ahead, func() int64 { return s.rescale(s.base) }
}

func joinTouching(splits []Split) (joined []Split) {
	for _, split := range splits {
		if last := len(joined) - 1; last >= 0 && split.Start > 0 && joined[last].Path == split.Path && joined[last].End() == split.Start {
			joined[last].Length += split.Length
		} else {
			joined = append(joined, split)
		}
	}
	return joined
}
