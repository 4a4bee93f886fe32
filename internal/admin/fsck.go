package admin

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/rackfold/rackfold/internal/mount"
	"github.com/rackfold/rackfold/internal/storage"
	"github.com/rackfold/rackfold/internal/storage/hdfs"
)

// check is one run of fsck.
type check struct {
	files *hdfs.Store
	out   *bufio.Writer
	// Each of the options shows more than the one before.
	detail int

	size, fileCount, blocks, replicas, under, missing int64
	nodes, racks                                      map[string]bool
}

var details = []string{"", "-files", "-blocks", "-locations", "-racks"}

// Fsck fails if a block has no good replica.
func Fsck(_ context.Context, store *mount.Table, args []string, out io.Writer) error {
	c := &check{out: bufio.NewWriter(out), nodes: map[string]bool{}, racks: map[string]bool{}}
	args = slices.DeleteFunc(args, func(arg string) bool {
		c.detail = max(c.detail, slices.Index(details, arg))
		return slices.Contains(details, arg)
	})
	if len(args) != 1 || strings.HasPrefix(args[0], "-") {
		return ErrUsage
	}
	files, path, err := findHDFS(store, args[0])
	var status hdfs.Status
	if c.files = files; err == nil {
		status, err = files.Status(path)
	}
	if err == nil {
		err = c.visit(path, status)
	}
	if err != nil {
		return err
	}
	verdict := "HEALTHY"
	if c.missing > 0 {
		verdict, err = "CORRUPT", fmt.Errorf("%d blocks have no good replica", c.missing)
	}
	c.printf(0, "\nTotal size: %d B\nTotal files: %d\nTotal blocks: %d\nUnder-replicated blocks: %d\nMissing or corrupt blocks: %d\nAverage block replication: %.1f\n",
		c.size, c.fileCount, c.blocks, c.under, c.missing, float64(c.replicas)/float64(max(c.blocks, 1)))
	c.printf(0, "DataNodes that hold them: %d, in %d racks\n\nThe filesystem under path '%s' is %s\n", len(c.nodes), len(c.racks), args[0], verdict)
	return cmp.Or(c.out.Flush(), err)
}

func (c *check) printf(detail int, format string, args ...any) {
	if c.detail >= detail {
		_, _ = fmt.Fprintf(c.out, format, args...) // Flush reports it
	}
}

func (c *check) visit(path string, status hdfs.Status) error {
	_, name := storage.Split(path)
	if !status.IsFolder() {
		c.visitFile(name, status)
		return nil
	}
	c.printf(1, "%s <dir>\n", name)
	entries, err := c.files.Entries(path)
	for _, entry := range entries {
		if err == nil {
			err = c.visit(storage.Join(path, entry.Name), entry)
		}
	}
	return err
}

func (c *check) visitFile(name string, status hdfs.Status) {
	kept := fmt.Sprint("replicated: replication=", status.Replication)
	if status.ErasureCode != nil {
		kept = "erasure-coded: policy=" + status.ErasureCode.Value
	}
	c.size, c.fileCount = c.size+status.Size, c.fileCount+1
	c.printf(1, "%s %d bytes, %s, %d block(s)\n", name, status.Size, kept, len(status.Located.Blocks))
	for i, block := range status.Located.Blocks {
		var places []string
		for _, node := range block.Replicas {
			place := fmt.Sprintf("%s:%d (%s)", node.ID.IP, node.ID.Port, node.ID.Name)
			if c.nodes[place], c.racks[node.Rack] = true, true; c.detail == len(details)-1 {
				place = node.Rack + "/" + place
			}
			places = append(places, place)
		}
		c.blocks, c.replicas = c.blocks+1, c.replicas+int64(len(places))
		c.printf(2, "%d. blk_%d_%d len=%d Live_repl=%d", i, block.ID.Number, block.ID.Generation, block.ID.Size, len(places))
		c.printf(3, " [%s]", strings.Join(places, ", "))
		c.printf(2, "\n")
		if block.Corrupt || len(places) == 0 {
			c.missing++
			c.printf(0, "%s: block %d is MISSING or CORRUPT\n", name, i)
		} else if len(places) < status.Replication {
			c.under++
			c.printf(0, "%s: block %d has %d of %d replicas\n", name, i, len(places), status.Replication)
		}
	}
}
