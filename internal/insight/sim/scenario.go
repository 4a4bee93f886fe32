package sim

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/lexer"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/rackfold/rackfold/internal/settings"
	"github.com/rackfold/rackfold/internal/yamlcheck"
)

// Scenario is a cluster, and what happens on it. docs/locality.md describes the fields.
type Scenario struct {
	About        string          `yaml:"about"`
	Racks        int             `yaml:"racks"`
	NodesPerRack int             `yaml:"nodesPerRack"`
	Slots        int             `yaml:"slots"`
	NICGbps      float64         `yaml:"nicGbps"`
	UplinkGbps   float64         `yaml:"uplinkGbps"`
	DiskMBps     float64         `yaml:"diskMBps"`
	DiskSpread   float64         `yaml:"diskSpread"`
	BlockMB      float64         `yaml:"blockMB"`
	Topology     bool            `yaml:"topology"`
	Nodes        map[string]Node `yaml:"nodes"`
	Tenants      Tenants         `yaml:"tenants"`
	Jobs         []Job           `yaml:"jobs"`
	Faults       []Fault         `yaml:"faults"`

	Settings settings.Settings `yaml:"settings"`
}

// Node is how one differs from the rest.
type Node struct {
	Slots    *int     `yaml:"slots"`
	DiskMBps float64  `yaml:"diskMBps"`
	Slowdown float64  `yaml:"slowdown"`
	Data     *float64 `yaml:"data"`
}

// Tenants is the load of others.
type Tenants struct {
	Busy        float64 `yaml:"busy"`
	TaskSeconds float64 `yaml:"taskSeconds"`
	TrafficMBps float64 `yaml:"trafficMBps"`
}

// Job is one, or a series of them.
type Job struct {
	Name         string  `yaml:"name"`
	Count        int     `yaml:"count"`
	EverySeconds float64 `yaml:"everySeconds"`
	InputGB      float64 `yaml:"inputGB"`
	FileMB       float64 `yaml:"fileMB"`
	Writer       string  `yaml:"writer"`
	MapMBps      float64 `yaml:"mapMBps"`
	Shuffle      float64 `yaml:"shuffle"`
	Reducers     int     `yaml:"reducers"`
	ReduceMBps   float64 `yaml:"reduceMBps"`
	Skew         float64 `yaml:"skew"`
	Varies       bool    `yaml:"varies"`
	// MapBytes stands in for InputGB, and ReduceBytes for Skew.
	MapBytes    []int64 `yaml:"mapBytes"`
	ReduceBytes []int64 `yaml:"reduceBytes"`
}

// UnmarshalYAML fills in the defaults.
func (j *Job) UnmarshalYAML(decode func(any) error) error {
	type plain Job
	*j = Job{Name: "job", Count: 1, MapMBps: 100, Shuffle: 1, Reducers: 1, ReduceMBps: 100, Skew: 1}
	return decode((*plain)(j))
}

// Fault strikes a node.
type Fault struct {
	Kind       string  `yaml:"kind"`
	Node       string  `yaml:"node"`
	AtSeconds  float64 `yaml:"atSeconds"`
	ForSeconds float64 `yaml:"forSeconds"`
}

// The limits keep a run within a few GiB.
const (
	maxNodes    = 20_000
	maxPieces   = 2_000_000
	maxSegments = 50_000_000
	maxSeconds  = 1e7
	maxPerRack  = 250
	maxSlots    = 256
	maxShuffle  = 100

	slowest, fastest = 0.001, 1e6
)

//go:embed scenarios/*.yaml
var builtIn embed.FS

// Names lists the built-in scenarios.
func Names() (names []string) {
	entries, _ := builtIn.ReadDir("scenarios") // it is compiled in
	for _, entry := range entries {
		names = append(names, strings.TrimSuffix(entry.Name(), ".yaml"))
	}
	return names
}

// Text returns a built-in scenario, or else a file's.
func Text(name string) ([]byte, error) {
	if slices.Contains(Names(), name) {
		return builtIn.ReadFile("scenarios/" + name + ".yaml")
	}
	text, err := os.ReadFile(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s is neither a file nor one of %s", name, strings.Join(Names(), ", "))
	}
	return text, err
}

// Parse reads and checks a scenario.
func Parse(text []byte) (Scenario, error) {
	s := Scenario{Racks: 1, NodesPerRack: 1, Slots: 4, NICGbps: 10, UplinkGbps: 10, DiskMBps: 600, BlockMB: 128, Topology: true, Tenants: Tenants{TaskSeconds: 20}}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	if deep := yamlcheck.TooDeep(lexer.Tokenize(string(text))); deep != nil {
		err = fmt.Errorf("line %d: %w", deep.Position.Line, yamlcheck.ErrTooDeep)
	}
	if err == nil {
		err = yaml.UnmarshalWithOptions(text, &s, yaml.Strict())
	}
	if err != nil {
		return s, err
	}
	written := s.Settings
	s.Settings = settings.Settings{}
	for _, key := range slices.Sorted(maps.Keys(written)) {
		if err := s.Settings.Set(key, written[key]); err != nil {
			return s, err
		}
	}
	return s, s.check()
}

func (s *Scenario) nodes() int { return s.Racks * s.NodesPerRack }

func nodeName(i int) string { return fmt.Sprintf("node%02d", i+1) }

// nodeIndex returns -1 for a name that no node has.
func (s *Scenario) nodeIndex(name string) int {
	var number int
	if _, err := fmt.Sscanf(name, "node%d", &number); err != nil || nodeName(number-1) != name || number > s.nodes() {
		return -1
	}
	return number - 1
}

func (s *Scenario) pieceBytes(j Job) int64 {
	return int64(min(cmp.Or(j.FileMB, s.BlockMB), s.BlockMB) * (1 << 20))
}

func (s *Scenario) check() (err error) {
	within := func(what string, value, lowest, highest float64) {
		if inside := value >= lowest && value <= highest; !inside && err == nil {
			err = fmt.Errorf("%s is %.10g, but must be from %.10g to %.10g", what, value, lowest, highest)
		}
	}
	named := func(what, node string) {
		if s.nodeIndex(node) < 0 && err == nil {
			err = fmt.Errorf("%s names %q, but the nodes are %s to %s", what, node, nodeName(0), nodeName(s.nodes()-1))
		}
	}
	within("racks", float64(s.Racks), 1, 250)
	within("nodesPerRack", float64(s.NodesPerRack), 1, maxPerRack)
	within("the number of nodes", float64(s.nodes()), 1, maxNodes)
	within("slots", float64(s.Slots), 1, maxSlots)
	within("nicGbps", s.NICGbps, slowest, fastest)
	within("uplinkGbps", s.UplinkGbps, slowest, fastest)
	within("diskMBps", s.DiskMBps, slowest, fastest)
	within("diskSpread", s.DiskSpread, 0, 0.9)
	within("blockMB", s.BlockMB, slowest, fastest)
	within("tenants.busy", s.Tenants.Busy, 0, 1)
	within("tenants.taskSeconds", s.Tenants.TaskSeconds, 0.1, 3600)
	within("tenants.trafficMBps", s.Tenants.TrafficMBps, 0, fastest)
	within("the number of jobs", float64(len(s.Jobs)), 1, 1000)
	slots, data := s.nodes()*s.Slots, float64(s.nodes())
	for _, name := range slices.Sorted(maps.Keys(s.Nodes)) {
		n := s.Nodes[name]
		named("nodes", name)
		within(name+".diskMBps", cmp.Or(n.DiskMBps, 1), slowest, fastest)
		within(name+".slowdown", cmp.Or(n.Slowdown, 1), 0.01, 1000)
		if n.Slots != nil {
			within(name+".slots", float64(*n.Slots), 0, maxSlots)
			slots += *n.Slots - s.Slots
		}
		if n.Data != nil {
			within(name+".data", *n.Data, 0, 1000)
			data += *n.Data - 1
		}
	}
	within("the sum of all nodes' slots", float64(slots), 1, maxSlots*maxNodes)
	within("the sum of all nodes' data", data, slowest, 1000*maxNodes)
	var pieces, segments float64
	for i, j := range s.Jobs {
		what := fmt.Sprintf("jobs[%d].", i)
		within(what+"count", float64(j.Count), 1, 9999)
		within(what+"everySeconds", j.EverySeconds, 0, maxSeconds/float64(max(j.Count, 1)))
		if len(j.MapBytes) == 0 {
			within(what+"inputGB", j.InputGB, 1e-6, 1e7)
		} else {
			within(what+"inputGB, beside mapBytes,", j.InputGB, 0, 0)
			within(what+"mapBytes' least", float64(slices.Min(j.MapBytes)), 1, 1e13)
			within(what+"mapBytes' greatest", float64(slices.Max(j.MapBytes)), 1, 1e13)
		}
		if len(j.ReduceBytes) > 0 {
			within(what+"reducers, beside reduceBytes,", float64(j.Reducers), float64(len(j.ReduceBytes)), float64(len(j.ReduceBytes)))
			within(what+"reduceBytes' least", float64(slices.Min(j.ReduceBytes)), 0, 1e15)
		}
		within(what+"fileMB", cmp.Or(j.FileMB, 1), slowest, fastest)
		within(what+"mapMBps", j.MapMBps, slowest, fastest)
		within(what+"reduceMBps", j.ReduceMBps, slowest, fastest)
		within(what+"shuffle", j.Shuffle, 0, maxShuffle)
		within(what+"reducers", float64(j.Reducers), 0, settings.MaxReduces)
		within(what+"skew", j.Skew, 1, 1000)
		if j.Writer != "" {
			named(what+"writer", j.Writer)
		}
		pieces += float64(j.Count) * math.Ceil(j.InputGB*1e9/float64(s.pieceBytes(j))+float64(len(j.MapBytes)))
		segments += float64(j.Count*j.Reducers) * math.Ceil(j.InputGB*1e9/(s.BlockMB*(1<<20))+float64(len(j.MapBytes)))
	}
	within("the number of blocks and files", pieces, 1, maxPieces)
	within("the number of maps times reducers", segments, 0, maxSegments)
	for i, f := range s.Faults {
		what := fmt.Sprintf("faults[%d].", i)
		named(what+"node", f.Node)
		within(what+"atSeconds", f.AtSeconds, 0, maxSeconds)
		within(what+"forSeconds", f.ForSeconds, 0, maxSeconds)
		if faultKinds[f.Kind] == nil && err == nil {
			err = fmt.Errorf("%skind is %q, but must be one of %s", what, f.Kind, strings.Join(slices.Sorted(maps.Keys(faultKinds)), ", "))
		}
	}
	return err
}
