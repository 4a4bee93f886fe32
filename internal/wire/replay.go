package wire

// What a job leaves in its history once a map has failed.
const (
	ReplayFile  = "replay"
	ShippedFile = "shipped.tar"
)

// Replay is what it takes to run a job's maps again, after the run has ended.
type Replay struct {
	Program Program
	// Assignment has the inputs of all maps, by number, and Whole those of a sample.
	Assignment Assignment
	Whole      []Input
	LimitMB    int

	// Binary is where the program was, and Package its main package.
	Binary, Package string
	Args            []string
	// Dir and Env are the client's, less what looks like a secret. A job on YARN has neither.
	Dir string
	Env map[string]string
}
