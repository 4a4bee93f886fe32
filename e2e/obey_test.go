package e2e

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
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

// varying has a map whose second attempt emits other keys, and a reducer that removes the first one's output.
func varying(p *rackfold.Plan, a paths) {
	mapped := rackfold.Map(p.Lines(a.In), func(_ int64, line string, out *rackfold.Emitter[string, int]) error {
		attempt := map[bool]string{true: "first", false: "second"}[firstTime(line)]
		for i := range 100 {
			out.Emit(fmt.Sprint(attempt, i), 1)
		}
		return nil
	})
	rackfold.Reduce("spoil", mapped, func(key string, _ *rackfold.Values[int], out *rackfold.Emitter[string, int]) error {
		out.Emit(key, 1)
		return follow("reduce", "reduce once remove file.out", out)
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
	case "nap":
		time.Sleep(100 * time.Millisecond)
	case "toil":
		for range 45 {
			time.Sleep(100 * time.Millisecond)
			out.Progress()
		}
	case "swell":
		held := bytes.Repeat([]byte{1}, 100<<20)
		defer runtime.KeepAlive(held)
		return waitForGo()
	case "child":
		return exec.Command("sh", "-c", `held=$(head -c 70000000 /dev/zero | tr '\0' x); sleep 100; echo $held`).Run()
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
