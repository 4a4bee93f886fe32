package settings

import (
	"strconv"
	"strings"
)

// JavaOptions is what a JVM's options mean for a worker. The others are accepted and do nothing.
type JavaOptions struct {
	MaxHeap int64  // -Xmx, in bytes; 0 if absent
	TraceGC bool   // -verbose:gc or -Xloggc:
	GCLog   string // -Xloggc:, where @taskid@ stands for the attempt
}

var javaOptions = valueType[JavaOptions]{"JVM options, with sizes such as -Xmx800m", func(text string) (JavaOptions, error) {
	var options JavaOptions
	for option := range strings.FieldsSeq(text) {
		if size, ok := strings.CutPrefix(strings.ToLower(option), "-xmx"); ok {
			digits := strings.TrimRight(size, "kmgt")
			unit, known := map[string]int64{"": 1, "k": 1 << 10, "m": 1 << 20, "g": 1 << 30, "t": 1 << 40}[size[len(digits):]]
			n, err := strconv.ParseInt(digits, 10, 64)
			if !known || err != nil || n <= 0 || n > 1<<50/unit || n*unit < 1<<20 {
				return JavaOptions{}, errRefused
			}
			options.MaxHeap = n * unit
		} else if path, ok := strings.CutPrefix(option, "-Xloggc:"); ok {
			options.TraceGC, options.GCLog = true, path
		} else if option == "-verbose:gc" {
			options.TraceGC = true
		}
	}
	return options, nil
}}
