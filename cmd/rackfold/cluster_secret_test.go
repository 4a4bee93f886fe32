//go:build cluster

package main

import (
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rackfold/rackfold/internal/launch/containers"
	"github.com/rackfold/rackfold/internal/testenv/cluster"
)

func TestClusterTheSecretShowsNowhere(t *testing.T) {
	b := newYARNBox(t)
	b.putKeys(2)
	p := b.start("-Drackfold.shuffle.direct.reads=false -mapper cat" + b.gated("reducer"))
	b.awaitGate(1)
	application := b.lastApplication()

	shown := map[string]string{}
	read := func(path string) {
		content, _ := os.ReadFile(path) // another test's may have gone
		shown[path] = string(content)
	}
	var secret string
	b.Must(filepath.WalkDir(b.on.Cluster.Dir, func(path string, _ fs.DirEntry, _ error) error {
		switch ours := strings.Contains(path, application); {
		case ours && strings.HasSuffix(path, "/container_tokens"):
			read(path)
			secret = regexp.MustCompile(`[A-Z2-7]{26}`).FindString(shown[path])
			delete(shown, path)
		case strings.HasSuffix(path, ".log"), ours && (strings.Contains(path, "/userlogs/") || strings.HasSuffix(path, ".sh")):
			read(path)
		}
		return nil
	}))
	for _, node := range cluster.Nodes {
		for _, pid := range b.on.Cluster.Processes(node, "") {
			read(fmt.Sprint("/proc/", pid, "/cmdline"))
			read(fmt.Sprint("/proc/", pid, "/environ"))
		}
	}
	for _, page := range []string{"cluster/app/%s", "ws/v1/cluster/apps/%s", "proxy/%s/", "proxy/%s/api/jobs", "proxy/%s/api/jobs/" + b.lastJob()} {
		shown[page] = b.page(fmt.Sprintf(page, application))
	}
	b.Write("go", "")
	shown["the console"] = p.Exit(0).Err.String()
	history := ".rackfold/jobs/" + b.lastJob()
	b.on.Download(history)
	shown["the history"] = strings.Join(b.Read(history+"/*.*"), "") + b.tool("job -logs "+b.lastJob())

	if secret == "" {
		t.Fatal("YARN's credentials hold no secret")
	}
	var all strings.Builder
	for place, text := range shown {
		all.WriteString(text)
		for _, form := range []string{secret, hex.EncodeToString([]byte(secret)), base64.StdEncoding.EncodeToString([]byte(secret[:24]))} {
			if strings.Contains(text, form) {
				t.Errorf("%s shows the secret", place)
			}
		}
	}
	for _, mark := range []string{containers.ProgramLink + "\x00", "CONTAINER_ID=", "reducer.sh\x00", "Launching container", "job_submitted"} {
		b.want("what was searched holds "+mark, strings.Contains(all.String(), mark), true)
	}
}
