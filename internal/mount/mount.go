// Package mount joins this machine's files and any HDFS into one store, as the settings describe them.
package mount

import (
	"cmp"
	"fmt"
	"io"
	"net"
	"regexp"
	"strings"
	"sync"

	"github.com/rackfold/rackfold/internal/settings"
	"github.com/rackfold/rackfold/internal/storage"
	"github.com/rackfold/rackfold/internal/storage/hdfs"
	"github.com/rackfold/rackfold/internal/storage/local"
)

// Table implements storage.Editor. A resolved path is local, or else a URI.
type Table struct {
	Settings settings.Settings
	// Tidy lists local folders as Hadoop's shell does.
	Tidy bool
	// Owner and Gone are for stages on HDFS.
	Owner string
	Gone  func(owner string) bool

	local  local.Editor
	mu     sync.Mutex
	spaces map[string]*hdfs.Store // by authority
}

var hdfsURI = regexp.MustCompile(`(?is)^hdfs:(?://([^/]*)|/)(.*)$`)

// Resolve takes a path with no scheme to be on fs.defaultFS.
func (t *Table) Resolve(written string) (string, error) {
	standard, uri := hdfsURI.FindStringSubmatch(settings.DefaultFS.Get(t.Settings)), hdfsURI.FindStringSubmatch(written)
	var authority string
	switch {
	case uri != nil && uri[1] != "":
		authority, written = uri[1], "/"+uri[2]
	case uri != nil && standard == nil:
		return "", fmt.Errorf("%s names no NameNode; write hdfs://HOST/..., or point HADOOP_CONF_DIR at the cluster's settings", written)
	case uri != nil:
		authority, written = standard[1], "/"+uri[2]
	case standard != nil && !strings.HasPrefix(written, "file:/") && storage.IsLocal(written):
		authority = standard[1]
	default:
		return t.local.Resolve(written)
	}
	if err := settings.CheckSecurity(t.Settings); err != nil {
		return "", err
	}
	if _, _, err := net.SplitHostPort(authority); err != nil && t.Settings["dfs.ha.namenodes."+authority] == "" && t.Settings[rpcAddress+authority] == "" {
		authority += ":8020"
	}
	return t.space(authority).Resolve(written)
}

const rpcAddress = "dfs.namenode.rpc-address."

func (t *Table) space(authority string) *hdfs.Store {
	t.mu.Lock()
	defer t.mu.Unlock()
	if store := t.spaces[authority]; store != nil {
		return store
	}
	s := t.Settings
	options := hdfs.Options{
		Authority: authority, User: settings.User(s), Replication: settings.Replication.Get(s), BlockSize: settings.BlockSize.Get(s),
		Umask: settings.Umask.Get(s), ByName: settings.DataNodesByName.Get(s), Owner: t.Owner,
		Gone: func(owner string) bool { return t.Gone != nil && t.Gone(owner) }, // which may be set later
	}
	for _, id := range settings.List(s["dfs.ha.namenodes."+authority]) {
		options.NameNodes = append(options.NameNodes, strings.TrimSpace(s[rpcAddress+authority+"."+id]))
	}
	if options.NameNodes == nil {
		options.NameNodes = []string{cmp.Or(strings.TrimSpace(s[rpcAddress+authority]), authority)}
	}
	if t.spaces == nil {
		t.spaces = map[string]*hdfs.Store{}
	}
	t.spaces[authority] = hdfs.New(options)
	return t.spaces[authority]
}

// HDFS returns the store of a resolved path, or nil if that is local.
func (t *Table) HDFS(resolved string) *hdfs.Store {
	if origin, _ := storage.Split(resolved); origin != "" {
		return t.space(strings.TrimPrefix(origin, hdfs.Scheme))
	}
	return nil
}

// Close drops the connections.
func (t *Table) Close() {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, store := range t.spaces {
		store.Close()
	}
}

func (t *Table) of(resolved string) storage.Editor {
	if store := t.HDFS(resolved); store != nil {
		return store
	}
	return &t.local
}

// List implements storage.Store.
func (t *Table) List(dir string) ([]storage.Info, error) {
	if storage.IsLocal(dir) && !t.Tidy {
		return t.local.Store.List(dir)
	}
	return t.of(dir).List(dir)
}

// Stat implements storage.Store.
func (t *Table) Stat(path string) (storage.Info, error) { return t.of(path).Stat(path) }

// RealPath implements storage.Store.
func (t *Table) RealPath(path string) (string, error) { return t.of(path).RealPath(path) }

// Open implements storage.Store.
func (t *Table) Open(path string) (storage.File, error) { return t.of(path).Open(path) }

// Create implements storage.Store.
func (t *Table) Create(path string, options storage.CreateOptions) (io.WriteCloser, error) {
	return t.of(path).Create(path, options)
}

// MakeFolder implements storage.Store.
func (t *Table) MakeFolder(path string) error { return t.of(path).MakeFolder(path) }

// Collect implements storage.Store.
func (t *Table) Collect(dir string) ([]string, error) { return t.of(dir).Collect(dir) }

// Stage implements storage.Store.
func (t *Table) Stage(dir string) (storage.Stage, error) { return t.of(dir).Stage(dir) }

// Unstage implements storage.Store.
func (t *Table) Unstage(dir string) { t.of(dir).Unstage(dir) }

// Attributes implements storage.Editor.
func (t *Table) Attributes(path string) (storage.Attributes, error) {
	return t.of(path).Attributes(path)
}

// Write implements storage.Editor.
func (t *Table) Write(path string, content func(io.Writer) error) error {
	return t.of(path).Write(path, content)
}

// Remove implements storage.Editor.
func (t *Table) Remove(path string) error { return t.of(path).Remove(path) }
