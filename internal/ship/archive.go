package ship

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"
	"time"

	"github.com/klauspost/compress/gzip"
)

// member is one entry of an archive.
type member struct {
	name     string
	kind     byte   // one of tar's types
	target   string // of a link
	modified time.Time
	content  io.Reader
}

// archiveReader hands each member of an archive to visit.
type archiveReader func(archive *os.File, visit func(member) error) error

// unpacker returns nil for a file that is copied as it is.
func (f File) unpacker() archiveReader {
	if info, err := os.Stat(f.Path); !f.Archive || err == nil && info.IsDir() {
		return nil
	}
	switch name := strings.ToLower(f.Path); {
	case strings.HasSuffix(name, ".jar"), strings.HasSuffix(name, ".zip"):
		return readZip
	case strings.HasSuffix(name, ".tar"), strings.HasSuffix(name, ".tar.gz"), strings.HasSuffix(name, ".tgz"):
		return readTar
	}
	return nil
}

// WriteTar packs a folder of shipped files.
func WriteTar(w io.Writer, folder fs.FS) error {
	buffered := bufio.NewWriterSize(w, 256<<10)
	archive := tar.NewWriter(buffered)
	return errors.Join(archive.AddFS(folder), archive.Close(), buffered.Flush())
}

// readTar goes by content to tell whether the archive is compressed, as tar does.
func readTar(archive *os.File, visit func(member) error) error {
	buffered := bufio.NewReader(archive)
	magic, err := buffered.Peek(2)
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	var in io.Reader = buffered
	if string(magic) == "\x1f\x8b" {
		if in, err = gzip.NewReader(buffered); err != nil {
			return err
		}
	}
	for members := tar.NewReader(in); ; {
		header, err := members.Next()
		if errors.Is(err, io.EOF) {
			_, err = io.Copy(io.Discard, in) // gzip's checksum comes after tar's end
			return err
		}
		if err != nil {
			return err
		}
		if err := visit(member{header.Name, header.Typeflag, header.Linkname, header.ModTime, members}); err != nil {
			return err
		}
	}
}

func readZip(archive *os.File, visit func(member) error) error {
	info, err := archive.Stat()
	if err != nil {
		return err
	}
	members, err := zip.NewReader(archive, info.Size())
	if err != nil {
		return err
	}
	for _, file := range members.File {
		if err := visitZipped(file, visit); err != nil {
			return err
		}
	}
	return nil
}

const longestLinkTarget = 4096

func visitZipped(file *zip.File, visit func(member) error) error {
	content, err := file.Open()
	if err != nil {
		return err
	}
	defer content.Close() //nolint:errcheck // only read
	m := member{name: file.Name, kind: tar.TypeReg, modified: file.Modified, content: content}
	switch {
	case file.Mode().IsDir():
		m.kind = tar.TypeDir
	case file.Mode()&fs.ModeSymlink != 0:
		target, err := io.ReadAll(io.LimitReader(content, longestLinkTarget))
		if err != nil {
			return err
		}
		m.kind, m.target = tar.TypeSymlink, string(target)
	}
	return visit(m)
}
