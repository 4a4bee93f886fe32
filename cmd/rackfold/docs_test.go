package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// The tests in this file take their commands and programs from the manual, so that it cannot drift.

const checkout = "../.."

var codeBlock = regexp.MustCompile("(?ms)^```\\w*\n(.*?)^```")

// example returns the page's first block of code that holds a text.
func (b streamBox) example(page, holding string) string {
	b.t.Helper()
	text, err := os.ReadFile(filepath.Join(checkout, page))
	b.Must(err)
	for _, block := range codeBlock.FindAllStringSubmatch(string(text), -1) {
		if strings.Contains(block[1], holding) {
			return block[1]
		}
	}
	b.t.Fatalf("%s has no example with %q", page, holding)
	return ""
}

// sh runs a script in the box, and returns its stdout with single spaces between the words.
func (b streamBox) sh(script string) string {
	b.t.Helper()
	bash, err := exec.LookPath("bash")
	b.Must(err)
	p := b.Command()
	p.Path, p.Args = bash, []string{"bash", "-ec", script}
	p.Cancel = nil // a first build may outlast the box's patience
	p.Env = append(p.Env, "PATH="+b.Path("bin")+":"+os.Getenv("PATH"))
	b.Must(p.Start())
	return strings.Join(strings.Fields(p.Exit(0).Out.String()), " ")
}

// newShellBox has the command on its path.
func newShellBox(t *testing.T, files ...string) streamBox {
	b := newStreamBox(t, files...)
	self, err := os.Executable()
	b.Must(err)
	b.Must(os.Mkdir(b.Path("bin"), 0o777))
	b.Must(os.Symlink(self, b.Path("bin/rackfold")))
	return b
}

// goVariables has the go command keep its caches and settings in a box, whose home is another.
func (b streamBox) goVariables() []string {
	names := []string{"GOCACHE", "GOMODCACHE", "GOPATH", "GOENV"}
	values, err := exec.Command("go", append([]string{"env"}, names...)...).Output()
	b.Must(err)
	for i, value := range strings.Split(string(values), "\n")[:len(names)] {
		names[i] += "=" + value
	}
	return append(names, "HOME="+os.Getenv("HOME"))
}

// newModuleBox is a module that imports this checkout, with no need of the network. It does not optimise, to build sooner.
func newModuleBox(t *testing.T, files ...string) streamBox {
	b := newStreamBox(t, files...)
	root, err := filepath.Abs(checkout)
	b.Must(err)
	b.Env = slices.Concat(b.Env, b.goVariables(), []string{"CHECKOUT=" + root, "GOWORK=", "GOFLAGS=-buildvcs=false -ldflags=-w '-gcflags=-N -l'"})
	b.sh(`go mod init guide && go work init . "$CHECKOUT"`)
	return b
}

func TestTheGuidesCommandsRun(t *testing.T) {
	t.Parallel()
	const logs = `mkdir -p logs/2027-01-31; printf '/a\t5\n/b\t40\n/a\t7\n' | tee logs/2027-01-31/a | gzip | tee access.log.gz > logs/1.gz; `
	for _, c := range []struct{ page, holding, before, after, want string }{
		{"README.md", "rackfold streaming", logs, "cat counts/part-*", "2 /a 1 /b"},
		{"docs/streaming.md", "-combiner", logs, "cat counts/part-*", "/a 12 /b 40"},
		{"docs/streaming.md", "zcat", logs + `zcat() { gzip -dc "$1"; }; `, "", "2 /a 1 /b"}, // macOS's takes only .Z
		{"docs/streaming.md", "-partitionBy", `printf '.\tann\t.\t.\t%s\n' 9 100 2 30 > sales; `, "cat top/part-*", "ann 100 ann 30 ann 9"},
		{"docs/pipelines.md", "rackfold run", logs, "cat counts/2027-01-31/part-* slowest/2027-01-31/part-*", "2 /a 1 /b /b 40 /a 7 /a 5"},
		{"docs/settings.md", "site.xml", `printf 'b\na\n' > in; echo '<configuration/>' > site.xml; `, "cat out/part-r-0000[0-3]; ls out | wc -l", "a b 5"},
	} {
		t.Run(c.page+" "+c.holding, func(t *testing.T) {
			// They are scripts of the shell, so that the tests need no Python.
			b := newShellBox(t, "clean.sh", "grep ^/", "mapper.py", "#!/bin/sh\ncat", "top3.py", "#!/bin/sh\nhead -3",
				"reducer.py", "#!/bin/sh\nawk '{ sum[$1] += $2 } END { for (key in sum) print key \"\\t\" sum[key] }' | sort")
			b.Write("daily.yaml", b.example("docs/pipelines.md", "# daily.yaml"))
			b.want("the result", b.sh(c.before+b.example(c.page, c.holding)+c.after), c.want)
		})
	}
}

func TestTheReadmesFirstCommandRuns(t *testing.T) {
	t.Parallel()
	b := newShellBox(t, "README.md", "b a b\n")
	line, _, _ := strings.Cut(b.example("README.md", "go run"), "\n")
	b.want("the counts", b.sh(strings.NewReplacer("go run ./cmd/", "", "# then:", ";").Replace(line)), "b 2 a 1")
}

func TestTheSimulatorPrintsWhatTheGuideShows(t *testing.T) {
	t.Parallel()
	b := newShellBox(t)
	command, shown, _ := strings.Cut(b.example("docs/locality.md", "$ rackfold simulate"), "\n")
	wantIn(t, b.sh(strings.TrimPrefix(command, "$ ")), strings.Join(strings.Fields(shown), " "))
}

// countBooks runs the README's program, in a box that is a module.
func (b streamBox) countBooks() {
	b.t.Helper()
	b.Write("main.go", b.example("README.md", "package main"))
	b.Write("books/a.txt", "b a b\n")
	b.sh("go run . 'books/*.txt' counts")
	b.WantOutput("counts", "a\t1\nb\t2\n")
}

func TestTheReadmesProgramRuns(t *testing.T) {
	t.Parallel()
	newModuleBox(t).countBooks()
}
