package doctor

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/rackfold/rackfold/internal/control/events"
	"github.com/rackfold/rackfold/internal/control/topology"
	"github.com/rackfold/rackfold/internal/settings"
	"github.com/rackfold/rackfold/internal/storage"
)

// Survey is what only a live cluster can tell.
type Survey struct {
	Hosts []events.Host
	// Dead has the DataNodes, and Down the NodeManagers' hosts, that are known and do not run.
	Dead, Down []string
	// Map is the topology script or table on this machine, if there is one, and Answers has its racks by host.
	Map     string
	Answers map[string]Answer
}

// Answer is a host's rack when it is asked for in each way.
type Answer struct{ ByAddress, ByName string }

// Block is some input, and the live hosts that hold it.
type Block struct {
	File  string
	Bytes int64
	Hosts []string
}

// Input is data on a cluster.
type Input struct {
	Blocks []Block
	Hosts  []events.Host
	Survey *Survey // may be nil
	// partial is set if Hosts has only those that ran a task.
	partial bool
}

func runsWorkers(host events.Host) bool { return host.MemoryMB > 0 }

// Check finds the faults of the topology, and then those of the replicas.
func (in Input) Check() []Finding {
	return present(cmp.Or(in.namesOnly(), in.defaultRack()), in.disagreement(), in.staleMap(), in.oneReplica(), in.deadNodes(), in.noNodeManager())
}

const restart = "Then restart the NameNode and the ResourceManager, which keep the racks that they first saw."

// describe names the hosts of which tell has something to say.
func describe(hosts []events.Host, tell func(events.Host) string) (told []string) {
	for _, host := range hosts {
		if text := tell(host); text != "" {
			told = append(told, text)
		}
	}
	return told
}

func when(condition bool, format string, args ...any) string {
	if !condition {
		return ""
	}
	return fmt.Sprintf(format, args...)
}

func (in Input) defaultRack() *Finding {
	unplaced := describe(in.Hosts, func(h events.Host) string {
		return when(h.Rack == topology.DefaultRack || h.DataRack == topology.DefaultRack, "%s", h.Name)
	})
	switch {
	case len(unplaced) == 0 || len(in.Hosts) < 2:
		return nil
	case len(unplaced) < len(in.Hosts):
		return &Finding{
			Name: "default-rack", Title: "Some hosts have no rack", Evidence: []string{fmt.Sprintf("In %s: %s.", topology.DefaultRack, some(unplaced))},
			Advice: "Add their addresses to the topology script or table. " + restart,
		}
	default:
		return &Finding{
			Name: "no-topology", Title: "The cluster knows no racks",
			Evidence: []string{fmt.Sprintf("All %d hosts are in %s, so any remote read counts as rack-local, and replicas are not spread over racks.", len(unplaced), topology.DefaultRack)},
			Advice:   fmt.Sprintf("Unless they do share one switch, set %s in core-site.xml to a script that prints a rack for each address. %s", settings.TopologyScript.Name, restart),
		}
	}
}

func (in Input) disagreement() *Finding {
	hosts := describe(in.Hosts, func(h events.Host) string {
		return when(h.Rack != "" && h.DataRack != "" && h.Rack != h.DataRack, "%s is in %s to HDFS but %s to YARN", h.Name, h.DataRack, h.Rack)
	})
	if hosts == nil {
		return nil
	}
	return &Finding{Name: "racks-disagree", Title: "HDFS and YARN disagree about racks", Evidence: []string{some(hosts) + "."}, Advice: "Give both the same topology script. " + restart}
}

func (in Input) answered(tell func(events.Host, Answer) string) []string {
	if in.Survey == nil {
		return nil
	}
	return describe(in.Survey.Hosts, func(h events.Host) string {
		if answer, asked := in.Survey.Answers[h.Name]; asked {
			return tell(h, answer)
		}
		return ""
	})
}

func (in Input) namesOnly() *Finding {
	hosts := in.answered(func(h events.Host, a Answer) string {
		return when(a.ByAddress == topology.DefaultRack && a.ByName != topology.DefaultRack, "%s is in %s but %s is unknown", h.Name, a.ByName, h.Address)
	})
	if hosts == nil {
		return nil
	}
	return &Finding{
		Name: "names-not-addresses", Title: "The topology knows hosts by name, but Hadoop asks by address",
		Evidence: []string{fmt.Sprintf("In %s, %s.", in.Survey.Map, some(hosts))}, Advice: "Add the addresses. " + restart,
	}
}

func (in Input) staleMap() *Finding {
	hosts := in.answered(func(h events.Host, a Answer) string {
		isStale := func(rack string) bool { return rack != "" && rack != a.ByAddress }
		return cmp.Or(
			when(isStale(h.DataRack), "%s is in %s but the NameNode has %s", h.Name, a.ByAddress, h.DataRack),
			when(isStale(h.Rack), "%s is in %s but the ResourceManager has %s", h.Name, a.ByAddress, h.Rack))
	})
	if hosts == nil {
		return nil
	}
	return &Finding{
		Name: "stale-topology", Title: "The daemons hold a stale map of the racks",
		Evidence: []string{fmt.Sprintf("By %s, %s.", in.Survey.Map, some(hosts))}, Advice: "See that their machines have this same file. " + restart,
	}
}

func blockBytes(b Block) float64 { return float64(b.Bytes) }

// replicate returns the commands that give some blocks' files three replicas.
func replicate(blocks []Block) (commands []string) {
	files, folders := map[string]bool{}, map[string]bool{}
	for _, block := range blocks {
		if files[cmp.Or(block.File, "PATH")] = true; block.File != "" { // a .jhist names none
			folders[storage.Dir(block.File)] = true
		}
	}
	if len(files) > 3 {
		files = folders
	}
	for _, path := range slices.Sorted(maps.Keys(files))[:min(len(files), 3)] {
		commands = append(commands, "rackfold fs -setrep -w 3 "+quote(path))
	}
	return commands
}

func (in Input) oneReplica() *Finding {
	single := filter(in.Blocks, func(b Block) bool { return len(b.Hosts) == 1 })
	if len(in.Hosts) < 2 || len(single) == 0 || sum(single, blockBytes) < healthyLocality*sum(in.Blocks, blockBytes) {
		return nil
	}
	return &Finding{
		Name: "one-replica", Title: "The input has one replica",
		Evidence: []string{fmt.Sprintf("%d of %d blocks are on one host only, so no wait helps when that host is busy.", len(single), len(in.Blocks))},
		Advice:   "Give it three, and write it with " + define(settings.Replication, 3) + " from now on.", Fix: replicate(single),
	}
}

// deadNodes takes any evidence that is known already.
func (in Input) deadNodes(evidence ...string) *Finding {
	lost := filter(in.Blocks, func(b Block) bool { return len(b.Hosts) == 0 })
	f := &Finding{Name: "dead-nodes", Title: "Some replicas are on dead nodes", Evidence: evidence, Advice: "Start their DataNodes again. On each:", Fix: []string{"hdfs --daemon start datanode"}}
	if in.Survey != nil && len(in.Survey.Dead) > 0 {
		f.Evidence = append(f.Evidence, fmt.Sprintf("Dead now: %s.", some(in.Survey.Dead)))
	}
	if len(lost) > 0 {
		f.Evidence = append(f.Evidence, fmt.Sprintf("%d of %d blocks have no live replica; the first is in %q.", len(lost), len(in.Blocks), lost[0].File))
	}
	if f.Evidence == nil {
		return nil
	}
	return f
}

// Reach is the bytes that could be read at each level of locality, if every NodeManager had room.
func (in Input) Reach() (byLevel map[string]float64, stranded []Block) {
	hosts, racks := map[string]events.Host{}, map[string]bool{}
	for _, host := range in.Hosts {
		if hosts[host.Name] = host; runsWorkers(host) {
			racks[host.Rack] = true
		}
	}
	byLevel = map[string]float64{}
	for _, block := range in.Blocks {
		level := events.OffSwitch
		if slices.ContainsFunc(block.Hosts, func(name string) bool { return runsWorkers(hosts[name]) }) {
			level = events.NodeLocal
		} else if slices.ContainsFunc(block.Hosts, func(name string) bool { return racks[hosts[name].DataRack] }) {
			level = events.RackLocal
		}
		if len(block.Hosts) > 0 {
			if byLevel[level] += float64(block.Bytes); level != events.NodeLocal {
				stranded = append(stranded, block)
			}
		}
	}
	return byLevel, stranded
}

func (in Input) noNodeManager() *Finding {
	_, stranded := in.Reach()
	if len(stranded) == 0 || in.partial {
		return nil
	}
	holders := map[string]bool{}
	for _, block := range stranded {
		for _, host := range block.Hosts {
			holders[host] = true
		}
	}
	f := &Finding{
		Name: "no-nodemanager", Title: "Some input is only on hosts that run no NodeManager",
		Evidence: []string{fmt.Sprintf("%s of it is only on %s.", percent(sum(stranded, blockBytes), sum(in.Blocks, blockBytes)), some(slices.Sorted(maps.Keys(holders))))},
		Advice:   "Start a NodeManager there, under a name that has the DataNode's address, or add replicas.", Fix: replicate(stranded),
	}
	if in.Survey != nil && len(in.Survey.Down) > 0 {
		f.Evidence = append(f.Evidence, fmt.Sprintf("NodeManagers that are down now: %s.", some(in.Survey.Down)))
	}
	return f
}
