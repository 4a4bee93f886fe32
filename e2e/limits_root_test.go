//go:build root

package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/rackfold/rackfold/internal/testenv/sandbox"
)

// limit is one of a cgroup's: as version 1's controller and files, and as systemd's property for version 2.
type limit struct {
	controller string
	files      map[string]string
	property   string
}

func memoryLimit(mb int) limit {
	return limit{"memory", map[string]string{"memory.limit_in_bytes": fmt.Sprint(mb << 20)}, fmt.Sprint("MemoryMax=", mb<<20)}
}

var oneCore = limit{"cpuset", map[string]string{"cpuset.cpus": "0", "cpuset.mems": "0"}, "AllowedCPUs=0"}

// runUnder runs the program in a new cgroup.
func (b box) runUnder(l limit, status int, line string) *sandbox.Process {
	b.t.Helper()
	own, err := os.ReadFile("/proc/self/cgroup")
	b.Must(err)
	enter := []string{"systemd-run", "--scope", "--quiet", "--property", l.property}
	if found := regexp.MustCompile(`:` + l.controller + `:(.*)`).FindSubmatch(own); found != nil {
		group, err := os.MkdirTemp(filepath.Join("/sys/fs/cgroup", l.controller, string(found[1])), "rackfold")
		b.Must(err)
		b.t.Cleanup(func() { b.await("the cgroup is empty", func() bool { return syscall.Rmdir(group) == nil }) })
		for name, value := range l.files {
			b.Must(os.WriteFile(filepath.Join(group, name), []byte(value), 0))
		}
		enter = []string{"sh", "-c", `echo $$ > "$0/cgroup.procs" && exec "$@"`, group}
	}
	p := b.Command(strings.Fields(line)...)
	p.Args = slices.Concat(enter, p.Args)
	p.Path, err = exec.LookPath(enter[0])
	b.Must(err)
	b.Must(p.Start())
	return p.Exit(status)
}

func TestAsRootSlotsFollowTheCgroup(t *testing.T) {
	const large = " -Dmapreduce.map.memory.mb=300 -Dmapreduce.reduce.memory.mb=300"
	for name, c := range map[string]struct {
		limit
		slots int
	}{"memory for one": {memoryLimit(600), 1}, "memory for two": {memoryLimit(700), 2}, "one core": {oneCore, 1}} {
		t.Run(name, func(t *testing.T) {
			b := newBox(t, "in", sixLines)
			b.runUnder(c.limit, 0, "count in out"+blockSize(2)+large)
			b.want("workers at once", b.mostWorkers(), c.slots)
		})
	}
}

func TestAsRootDefaultsFitASmallCgroup(t *testing.T) {
	b := newBox(t, "in", lines(3_000_000, func(i int) string { return fmt.Sprintf("%060d", i) }))
	p := b.runUnder(memoryLimit(160), 0, "count in out").Counts("Reduce output records=3000000")
	b.want("attempts that the kernel killed", p.Counter("Failed map tasks")+p.Counter("Failed reduce tasks"), 0)
	b.runUnder(memoryLimit(160), 1, "count in other -Dmapreduce.map.memory.mb=300").Says(`memory.mb is 300, but .* only 140 MiB`)
}

func TestAsRootADiskThatFillsIsNamed(t *testing.T) {
	in, _ := numbered(100)
	for folder, want := range map[string]string{
		"scratch": `the scratch folder \S+/scratch is full.* -D mapreduce\.cluster\.local\.dir=DIR`,
		"disk":    `the disk that holds \S+ is full.*write the output elsewhere`,
	} {
		t.Run(folder, func(t *testing.T) {
			b := newBox(t, "in", in)
			b.Must(os.Mkdir(b.Path(folder), 0o700))
			b.Must(syscall.Mount("tmpfs", b.Path(folder), "tmpfs", 0, "size=1m"))
			t.Cleanup(func() { b.Must(syscall.Unmount(b.Path(folder), syscall.MNT_DETACH)) })
			b.run(1, "list in disk/out").Says(want)
			b.WantNone("disk/*")
		})
	}
}
