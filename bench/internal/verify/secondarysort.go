package verify

import (
	"slices"
	"strconv"
)

// SecondarySort turns lines that start URL<TAB>time into URL<TAB>rank<TAB>time,
// where each URL's lines are ranked by time, from 1.
var SecondarySort = recomputed(func(d *digest, inputs []string) error {
	timesOf := map[string][]int64{}
	err := scanKeyed(inputs[0], func(url, rest []byte) error {
		time, err := strconv.ParseInt(string(textFormat.key(rest)), 10, 64)
		timesOf[string(url)] = append(timesOf[string(url)], time)
		return err
	})
	if err != nil {
		return err
	}
	for url, times := range timesOf {
		slices.Sort(times)
		for i, time := range times {
			d.addLine("%s\t%d\t%d", url, i+1, time)
		}
	}
	return nil
})
