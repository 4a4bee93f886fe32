package hdfs

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"sync"
	"time"

	library "github.com/colinmarc/hdfs/v2"

	"github.com/rackfold/rackfold/internal/hadoop/ipc"
	"github.com/rackfold/rackfold/internal/impatient"
	"github.com/rackfold/rackfold/internal/storage"
)

const (
	dialTimeout, dataTimeout = 10 * time.Second, time.Minute
	// A read is tried again with fresh locations, which also covers a NameNode's failover.
	readTries, firstReadPause = 6, 100 * time.Millisecond
	// A gap up to this size is cheaper to read than to seek over.
	maxGap = 256 << 10
)

func dialNameNode(ctx context.Context, network, address string) (net.Conn, error) {
	socket, err := (&net.Dialer{Timeout: dialTimeout}).DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	return ipc.Bounded(socket), nil
}

func dialDataNode(ctx context.Context, network, address string) (net.Conn, error) {
	return impatient.Dial(ctx, network, address, dialTimeout, dataTimeout)
}

// reading is what a Store's files share.
type reading struct {
	mu sync.Mutex
	// client is made once, since each calls the NameNode every second.
	client *library.Client
	// spare is the last file that was closed. The library fetches all of a file's locations for each
	// reader, which a worker that maps many of its splits must not repeat.
	spare *file
}

func (r *reading) close() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.client != nil {
		_ = r.client.Close() // it has only read
	}
	r.client, r.spare = nil, nil
}

func (s *Store) library() (client *library.Client, err error) {
	r := &s.reading
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.client != nil {
		return r.client, nil
	}
	// library.New would take a container's credentials for a login to HDFS.
	client, err = library.NewClient(library.ClientOptions{
		Addresses: s.NameNodes, User: s.User, UseDatanodeHostname: s.ByName, DatanodeDialFunc: dialDataNode,
		NamenodeDialFunc: dialNameNode, NamenodeReadTimeout: dataTimeout, NamenodeWriteTimeout: dataTimeout,
	})
	if err != nil {
		return nil, err
	}
	if _, err = client.ServerDefaults(); err != nil { // it caches these without a lock
		return nil, errors.Join(err, client.Close())
	}
	r.client = client
	return client, nil
}

// identity changes with a file's content.
type identity struct{ id, size, modified int64 }

type file struct {
	store *Store
	uri   string
	identity

	mu       sync.Mutex
	reader   *library.FileReader // nil until the first read, and after a failure
	position int64
}

// Open implements storage.Store.
func (s *Store) Open(uri string) (storage.File, error) {
	status, err := s.status("getFileInfo", uri)
	if err != nil {
		return nil, err
	}
	if status.ErasureCode != nil {
		return nil, &fs.PathError{Op: "open", Path: uri, Err: errors.New(status.ErasureCode.refusal())}
	}
	f := &file{store: s, uri: uri, identity: identity{status.ID, status.Size, status.ModifiedMillis}}
	s.reading.mu.Lock()
	defer s.reading.mu.Unlock()
	if spare := s.reading.spare; spare != nil && spare.identity == f.identity {
		f.reader, f.position, s.reading.spare = spare.reader, f.size, nil
	}
	return f, nil
}

func (f *file) ReadAt(p []byte, offset int64) (n int, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	want := p[:max(min(int64(len(p)), f.size-offset), 0)]
	for tries := 1; n < len(want); tries++ {
		if n, err = f.read(want, offset); err == nil {
			break
		}
		if f.reader != nil {
			_ = f.reader.Close() // it has only read
		}
		if f.reader, n = nil, 0; tries == readTries || errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) {
			return 0, fmt.Errorf("read %s at offset %d: %w", f.uri, offset, err)
		}
		time.Sleep(firstReadPause << (tries - 1))
	}
	if n < len(p) {
		return n, io.EOF
	}
	return n, nil
}

func (f *file) read(p []byte, offset int64) (n int, err error) {
	if f.reader == nil {
		if err := f.connect(); err != nil {
			return 0, err
		}
	}
	if gap := offset - f.position; gap > 0 && gap <= maxGap {
		_, err = io.CopyN(io.Discard, f.reader, gap)
	} else if gap != 0 {
		if err = f.disconnect(); err == nil {
			_, err = f.reader.Seek(offset, io.SeekStart)
		}
	}
	if err == nil {
		n, err = io.ReadFull(f.reader, p)
	}
	if f.position = offset + int64(n); errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = errors.New("its replicas end early") // which no caller may take for the file's end
	}
	return n, err
}

func (f *file) connect() error {
	client, err := f.store.library()
	if err != nil {
		return err
	}
	if f.reader, err = client.Open(f.store.inside(f.uri)); err != nil {
		return err
	}
	if f.position = 0; int64(f.reader.Stat().Sys().(*library.FileStatus).GetFileId()) != f.id {
		return fmt.Errorf("another file has taken its name: %w", fs.ErrNotExist)
	}
	return nil
}

// disconnect comes before each seek. The library takes some seeks to another block for a skip within
// this one, and then gives the wrong bytes. It never does so for a seek to the end.
func (f *file) disconnect() error {
	_, err := f.reader.Seek(f.size, io.SeekStart)
	return err
}

func (f *file) Close() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.reader == nil {
		return nil
	}
	if f.position == f.size || f.disconnect() != nil {
		return f.reader.Close()
	}
	r := &f.store.reading
	r.mu.Lock()
	defer r.mu.Unlock()
	r.spare, f.reader = &file{identity: f.identity, reader: f.reader}, nil
	return nil
}
