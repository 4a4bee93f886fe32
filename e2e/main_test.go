// Package e2e tests whole jobs as a user meets them: through the public API, the command line, the
// files and the event log. The test binary is also the job program.
package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rackfold/rackfold"
	"github.com/rackfold/rackfold/examples"
	"github.com/rackfold/rackfold/internal/testenv/sandbox"
)

// plans are the program's verbs.
var plans = map[string]func(*rackfold.Plan, paths){
	"count": examples.WordCount, "sort": examples.Sort, "copy": copyLines, "locate": locateLines, "bigkey": bigKey,
	"list": listValues, "join": joinValues, "route": routeByValue, "ranked": rankNumbers, "obey": obey, "twice": countTwice,
	"skewed": skewedJoin, "spin": spin, "steps": severalSteps, "flagged": keepFlagged, "forgetful": forgetful, "varying": varying,
	"keep": keepLists, "diamond": diamond, "cyclic": cyclic,
}

const (
	// fileLimitVariable stands in for a full disk: no file may grow past that many bytes.
	fileLimitVariable = "E2E_FILE_LIMIT"
	openLimitVariable = "E2E_OPEN_LIMIT"
)

func TestMain(m *testing.M) {
	if sandbox.IsProgram() {
		holdLifeline()
	}
	var functions []any
	for _, plan := range plans {
		functions = append(functions, plan)
	}
	rackfold.Init(functions...)
	if !sandbox.IsProgram() {
		os.Exit(m.Run())
	}
	for variable, resource := range map[string]int{fileLimitVariable: syscall.RLIMIT_FSIZE, openLimitVariable: syscall.RLIMIT_NOFILE} {
		if limit, err := strconv.ParseUint(os.Getenv(variable), 10, 64); err == nil {
			if err := syscall.Setrlimit(resource, &syscall.Rlimit{Cur: limit, Max: limit}); err != nil {
				panic(err)
			}
		}
	}
	os.Exit(rackfold.Command(os.Args[1], plans[os.Args[1]], os.Args[2:]))
}

// Settings that many tests use.
const (
	oneSlot  = " -Dyarn.nodemanager.resource.cpu-vcores=1"
	overHTTP = " -Drackfold.shuffle.direct.reads=false"
	tinyRing = " -Dmapreduce.task.io.sort.mb=1"
	least    = " -Dmapreduce.map.memory.mb=64 -Dmapreduce.reduce.memory.mb=64"
)

func reducers(n int) string  { return fmt.Sprint(" -Dmapreduce.job.reduces=", n) }
func blockSize(n int) string { return fmt.Sprint(" -Dfs.local.block.size=", n) }

// box is a sandbox for a test that runs beside the others.
type box struct {
	*sandbox.Box
	t *testing.T
}

func newBox(t *testing.T, files ...string) box {
	t.Parallel()
	return box{sandbox.New(t, files...), t}
}

// run takes a command line with no spaces inside its words, and then any words that have some.
func (b box) run(status int, line string, more ...string) *sandbox.Process {
	b.t.Helper()
	return b.Run(status, append(strings.Fields(line), more...)...)
}

// event is declared again here, so that a change to the log's format fails a test.
type event struct {
	Type, Attempt string
	Worker, PID   int
	Plan          struct {
		Settings map[string]string
		Splits   []struct {
			File          string
			Start, Length int64
		}
	}
}

// events returns those of the last run whose type starts with prefix.
func (b box) events(prefix string) (found []event) {
	b.t.Helper()
	logs := b.Read("state/rackfold/jobs/*/events.jsonl")
	if len(logs) == 0 {
		b.t.Fatal("there is no event log")
	}
	for line := range strings.Lines(logs[len(logs)-1]) {
		var e event
		if b.Must(json.Unmarshal([]byte(line), &e)); strings.HasPrefix(e.Type, prefix) {
			found = append(found, e)
		}
	}
	return found
}

func (b box) await(what string, happened func() bool) {
	b.t.Helper()
	for deadline := time.Now().Add(sandbox.Patience); !happened(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			b.t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// want compares values by how they print.
func (b box) want(what string, got, want any) {
	b.t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		b.t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

// lines joins n lines.
func lines(n int, line func(i int) string) string {
	var text strings.Builder
	for i := range n {
		text.WriteString(line(i) + "\n")
	}
	return text.String()
}
