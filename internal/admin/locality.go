package admin

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/rackfold/rackfold/internal/control/events"
	"github.com/rackfold/rackfold/internal/insight/doctor"
	"github.com/rackfold/rackfold/internal/mount"
	"github.com/rackfold/rackfold/internal/record/format"
	"github.com/rackfold/rackfold/internal/storage"
)

// Locality shows how near to an input a job could run, and what stands in the way.
func Locality(ctx context.Context, store *mount.Table, args []string, out io.Writer) error {
	if len(args) != 1 || strings.HasPrefix(args[0], "-") {
		return ErrUsage
	}
	files, _, err := findHDFS(store, args[0])
	if err != nil {
		return err
	}
	listed, err := format.List(store, args[0], format.ReadSubfolders)
	if err != nil {
		return err
	}
	var input doctor.Input
	var total float64
	holders, held := map[storage.Replica]bool{}, map[string]float64{}
	for _, file := range listed {
		for i, block := range file.Blocks {
			end := file.Size
			if i+1 < len(file.Blocks) {
				end = file.Blocks[i+1].Offset
			}
			placed := doctor.Block{File: file.Path, Bytes: end - block.Offset}
			for _, replica := range block.Replicas {
				holders[replica], placed.Hosts = true, append(placed.Hosts, replica.Host)
				held[replica.Host] += float64(placed.Bytes)
			}
			input.Blocks, total = append(input.Blocks, placed), total+float64(placed.Bytes)
		}
	}
	if total == 0 {
		return fmt.Errorf("%s holds no data", args[0])
	}
	if input.Survey, err = Survey(ctx, store.Settings, files, slices.Collect(maps.Keys(holders))); err != nil {
		return err
	}
	input.Hosts = input.Survey.Hosts
	rows := []string{fmt.Sprintf("%d files, %d blocks, %s\n", len(listed), len(input.Blocks), doctor.Size(total)), "Rack\tHost\tReplicas\tOf the input\tNodeManager"}
	rows = append(rows, replicaRows(input.Hosts, held, total)...)
	reach, _ := input.Reach()
	rows = append(rows, fmt.Sprintf("\nAt best %.1f%% is node-local, %.1f%% rack-local and %.1f%% off-switch.",
		100*reach[events.NodeLocal]/total, 100*reach[events.RackLocal]/total, 100*reach[events.OffSwitch]/total))
	findings := cmp.Or(doctor.Text(input.Check()), "The topology and the replicas are sound.\n")
	if err = Table(out, rows...); err == nil {
		_, err = io.WriteString(out, findings)
	}
	return err
}

func replicaRows(hosts []events.Host, held map[string]float64, total float64) (rows []string) {
	byRack := map[string][]events.Host{}
	for _, host := range hosts {
		rack := cmp.Or(host.DataRack, host.Rack, "unknown")
		byRack[rack] = append(byRack[rack], host)
	}
	for _, rack := range slices.Sorted(maps.Keys(byRack)) {
		first, inRack := len(rows), 0.0
		for _, host := range byRack[rack] {
			manager := "none"
			if host.MemoryMB > 0 {
				manager = fmt.Sprintf("%d MiB, %d cores", host.MemoryMB, host.Vcores)
			}
			inRack += held[host.Name]
			rows = append(rows, fmt.Sprintf("\t%s\t%s\t%.0f%%\t%s", doctor.Printable(host.Name), doctor.Size(held[host.Name]), 100*held[host.Name]/total, manager))
		}
		rows = slices.Insert(rows, first, fmt.Sprintf("%s\t\t%s\t\t", doctor.Printable(rack), doctor.Size(inRack)))
	}
	return rows
}
