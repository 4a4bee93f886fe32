package verify

import (
	"bytes"
	"fmt"
	"strconv"
)

var (
	// Shuffle spreads lines over parts, each ordered by the bytes before the first tab.
	Shuffle = tallied(textFormat, orderInEachPart, tallyRecord, tallyRecord)
	// NumericShuffle also keeps each key in one part, where the numbers in its lines' second field fall.
	NumericShuffle = func() Rules {
		rules := Shuffle
		rules.newOutputCheck = fallingInGroups
		return rules
	}()
)

func fallingInGroups() func(line []byte, startsPart bool) error {
	seen := map[string]bool{}
	var group string
	var previous int64
	return func(line []byte, startsPart bool) error {
		key, rest, _ := bytes.Cut(line, []byte{'\t'})
		number, err := strconv.ParseInt(string(textFormat.key(rest)), 10, 64)
		switch {
		case err != nil:
			return fmt.Errorf("want key<TAB>number, got %q", line)
		case startsPart || string(key) != group:
			if group = string(key); seen[group] {
				return fmt.Errorf("key %q is in more than one part", key)
			}
			seen[group] = true
		case number > previous:
			return fmt.Errorf("under key %q the number rises from %d to %d", key, previous, number)
		}
		previous = number
		return nil
	}
}
