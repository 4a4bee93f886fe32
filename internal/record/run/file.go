package run

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
)

// Extent locates a segment in its file. Raw is what its length would be without compression.
type Extent struct{ Offset, Raw, Stored int64 }

// Segment is one partition's run, in a file or in memory.
type Segment struct {
	Path string // empty if Data holds it
	Data []byte
	Extent
	// LargestBlock bounds the memory that reading one block takes.
	LargestBlock int64
}

// Footprint bounds the memory that an open Reader of the segment holds.
func (s Segment) Footprint() int64 {
	if s.Raw == s.Stored {
		return min(s.LargestBlock, s.Stored)
	}
	return min(s.LargestBlock, s.Raw+s.Stored)
}

// File describes a run file.
type File struct {
	Path         string
	Index        Index
	LargestBlock int64
	// Digest comes from the segments' lengths and checksums.
	Digest uint64
}

// WriteFile is Write to a new private file. Scratch data is never synced.
func WriteFile(path string, compression Compression, partitions int, fill Fill) (File, error) {
	dst, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o640)
	if err != nil {
		return File{}, err
	}
	file, err := Write(dst, compression, partitions, fill)
	file.Path = path
	return file, errors.Join(err, dst.Close())
}

// Segment returns one partition's run.
func (f File) Segment(partition int) Segment {
	return Segment{Path: f.Path, Extent: f.Index[partition], LargestBlock: f.LargestBlock}
}

// Size returns the file's length.
func (f File) Size() int64 {
	last := f.Index[len(f.Index)-1]
	return last.Offset + last.Stored
}

// Index locates each partition's segment.
type Index []Extent

const (
	indexEntrySize   = 24
	indexTrailerSize = 8
)

// Encode gives the index Hadoop's layout, which its shuffle service can read.
func (index Index) Encode() []byte {
	data := make([]byte, 0, len(index)*indexEntrySize+indexTrailerSize)
	for _, extent := range index {
		for _, field := range [...]int64{extent.Offset, extent.Raw, extent.Stored} {
			data = binary.BigEndian.AppendUint64(data, uint64(field))
		}
	}
	return binary.BigEndian.AppendUint64(data, uint64(crc32.ChecksumIEEE(data)))
}

// Locate checks an encoded index and returns one partition's entry.
func Locate(index []byte, partition int) (Extent, error) {
	entries := len(index) - indexTrailerSize
	if entries < 0 || entries%indexEntrySize != 0 ||
		binary.BigEndian.Uint64(index[entries:]) != uint64(crc32.ChecksumIEEE(index[:entries])) {
		return Extent{}, fmt.Errorf("%w index", ErrCorrupt)
	}
	if partition < 0 || partition >= entries/indexEntrySize {
		return Extent{}, fmt.Errorf("no partition %d in an index of %d", partition, entries/indexEntrySize)
	}
	field := func(i int) int64 { return int64(binary.BigEndian.Uint64(index[partition*indexEntrySize+8*i:])) }
	return Extent{Offset: field(0), Raw: field(1), Stored: field(2)}, nil
}
