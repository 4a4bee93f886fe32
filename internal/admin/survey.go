package admin

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/rackfold/rackfold/internal/control/driver"
	"github.com/rackfold/rackfold/internal/control/events"
	"github.com/rackfold/rackfold/internal/control/topology"
	"github.com/rackfold/rackfold/internal/hadoop/yarn"
	"github.com/rackfold/rackfold/internal/insight/doctor"
	"github.com/rackfold/rackfold/internal/settings"
	"github.com/rackfold/rackfold/internal/storage"
	"github.com/rackfold/rackfold/internal/storage/hdfs"
)

// Patience with a ResourceManager is far below a job's, which waits for it to restart.
const Patience = 20 * time.Second

func nodeManagers(ctx context.Context, s settings.Settings, states ...yarn.NodeState) ([]yarn.Node, error) {
	if err := settings.CheckSecurity(s); err != nil {
		return nil, err
	}
	addresses, _ := settings.ResourceManagers(s)
	client := yarn.NewClient(addresses, settings.User(s))
	defer client.Close()
	return client.Nodes(ctx, states...)
}

// Survey finds how a cluster stands. Only a superuser may list the DataNodes, so holders adds those that are known.
func Survey(ctx context.Context, s settings.Settings, files *hdfs.Store, holders []storage.Replica) (*doctor.Survey, error) {
	asking, cancel := context.WithTimeout(ctx, Patience)
	defer cancel()
	nodes, err := nodeManagers(asking, s)
	if err != nil {
		return nil, fmt.Errorf("list the NodeManagers: %w", err)
	}
	survey := &doctor.Survey{}
	live, _ := files.DataNodes(true)
	for _, node := range live {
		holders = append(holders, storage.Replica{Host: node.ID.Name, Address: node.ID.IP, Rack: node.Rack})
	}
	dead, _ := files.DataNodes(false)
	for _, node := range dead {
		survey.Dead = append(survey.Dead, node.ID.Name)
	}
	addresses := map[string][]string{}
	known := topology.Topology{Lookup: func(ctx context.Context, name string) ([]string, error) {
		if found := addresses[name]; found != nil {
			return found, nil
		}
		return net.DefaultResolver.LookupHost(ctx, name)
	}}
	find := func(name string) *events.Host {
		numbers, _ := known.Add(asking, name)
		if numbers[0] == len(survey.Hosts) {
			survey.Hosts = append(survey.Hosts, events.Host{Name: name, Address: known.Hosts[numbers[0]].Address})
		}
		return &survey.Hosts[numbers[0]]
	}
	for _, holder := range holders {
		addresses[strings.ToLower(holder.Host)] = []string{holder.Address}
		find(holder.Host).DataRack = holder.Rack
	}
	down := map[string]bool{}
	for _, node := range nodes {
		if host := find(node.ID.Host); node.State == yarn.NodeRunning {
			host.Rack, host.MemoryMB, host.Vcores = node.Rack, node.Total.MemoryMB, node.Total.Vcores
		} else {
			down[host.Name] = true
		}
	}
	for _, name := range slices.Sorted(maps.Keys(down)) {
		if find(name).MemoryMB == 0 { // else it has started again, on another port
			survey.Down = append(survey.Down, name)
		}
	}
	slices.SortFunc(survey.Hosts, func(a, b events.Host) int { return cmp.Compare(a.Name, b.Name) })
	return survey, askRacks(ctx, s, survey)
}

// askRacks leaves the answers out if the script is not on this machine, as it need be only on the daemons'.
func askRacks(ctx context.Context, s settings.Settings, survey *doctor.Survey) error {
	survey.Map = cmp.Or(settings.TopologyScript.Get(s), settings.TopologyTable.Get(s))
	if info, _ := os.Stat(survey.Map); info == nil {
		return nil
	}
	var questions []string
	for _, host := range survey.Hosts {
		questions = append(questions, host.Address, host.Name)
	}
	racks, err := driver.Racks(s)(ctx, questions)
	if err != nil {
		return err
	}
	survey.Answers = map[string]doctor.Answer{}
	for i, host := range survey.Hosts {
		survey.Answers[host.Name] = doctor.Answer{ByAddress: cmp.Or(racks[2*i], topology.DefaultRack), ByName: cmp.Or(racks[2*i+1], topology.DefaultRack)}
	}
	return nil
}
