// Package clustertest is for tests that run on the master of a cluster that testcluster has started.
package clustertest

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"strings"
	"testing"
	"time"

	"github.com/rackfold/rackfold/internal/mount"
	"github.com/rackfold/rackfold/internal/settings"
	"github.com/rackfold/rackfold/internal/storage"
	"github.com/rackfold/rackfold/internal/testenv/cluster"
	"github.com/rackfold/rackfold/internal/testenv/sandbox"
)

// users are lent to one test at a time. They are few, since each node fetches the program once for each.
var users = make(chan string, 2)

func init() {
	users <- "second"
	users <- "first"
}

// Mount returns HDFS as a user sees it, with more settings as key=value.
func Mount(t *testing.T, user string, more ...string) *mount.Table {
	t.Helper()
	if os.Getenv(settings.ConfVariable) != cluster.Chosen().ConfDir() {
		t.Fatal("this test needs a cluster: go run ./testcluster up, and then go run ./testcluster on master go test ...")
	}
	s := settings.Settings{settings.UserName.Name: user}
	for _, setting := range more {
		key, value, _ := strings.Cut(setting, "=")
		s[key] = value
	}
	s, _, err := s.OnSite()
	if err != nil {
		t.Fatal(err)
	}
	table := &mount.Table{Settings: s}
	t.Cleanup(table.Close)
	return table
}

// Box is a sandbox whose programs run as a user with no privileges, and with an empty home on HDFS.
type Box struct {
	*sandbox.Box
	Cluster    cluster.Cluster
	HDFS       *mount.Table
	User, Home string
	t          *testing.T
}

// Join gives a sandbox its user.
func Join(t *testing.T, box *sandbox.Box) *Box {
	t.Helper()
	b := &Box{Box: box, Cluster: cluster.Chosen(), User: <-users, t: t}
	t.Cleanup(func() { users <- b.User })
	b.HDFS, b.Home = Mount(t, b.User), "hdfs://master:8020/user/"+b.User
	b.Env = append(b.Env, settings.ConfVariable+"="+b.Cluster.ConfDir(), "HADOOP_USER_NAME="+b.User)
	b.Must(Mount(t, "root", settings.Umask.Name+"=0").MakeFolder(storage.Dir(b.Home)))
	b.Must(b.HDFS.MakeFolder(b.Home))
	for _, name := range b.Names(".") {
		if name != ".rackfold" {
			b.Must(b.HDFS.Remove(b.URI(name)))
		}
	}
	b.Must(errors.Join(b.HDFS.Remove(b.URI(".rackfold/steps")), b.HDFS.Remove(b.URI(".rackfold/data"))))
	return b
}

// URI returns that of a path under the home folder.
func (b *Box) URI(name string) string { return strings.TrimSuffix(b.Home+"/"+path.Clean(name), "/.") }

// Names lists a folder on HDFS.
func (b *Box) Names(dir string) (names []string) {
	b.t.Helper()
	entries, err := b.HDFS.List(b.URI(dir))
	b.Must(err)
	for _, entry := range entries {
		names = append(names, path.Base(entry.Path))
	}
	return names
}

// Put makes a file on HDFS, with settings as key=value.
func (b *Box) Put(name, content string, more ...string) {
	b.t.Helper()
	file, err := Mount(b.t, b.User, more...).Create(b.URI(name), storage.CreateOptions{})
	b.Must(err)
	_, err = io.WriteString(file, content)
	b.Must(err)
	b.Must(file.Close())
}

// Get returns a file on HDFS.
func (b *Box) Get(name string) string {
	b.t.Helper()
	var content strings.Builder
	b.Must(storage.CopyTo(&content, b.HDFS, b.URI(name)))
	return content.String()
}

// Upload copies the whole sandbox to the home folder.
func (b *Box) Upload() {
	b.t.Helper()
	b.Must(fs.WalkDir(os.DirFS(b.Dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return errors.Join(err, b.HDFS.MakeFolder(b.URI(name)))
		}
		return b.HDFS.Write(b.URI(name), func(w io.Writer) error { return storage.CopyTo(w, b.HDFS, b.Path(name)) })
	}))
}

// Download makes a folder of the sandbox the same as that on HDFS, which need not exist.
func (b *Box) Download(dir string) *Box {
	b.t.Helper()
	b.Must(os.RemoveAll(b.Path(dir)))
	files, err := b.HDFS.Collect(b.URI(dir))
	if !errors.Is(err, fs.ErrNotExist) {
		b.Must(err)
	}
	for _, file := range files {
		name := strings.TrimPrefix(file, b.Home+"/")
		b.Write(name, b.Get(name))
	}
	return b
}

// Hadoop runs a class of stock Hadoop's as this user, or else "example", and returns all that it prints.
func (b *Box) Hadoop(class string, args ...string) string {
	b.t.Helper()
	h, err := b.Cluster.Hadoop(b.t.Context())
	b.Must(err)
	h.JavaOptions = append(h.JavaOptions, "-XX:TieredStopAtLevel=1")
	argv := h.Class(class, args...)
	if class == "example" {
		argv = h.Example(args...)
	}
	cmd := exec.CommandContext(b.t.Context(), argv[0], argv[1:]...)
	cmd.Dir, cmd.Env = b.Dir, append(os.Environ(), b.Env...)
	printed, err := cmd.CombinedOutput()
	if err != nil {
		b.t.Fatalf("%s %q: %v\n%s", class, args, err, printed)
	}
	return string(printed)
}

// Await returns once something has happened.
func (b *Box) Await(what string, happened func() bool) {
	b.t.Helper()
	for deadline := time.Now().Add(sandbox.Patience); !happened(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			b.t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// Revive starts a daemon again after the test.
func (b *Box) Revive(host, daemon string) {
	b.t.Cleanup(func() {
		ready := map[string]string{cluster.DataNode: "Successfully sent block report", cluster.NodeManager: "Registered with ResourceManager"}
		b.Must(b.Cluster.Start(context.Background(), host, daemon))
		b.Must(b.Cluster.Await(context.Background(), host, daemon, ready[daemon], 1))
	})
}
