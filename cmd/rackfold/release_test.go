//go:build release || cluster

package main

import (
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"text/template"
)

// These tests have a tag because they spend minutes of CPU time in the compiler.

// newPublishedBox has the checkout as the release v0.1.0 of a git repository, which stands in for the public one.
// Its go command starts with no modules, and gets the others from this machine's downloads.
func newPublishedBox(t *testing.T) streamBox {
	b := newStreamBox(t)
	root, err := filepath.Abs(checkout)
	b.Must(err)
	elsewhere := t.TempDir()
	repository := filepath.Join(elsewhere, "rackfold.git")
	b.Env = append(b.Env, b.goVariables()...)
	b.Env = append(b.Env,
		"GOPROXY=file://"+b.sh("go env GOMODCACHE")+"/cache/download", "GOMODCACHE="+filepath.Join(elsewhere, "modules"),
		"GOPRIVATE=github.com/rackfold", "GOSUMDB=off", "GOWORK=off", "GOBIN="+b.Path("bin"),
		"CGO_ENABLED=0", "GOFLAGS=-modcacherw -trimpath", // as for a release, so that all share what is compiled
		"GIT_CONFIG_GLOBAL=/dev/null", "GIT_ALLOW_PROTOCOL=file", "GIT_CONFIG_COUNT=1",
		"GIT_CONFIG_KEY_0=url.file://"+repository+".insteadOf", "GIT_CONFIG_VALUE_0=https://github.com/rackfold/rackfold",
		"CHECKOUT="+root, "REPOSITORY="+repository)
	b.sh(`export GIT_DIR="$REPOSITORY"; git init --bare; export GIT_WORK_TREE="$CHECKOUT"
		git add --all; git -c user.name=test -c user.email=test@example.com commit -qm Release; git tag v0.1.0`)
	return b
}

// importLibrary follows the guide, but makes the box itself the module.
func (b streamBox) importLibrary() {
	b.t.Helper()
	_, commands, _ := strings.Cut(b.example("docs/go-jobs.md", "go mod init"), "\n")
	wantIn(b.t, b.sh(commands+"! grep replace go.mod && cat go.mod"), "github.com/rackfold/rackfold v0.1.0")
}

func TestReleaseWorksOutsideTheCheckout(t *testing.T) {
	b := newPublishedBox(t)
	b.Write("in", "b a b\n")
	b.sh(`git clone https://github.com/rackfold/rackfold clone; clone/.ci/release . ` + runtime.GOOS + "-" + runtime.GOARCH + `
		rm -rf clone; tar -xzf rackfold-v0.1.0-*.tar.gz; test -s rackfold-*/completions/rackfold.zsh`)
	b.sh(b.example("README.md", "go install"))
	for _, binary := range []string{"rackfold-*/rackfold", "bin/rackfold"} {
		wantIn(t, b.sh(binary+" version"), "Rackfold v0.1.0,")
		b.want(binary, b.sh(binary+" example wordcount in out; cat out/part-*; rm -r out"), "a 1 b 2")
	}
	b.importLibrary()
	b.countBooks()
}

func TestReleaseRunsTheGoGuide(t *testing.T) {
	t.Parallel()
	b := newModuleBox(t, "books/a", "b a b\n", "logs/1.jsonl", `{"page":"/home","status":200,"ms":41}`)
	b.Write("main.go", b.example("docs/go-jobs.md", "package main"))
	// These give the guide's fragments what they lack.
	for _, name := range []string{"guide_test.go", "own/main.go"} {
		frame, err := template.New(filepath.Base(name) + ".tmpl").Funcs(template.FuncMap{"example": b.example}).ParseFiles("testdata/guide/" + filepath.Base(name) + ".tmpl")
		b.Must(err)
		var text strings.Builder
		b.Must(frame.Execute(&text, nil))
		b.Write(name, text.String())
	}
	b.want("the pages", b.sh("gzip logs/*\n"+b.example("docs/go-jobs.md", "--sample")), "key,value /home,41")
	b.want("the words", b.sh("go run ./own"), "1 lines a 1 b 2")
	b.sh("go test -count=1 -vet=off . >&2")
}
