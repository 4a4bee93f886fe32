package e2e

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"strings"
	"syscall"
	"time"

	"github.com/rackfold/rackfold"
)

// obey counts lines, and does what they say on the way. "map ORDER" is for the mapper and
// "reduce ORDER" for the reducer. With "once" before the order, only the first attempt follows it.
func obey(p *rackfold.Plan, a paths) {
	mapped := rackfold.Map(p.Lines(a.In), func(_ int64, line string, out *rackfold.Emitter[string, int]) error {
		out.Emit(line, 1)
		return follow("map", line, out)
	})
	rackfold.Reduce("obey", mapped, func(line string, vals *rackfold.Values[int], out *rackfold.Emitter[string, int]) error {
		sum := 0
		for n := range vals.All() {
			sum += n
		}
		out.Emit(line, sum)
		return follow("reduce", line, out)
	}).WriteText(a.Out)
}

func follow(side, line string, out *rackfold.Emitter[string, int]) error {
	out.Counter("Obey", side+" calls").Add(1)
	order, ours := strings.CutPrefix(line, side+" ")
	order, once := strings.CutPrefix(order, "once ")
	if !ours || once && !firstTime(line) {
		return nil
	}
	switch verb, object, _ := strings.Cut(order, " "); verb {
	case "fail":
		return errors.New("told to fail")
	case "panic":
		panic("told to panic")
	case "crash":
		go panic("told to crash")
		time.Sleep(time.Hour)
	case "exit":
		os.Exit(3)
	case "die":
		_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
		time.Sleep(time.Hour)
	case "print":
		fmt.Println("on stdout")
		fmt.Fprintln(os.Stderr, "on stderr")
	case "limit":
		out.Counter("Obey", side+" limit").Add(debug.SetMemoryLimit(-1))
	case "setting":
		out.Emit("is "+out.Setting(object), 1)
	case "spawn":
		child := exec.Command("sleep", "600")
		child.Stdout = lifeline
		return child.Start()
	case "wait":
		return waitForGo()
	case "remove", "truncate", "flip":
		return damage(verb, object)
	}
	return nil
}

func firstTime(line string) bool { return os.Mkdir("done "+line, 0o700) == nil }

// waitForGo makes the file "waiting", and returns once the test has made "go".
func waitForGo() error {
	err := os.WriteFile("waiting", nil, 0o600)
	for ; err == nil; time.Sleep(5 * time.Millisecond) {
		if _, missing := os.Stat("go"); missing == nil {
			break
		}
	}
	return err
}

// damage harms a file of the first map's first attempt.
func damage(how, name string) error {
	found, _ := filepath.Glob("scratch/*/output/*_m_000000_0/" + name)
	if len(found) != 1 {
		return fmt.Errorf("want one %s, found %q", name, found)
	}
	data, err := os.ReadFile(found[0])
	switch {
	case err != nil:
		return err
	case how == "remove":
		return os.Remove(found[0])
	case how == "truncate":
		data = data[:len(data)-1]
	default:
		data[len(data)-1] ^= 1
	}
	return os.WriteFile(found[0], data, 0o600)
}
