package wire

// Work is how an attempt spent its time. It goes into the event log as it is.
type Work struct {
	// Phases are in order, and end when the attempt does.
	Phases  []Phase  `json:"phases,omitzero"`
	HotKeys []HotKey `json:"hotKeys,omitzero"` // a reducer's, largest first
	// CommandMillis is the CPU time of the processes that it ran.
	CommandMillis float64 `json:"commandMillis,omitzero"`
	// CommandBytes is the peak memory of the largest of those, if that is above the worker's own.
	CommandBytes int64 `json:"commandBytes,omitzero"`
	// Unheard is set if it ended before its worker's first report, as while a node fetches the program.
	Unheard bool `json:"unheard,omitzero"`
}

// Phase is one stretch of an attempt.
type Phase struct {
	Name   string  `json:"name"`
	Millis float64 `json:"millis"`
}

// The names of phases. Spilling counts only while the mapper waits for it.
const (
	Mapping  = "map"
	Spilling = "spill"
	Merging  = "merge"
	Copying  = "copy"
	Reducing = "reduce"
)

// HotKey is a key with many values.
type HotKey struct {
	Key     string `json:"key"` // as errors print it
	Records int64  `json:"records"`
	// Part is set if Key has only the fields that choose the reducer.
	Part bool `json:"part,omitzero"`
}
