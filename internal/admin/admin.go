// Package admin shows how a cluster stands, under the names of Hadoop's own commands.
package admin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/rackfold/rackfold/internal/hadoop/yarn"
	"github.com/rackfold/rackfold/internal/mount"
	"github.com/rackfold/rackfold/internal/settings"
	"github.com/rackfold/rackfold/internal/storage/hdfs"
)

// ErrUsage is a command line that a command does not know.
var ErrUsage = errors.New("wrong arguments")

// Table writes rows of cells with tabs between, in columns.
func Table(out io.Writer, rows ...string) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	_, err := io.WriteString(table, strings.Join(rows, "\n")+"\n")
	return cmp.Or(err, table.Flush())
}

func findHDFS(store *mount.Table, written string) (*hdfs.Store, string, error) {
	path, err := store.Resolve(written)
	files := store.HDFS(path)
	if err == nil && files == nil {
		err = fmt.Errorf("%s is not on HDFS; point %s at the cluster's settings", path, settings.ConfVariable)
	}
	return files, path, err
}

func size(bytes int64) string { return fmt.Sprintf("%d (%.2f GB)", bytes, float64(bytes)/(1<<30)) }

// Report is dfsadmin -report.
func Report(_ context.Context, store *mount.Table, args []string, out io.Writer) error {
	if !slices.Equal(args, []string{"-report"}) {
		return ErrUsage
	}
	files, _, err := findHDFS(store, "/")
	if err != nil {
		return err
	}
	usage, err := files.Usage()
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(out, "Configured Capacity: %s\nDFS Used: %s\nDFS Remaining: %s\nUnder replicated blocks: %d\nBlocks with corrupt replicas: %d\nMissing blocks: %d\n",
		size(usage.Capacity), size(usage.Used), size(usage.Remaining), usage.UnderReplicated, usage.Corrupt, usage.Missing)
	for _, state := range []string{"Live", "Dead"} {
		nodes, listErr := files.DataNodes(state == "Live")
		if listErr != nil {
			return fmt.Errorf("list the DataNodes: %w; rackfold fsck shows those that hold a file", listErr)
		}
		slices.SortFunc(nodes, func(a, b hdfs.DataNode) int { return cmp.Compare(a.ID.Name, b.ID.Name) })
		text := fmt.Sprintf("\n%s datanodes (%d):\n", state, len(nodes))
		for _, n := range nodes {
			text += fmt.Sprintf("\nName: %s:%d (%s)\nRack: %s\nIn service: %t\nConfigured Capacity: %s\nDFS Used: %s\nDFS Remaining: %s\nDFS Used%%: %.2f%%\nLast contact: %s\n",
				n.ID.IP, n.ID.Port, n.ID.Name, n.Rack, n.AdminState == 0, size(n.Capacity), size(n.Used), size(n.Remaining),
				100*float64(n.Used)/float64(max(n.Capacity, 1)), time.UnixMilli(n.SeenMillis).Format(time.DateTime))
		}
		if err == nil {
			_, err = io.WriteString(out, text)
		}
	}
	return err
}

// Nodes is node -list.
func Nodes(ctx context.Context, store *mount.Table, args []string, out io.Writer) error {
	states := []yarn.NodeState{yarn.NodeRunning}
	if slices.Sort(args); slices.Equal(args, []string{"-all", "-list"}) {
		states = nil
	} else if !slices.Equal(args, []string{"-list"}) {
		return ErrUsage
	}
	nodes, err := nodeManagers(ctx, store.Settings, states...)
	if err != nil {
		return err
	}
	slices.SortFunc(nodes, func(a, b yarn.Node) int { return cmp.Compare(a.ID.String(), b.ID.String()) })
	rows := []string{fmt.Sprint("Total Nodes:", len(nodes)), "Node-Id\tNode-State\tRack\tNode-Http-Address\tContainers\tMiB used\tHealth"}
	for _, n := range nodes {
		rows = append(rows, fmt.Sprintf("%s\t%s\t%s\t%s\t%d\t%d of %d\t%s", n.ID, n.State, n.Rack, n.HTTPAddress, n.Containers, n.Used.MemoryMB, n.Total.MemoryMB, strings.Join(strings.Fields(n.Health), " ")))
	}
	return Table(out, rows...)
}
