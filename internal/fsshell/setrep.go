package fsshell

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/rackfold/rackfold/internal/storage"
)

// setrep always takes in all of a folder, so -R changes nothing. A local disk keeps one copy.
func (c *call) setrep() error {
	replicas, err := strconv.ParseInt(c.args[0], 10, 16)
	if err != nil || replicas < 1 {
		return usageError(fmt.Sprintf("Illegal replication %q, a positive integer expected", c.args[0]))
	}
	var changed []item
	var set func(item) error
	set = func(it item) error {
		if it.isFolder() {
			children, err := it.children()
			c.each(children, set)
			return err
		}
		if files := c.table.HDFS(it.Path); files != nil {
			if err := files.SetReplication(it.Path, int(replicas)); err != nil {
				return about(it.name, err)
			}
		}
		changed = append(changed, it)
		return c.println(fmt.Sprintf("Replication %d set: %s", replicas, it.name))
	}
	if c.each(c.expandAll(c.Store, c.args[1:]), set); c.flags["-w"] {
		c.each(changed, func(it item) error { return c.awaitReplicas(it, int(replicas)) })
	}
	return nil
}

func (c *call) awaitReplicas(it item, replicas int) error {
	if files := c.table.HDFS(it.Path); files != nil {
		if nodes, err := files.DataNodes(true); err == nil && len(nodes) < replicas {
			return about(it.name, problem(fmt.Sprintf("%d replicas need more than the %d live DataNodes", replicas, len(nodes))))
		}
	}
	for ; ; time.Sleep(time.Second) {
		info, err := it.store.Stat(it.Path)
		if err != nil {
			return about(it.name, err)
		}
		if !slices.ContainsFunc(info.Blocks, func(b storage.Block) bool { return len(b.Replicas) != replicas }) {
			return c.println(fmt.Sprintf("Waiting for %s ... done", it.name))
		}
	}
}
