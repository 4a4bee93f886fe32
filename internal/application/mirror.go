package application

import (
	"errors"
	"io"
	"os"
	"sync"
	"time"

	"github.com/rackfold/rackfold/internal/storage/hdfs"
)

const (
	mirrorPause = 20 * time.Millisecond
	mirrorTries = 4
)

// mirror is a growing file on HDFS that others read as it grows. A write never waits for HDFS: it goes
// to a copy on this node, from which the file is also made again if its DataNodes fail.
type mirror struct {
	files   *hdfs.Store
	path    string
	copy    *os.File
	changed chan struct{}

	mu     sync.Mutex
	writer *hdfs.Writer
	sent   int64
	closed bool
}

// newMirror replaces the file, once there is more to it than its start.
func newMirror(files *hdfs.Store, path, scratch string, start []byte) (*mirror, error) {
	local, err := os.CreateTemp(scratch, "mirror-")
	if err == nil {
		_, err = local.Write(start)
	}
	if err != nil {
		return nil, err
	}
	m := &mirror{files: files, path: path, copy: local, changed: make(chan struct{}, 1)}
	go func() {
		for start := time.Now(); ; time.Sleep(min(mirrorPause+time.Since(start)/100, maxPause)) {
			<-m.changed
			_ = m.Sync() // the next one tries again, and a commit waits for one that succeeds
		}
	}()
	return m, nil
}

func (m *mirror) Write(p []byte) (int, error) {
	n, err := m.copy.Write(p)
	select {
	case m.changed <- struct{}{}:
	default:
	}
	return n, err
}

// Sync returns once HDFS has all that was written.
func (m *mirror) Sync() (err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for range mirrorTries {
		if err = m.send(); err == nil {
			break
		}
	}
	return err
}

func (m *mirror) send() error {
	info, err := m.copy.Stat()
	if err != nil || info.Size() == m.sent || m.closed {
		return err
	}
	partial := ""
	if m.writer == nil {
		partial = hdfs.Partial(m.path)
		if m.writer, err = m.files.NewWriter(partial, 0); err != nil {
			return err
		}
	}
	if _, err = io.Copy(m.writer, io.NewSectionReader(m.copy, m.sent, info.Size()-m.sent)); err == nil {
		err = m.writer.Sync()
	}
	if err == nil && partial != "" {
		err = m.files.Rename(partial, m.path, true)
	}
	if m.sent = info.Size(); err != nil {
		m.writer.Abandon()
		if m.writer, m.sent = nil, 0; partial != "" {
			err = errors.Join(err, m.files.Remove(partial))
		}
	}
	return err
}

func (m *mirror) Close() error {
	err := m.Sync()
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.closed = true; m.writer != nil {
		_ = m.writer.Close() // readers have it all, and HDFS closes it when the lease ends
	}
	return err
}
