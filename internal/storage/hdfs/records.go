package hdfs

import (
	"cmp"
	"io/fs"
	"time"

	"github.com/rackfold/rackfold/internal/hadoop/pb"
	"github.com/rackfold/rackfold/internal/storage"
)

// one is a message of one field.
type one[T any] struct {
	Value T `pb:"1"`
}

// Status is a file's or a folder's.
type Status struct {
	Type           int      `pb:"1"`
	Name           string   `pb:"2"`
	Size           int64    `pb:"3"`
	Mode           one[int] `pb:"4"`
	Owner          string   `pb:"5"`
	Group          string   `pb:"6"`
	ModifiedMillis int64    `pb:"7"`
	Replication    int      `pb:"10"`
	BlockSize      int64    `pb:"11"`
	Located        struct {
		Blocks []Block `pb:"2"`
	} `pb:"12"`
	ID          int64        `pb:"13"`
	ErasureCode *erasureCode `pb:"17"`
}

// Block is where part of a file is.
type Block struct {
	ID       BlockID    `pb:"1"`
	Offset   int64      `pb:"2"`
	Replicas []DataNode `pb:"3"`
	Corrupt  bool       `pb:"4"`
}

// BlockID names a block.
type BlockID struct {
	Pool       string `pb:"1"`
	Number     int64  `pb:"2"`
	Generation int64  `pb:"3"`
	Size       int64  `pb:"4"`
}

// DataNode is a report on one.
type DataNode struct {
	ID struct {
		IP   string `pb:"1"`
		Name string `pb:"2"`
		Port int    `pb:"4"`
	} `pb:"1"`
	Capacity   int64  `pb:"2"`
	Used       int64  `pb:"3"`
	Remaining  int64  `pb:"4"`
	SeenMillis int64  `pb:"6"`
	Rack       string `pb:"8"`
	AdminState int    `pb:"10"`
}

// newBlock is a Block to be written, whose parts go back to the daemons as they came.
type newBlock struct {
	ID           BlockID  `pb:"1"`
	Replicas     []pb.Raw `pb:"3"`
	Token        pb.Raw   `pb:"5"`
	StorageTypes []int    `pb:"7"`
	StorageIDs   []string `pb:"8"`
}

const (
	folderType, fileType = 1, 2
	stickyBit            = 0o1000
)

func (s Status) info(path string) storage.Info {
	info := storage.Info{Path: path, Kind: storage.Other, Size: s.Size, Modified: time.UnixMilli(s.ModifiedMillis), Stamp: s.ID, BlockSize: s.BlockSize}
	switch s.Type {
	case folderType:
		info.Kind = storage.Folder
	case fileType:
		info.Kind = storage.Regular
	}
	for _, block := range s.Located.Blocks {
		replicas := make([]storage.Replica, len(block.Replicas))
		for i, node := range block.Replicas {
			replicas[i] = storage.Replica{Host: node.ID.Name, Address: node.ID.IP, Rack: node.Rack}
		}
		info.Blocks = append(info.Blocks, storage.Block{Offset: block.Offset, Replicas: replicas})
	}
	if s.ErasureCode != nil && s.Type == fileType {
		info.Unreadable = s.ErasureCode.refusal()
	}
	return info
}

// erasureCode has only a number if it is built in.
type erasureCode struct {
	Value  string `pb:"1"`
	Number int    `pb:"4"`
}

func (e erasureCode) refusal() string {
	builtIn := map[int]string{1: "RS-6-3-1024k", 2: "RS-3-2-1024k", 3: "RS-LEGACY-6-3-1024k", 4: "XOR-2-1-1024k", 5: "RS-10-4-1024k"}
	return "it is erasure-coded (" + cmp.Or(e.Value, builtIn[e.Number]) + "), which Rackfold cannot read yet; copy it to a folder that keeps replicas"
}

func (s Status) attributes() storage.Attributes {
	mode := fs.FileMode(s.Mode.Value).Perm()
	if s.Mode.Value&stickyBit != 0 {
		mode |= fs.ModeSticky
	}
	return storage.Attributes{Mode: mode, Owner: s.Owner, Group: s.Group, Replication: s.Replication}
}

// IsFolder is false for a file.
func (s Status) IsFolder() bool { return s.Type == folderType }
