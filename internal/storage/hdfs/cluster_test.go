//go:build cluster

package hdfs_test

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	library "github.com/colinmarc/hdfs/v2"

	"github.com/rackfold/rackfold/internal/storage"
	"github.com/rackfold/rackfold/internal/storage/storagetest"
	"github.com/rackfold/rackfold/internal/testenv/cluster"
	"github.com/rackfold/rackfold/internal/testenv/clustertest"
	"github.com/rackfold/rackfold/internal/testenv/sandbox"
)

const (
	block       = 1 << 20
	smallBlocks = "dfs.blocksize=1m"
)

func newBox(t *testing.T) *clustertest.Box { return clustertest.Join(t, sandbox.New(t)) }

func noise(size int) string {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data) // cannot fail
	return string(data)
}

func plainLibrary(t *testing.T, b *clustertest.Box) *library.Client {
	client, err := library.NewClient(library.ClientOptions{Addresses: []string{"master:8020"}, User: b.User})
	b.Must(err)
	t.Cleanup(func() { _ = client.Close() })
	return client
}

func TestClusterStore(t *testing.T) {
	b := newBox(t)
	storagetest.Run(t, b.HDFS, func(*testing.T) string { return b.URI(fmt.Sprint(rand.Int())) })
}

// Stock Hadoop checks each chunk's sum as it reads.
func TestClusterHadoopReadsWhatWeWriteInPiecesOfAnySize(t *testing.T) {
	b, random := newBox(t), rand.New(rand.NewPCG(1, 2))
	store := clustertest.Mount(t, b.User, smallBlocks, "dfs.replication=3").HDFS(b.Home)
	b.Must(store.MakeFolder(b.URI("files")))
	sizes := []int{0, 1, 511, 512, 513, block - 1, block, block + 1, 5*block + 77}
	for _, size := range sizes {
		name, content := fmt.Sprint("files/", size), noise(size)
		w, err := store.NewWriter(b.URI(name), 0)
		b.Must(err)
		for written := 0; written < size; {
			piece := content[written:][:min(size-written, 1+random.IntN(1<<random.IntN(22)))]
			_, err = io.WriteString(w, piece)
			if written += len(piece); random.IntN(4) == 0 {
				if b.Must(errors.Join(err, w.Sync())); b.Get(name) != content[:written] {
					t.Errorf("%s: a reader does not see the %d bytes that were synced", name, written)
				}
			}
			b.Must(err)
		}
		b.Must(w.Close())
		status, err := store.Status(b.URI(name))
		if b.Must(err); status.Replication != 3 || status.BlockSize != block || len(status.Located.Blocks) != (size+block-1)/block {
			t.Errorf("%s: got %+v", name, status)
		}
	}
	b.Hadoop("fs.FsShell", "-get", "files", "copy")
	for _, size := range sizes {
		if b.Read(fmt.Sprint("copy/", size))[0] != noise(size) {
			t.Errorf("Hadoop reads other bytes from the file of %d", size)
		}
	}
}

func TestClusterReadsAtAnyOffsetAreRightThoughTheLibrarysAreNot(t *testing.T) {
	b, content, random := newBox(t), noise(4*block), rand.New(rand.NewPCG(1, 2))
	b.Put("file", content, smallBlocks)
	isRight := func(file io.ReaderAt, offset, length int) bool {
		got := make([]byte, length)
		_, err := file.ReadAt(got, int64(offset))
		b.Must(err)
		return string(got) == content[offset:][:length]
	}
	theirs, err := plainLibrary(t, b).Open("/user/" + b.User + "/file")
	if b.Must(err); isRight(theirs, 2*block, 100) && isRight(theirs, 200, 100) {
		t.Error("the library now seeks rightly, so file.disconnect can go")
	}
	for range 20 { // each takes up the reader of the one before
		ours, err := b.HDFS.Open(b.URI("file"))
		b.Must(err)
		for _, offset := range []int{2 * block, 200, random.IntN(3 * block), random.IntN(3)*block + random.IntN(1000), block - 50} {
			if !isRight(ours, offset, 100) {
				t.Fatal("wrong bytes at", offset)
			}
		}
		b.Must(ours.Close())
	}
}

func TestClusterRenameKeepsWhatTheLibrarysReplaces(t *testing.T) {
	b := newBox(t)
	b.Put("first", "1")
	b.Put("second", "2")
	if err := b.HDFS.HDFS(b.Home).Rename(b.URI("second"), b.URI("first"), false); !errors.Is(err, fs.ErrExist) || b.Get("first") != "1" {
		t.Errorf("got %v", err)
	}
	if err := plainLibrary(t, b).Rename("/user/"+b.User+"/second", "/user/"+b.User+"/first"); err != nil || b.Get("first") != "2" {
		t.Errorf("the library now refuses, with %v", err)
	}
}

func TestClusterAContainersCredentialsStopOnlyTheLibrarysNew(t *testing.T) {
	b := newBox(t)
	b.Write("tokens", "HDTS\x00\x00\x00")
	t.Setenv("HADOOP_TOKEN_FILE_LOCATION", b.Path("tokens"))
	if _, err := library.New("master:8020"); err == nil {
		t.Error("library.New now works in a container")
	}
	if b.Put("file", "text"); b.Get("file") != "text" {
		t.Error("wrong bytes")
	}
}

func TestClusterListingsArePagedAndLocated(t *testing.T) {
	b := newBox(t)
	const files = 1100 // a page has 1000
	b.Put("dir/data", "text")
	for i := range files {
		b.Must(b.HDFS.MakeFolder(b.URI(fmt.Sprintf("dir/%04d", i))))
	}
	entries, err := b.HDFS.List(b.URI("dir"))
	if b.Must(err); len(entries) != files+1 {
		t.Fatal("listed", len(entries))
	}
	replicas := entries[files].Blocks[0].Replicas
	for _, replica := range replicas {
		if want := (storage.Replica{Host: replica.Host, Address: cluster.Address(replica.Host), Rack: cluster.Rack(replica.Host)}); replica != want {
			t.Errorf("got %v, want %v", replica, want)
		}
	}
	if len(replicas) == 0 {
		t.Error("no replicas")
	}
}

func TestClusterErasureCodedFilesAreRefusedByNameAndNeverWritten(t *testing.T) {
	b := newBox(t)
	b.Must(b.HDFS.MakeFolder(b.URI("coded")))
	b.Write("file", noise(3*block))
	b.Env = append(b.Env, "HADOOP_USER_NAME=root")
	b.Hadoop("hdfs.tools.ECAdmin", "-enablePolicy", "-policy", "XOR-2-1-1024k")
	b.Hadoop("hdfs.tools.ECAdmin", "-setPolicy", "-path", b.URI("coded"), "-policy", "XOR-2-1-1024k")
	b.Hadoop("fs.FsShell", "-put", "file", b.URI("coded/theirs"))
	info, err := b.HDFS.Stat(b.URI("coded/theirs"))
	b.Must(err)
	if _, err = b.HDFS.Open(info.Path); err == nil || !strings.Contains(err.Error(), "erasure-coded (XOR-2-1-1024k)") || info.Unreadable == "" {
		t.Errorf("got %v, for %+v", err, info)
	}
	if got, err := plainLibrary(t, b).ReadFile("/user/" + b.User + "/coded/theirs"); err == nil && string(got) == noise(3*block) {
		t.Error("the library now reads them")
	}
	if b.Put("coded/ours", noise(3*block)); b.Get("coded/ours") != noise(3*block) {
		t.Error("wrong bytes")
	}
}

func TestClusterADeadDataNodeStopsNoReadAndNoNewFile(t *testing.T) {
	b, content := newBox(t), noise(24*block)
	b.Put("before", content, smallBlocks)
	file, err := b.HDFS.Open(b.URI("before"))
	b.Must(err)
	got := make([]byte, len(content))
	_, err = file.ReadAt(got[:100], 0)
	b.Must(err)
	everywhere, err := b.HDFS.Create(b.URI("during"), storage.CreateOptions{Replication: len(cluster.Nodes)})
	b.Must(err)
	_, err = io.WriteString(everywhere, content)
	b.Must(err)

	b.Revive("node2", cluster.DataNode)
	b.Cluster.Kill("node2", cluster.DataNode)
	if _, err = file.ReadAt(got[100:], 100); err != nil || string(got) != content {
		t.Errorf("a read across the death: %v", err)
	}
	if _, err = io.WriteString(everywhere, content); !strings.Contains(fmt.Sprint(errors.Join(err, everywhere.Close())), "DataNode") {
		t.Error("a write across the death was not told of it")
	}
	if b.Put("after", content, smallBlocks); b.Get("after") != content {
		t.Error("wrong bytes")
	}
	theirs, err := plainLibrary(t, b).CreateFile("/user/"+b.User+"/theirs", len(cluster.Nodes), block, os.ModePerm)
	b.Must(err)
	if _, err = io.WriteString(theirs, content); errors.Join(err, theirs.Close()) == nil {
		t.Error("the library now gets past a dead DataNode")
	}
}
