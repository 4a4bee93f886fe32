package hdfs

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"sync"
	"time"

	"github.com/rackfold/rackfold/internal/hadoop/ipc"
	"github.com/rackfold/rackfold/internal/hadoop/pb"
	"github.com/rackfold/rackfold/internal/storage"
)

const (
	// The NameNode goes on offering a dead DataNode for about this long.
	failureMemory = 11 * time.Minute
	// maxPipelines bounds the sets of DataNodes that are tried for one block.
	maxPipelines = 8
	// replicationPatience is how long the NameNode may take to hear of a block from its DataNodes.
	replicationPatience = 2 * time.Minute
)

type serverDefaults struct {
	BlockSize    int64 `pb:"1"`
	Replication  int   `pb:"4"`
	Encrypted    bool  `pb:"6"`
	TrashMinutes int   `pb:"7"`
}

func (s *Store) fetchDefaults() (serverDefaults, error) {
	var answer one[serverDefaults]
	err := s.call("getServerDefaults", Scheme+s.Authority, struct{}{}, &answer)
	return answer.Value, err
}

// Writer is a new file. Its first failure sticks: a block whose DataNode dies is not mended, and the
// caller writes the file again.
type Writer struct {
	store     *Store
	uri       string
	id        int64
	blockSize int64
	pipeline  *pipeline // nil between blocks
	last      *BlockID
	err       error
	release   func()
}

// Create implements storage.Store.
func (s *Store) Create(uri string, options storage.CreateOptions) (io.WriteCloser, error) {
	w, err := s.NewWriter(uri, options.Replication)
	if errors.Is(err, fs.ErrNotExist) && !options.Temporary {
		if err = s.MakeFolder(storage.Dir(uri)); err == nil {
			w, err = s.NewWriter(uri, options.Replication)
		}
	}
	if err != nil {
		return nil, err
	}
	return w, nil
}

// NewWriter makes a file in a folder that exists. It keeps replicas even where the folder asks for an erasure code.
func (s *Store) NewWriter(uri string, replication int) (*Writer, error) {
	const create, replicate = 0x01, 0x80
	defaults, err := s.defaults()
	if err != nil {
		return nil, err
	}
	if defaults.Encrypted {
		return nil, errors.New("the cluster encrypts what goes to its DataNodes (dfs.encrypt.data.transfer), which Rackfold cannot write yet")
	}
	w := &Writer{store: s, uri: uri, blockSize: cmp.Or(s.BlockSize, defaults.BlockSize)}
	if w.blockSize%chunkSize != 0 {
		return nil, fmt.Errorf("dfs.blocksize is %d, but must be a multiple of %d", w.blockSize, chunkSize)
	}
	var answer one[Status]
	err = s.call("create", uri, struct {
		Path        string   `pb:"1"`
		Mode        one[int] `pb:"2"`
		Holder      string   `pb:"3"`
		Flags       int      `pb:"4"`
		Parents     bool     `pb:"5"`
		Replication int      `pb:"6"`
		BlockSize   int64    `pb:"7"`
	}{s.inside(uri), one[int]{int(0o666 &^ s.Umask)}, s.lease.holder, create | replicate, false, cmp.Or(replication, s.Replication, defaults.Replication), w.blockSize}, &answer)
	if ipc.Is(err, "UnknownCryptoProtocolVersionException") {
		err = fmt.Errorf("%s is in an encryption zone, which Rackfold cannot write yet", uri)
	}
	if err != nil {
		return nil, err
	}
	w.id, w.release = answer.Value.ID, sync.OnceFunc(s.holdLease())
	return w, nil
}

func (w *Writer) fail(err error) error {
	if _, named := errors.AsType[*fs.PathError](err); err != nil && !named {
		err = &fs.PathError{Op: "write", Path: w.uri, Err: err}
	}
	if w.err = cmp.Or(w.err, err); w.err != nil {
		w.Abandon()
	}
	return w.err
}

// Abandon leaves the file unfinished.
func (w *Writer) Abandon() {
	if w.release(); w.pipeline != nil {
		w.pipeline.close()
	}
}

func (w *Writer) Write(p []byte) (n int, err error) {
	for n < len(p) && w.err == nil {
		if w.pipeline == nil && w.fail(w.startBlock()) != nil {
			break
		}
		piece := p[n:][:min(int64(len(p)-n), w.blockSize-w.pipeline.size())]
		if n += len(piece); w.fail(w.pipeline.write(piece)) == nil && w.pipeline.size() == w.blockSize {
			_ = w.fail(w.endBlock())
		}
	}
	return n, w.err
}

// untilReplicated repeats a call that the NameNode puts off until it has heard of the block before.
func untilReplicated(call func() (done bool, err error)) error {
	for start, pause := time.Now(), time.Millisecond; time.Since(start) < replicationPatience; pause = min(2*pause, time.Second) {
		if done, err := call(); done || err != nil && !ipc.Is(err, "NotReplicatedYetException") {
			return err
		}
		time.Sleep(pause)
	}
	return errors.New("no DataNode has reported its last block")
}

func (w *Writer) addBlock() (block newBlock, err error) {
	s := w.store
	request := struct {
		Path     string   `pb:"1"`
		Holder   string   `pb:"2"`
		Previous *BlockID `pb:"3"`
		Excluded []pb.Raw `pb:"4"`
		File     int64    `pb:"5"`
	}{Path: s.inside(w.uri), Holder: s.lease.holder, Previous: w.last, File: w.id}
	s.failed.Range(func(node, when any) bool {
		if time.Since(when.(time.Time)) < failureMemory {
			request.Excluded = append(request.Excluded, []byte(node.(string)))
		}
		return true
	})
	var answer one[newBlock]
	err = untilReplicated(func() (bool, error) {
		err := s.call("addBlock", w.uri, request, &answer)
		return err == nil, err
	})
	if err != nil {
		s.failed.Clear() // they may be all that there are, and back by the next try
	}
	return answer.Value, err
}

func (w *Writer) startBlock() (err error) {
	s := w.store
	for range maxPipelines {
		block, addErr := w.addBlock()
		if addErr != nil {
			return errors.Join(err, addErr)
		}
		var bad pb.Raw
		if w.pipeline, bad, err = openPipeline(block, s.lease.holder, s.ByName); err == nil {
			return nil
		}
		s.failed.Store(string(bad), time.Now())
		if err := s.call("abandonBlock", w.uri, struct {
			Block  BlockID `pb:"1"`
			Path   string  `pb:"2"`
			Holder string  `pb:"3"`
			File   int64   `pb:"4"`
		}{block.ID, s.inside(w.uri), s.lease.holder, w.id}, nil); err != nil {
			return err
		}
	}
	return err
}

func (w *Writer) endBlock() error {
	p := w.pipeline
	defer p.close()
	w.pipeline, w.last = nil, &p.block
	return p.finish()
}

// Sync makes all that was written visible to readers.
func (w *Writer) Sync() error {
	length := int64(-1)
	if w.err == nil && w.pipeline != nil {
		length = w.pipeline.size()
		_ = w.fail(w.pipeline.flush())
	}
	if w.err != nil {
		return w.err
	}
	return w.fail(w.store.call("fsync", w.uri, struct {
		Path   string `pb:"1"`
		Holder string `pb:"2"`
		Length int64  `pb:"3,zigzag"`
		File   int64  `pb:"4"`
	}{w.store.inside(w.uri), w.store.lease.holder, length, w.id}, nil))
}

// Close returns once every replica has the whole file, and the NameNode knows.
func (w *Writer) Close() error {
	defer w.release()
	if w.err != nil || w.pipeline != nil && w.fail(w.endBlock()) != nil {
		return w.err
	}
	return w.fail(untilReplicated(func() (bool, error) {
		var done one[bool]
		err := w.store.call("complete", w.uri, struct {
			Path   string   `pb:"1"`
			Holder string   `pb:"2"`
			Last   *BlockID `pb:"3"`
			File   int64    `pb:"4"`
		}{w.store.inside(w.uri), w.store.lease.holder, w.last, w.id}, &done)
		return done.Value, err
	}))
}
