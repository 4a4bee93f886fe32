package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rackfold/rackfold/internal/control/events"
	"github.com/rackfold/rackfold/internal/control/history"
	"github.com/rackfold/rackfold/internal/insight/sim"
	"github.com/rackfold/rackfold/internal/jobtool"
	"github.com/rackfold/rackfold/internal/mount"
	"github.com/rackfold/rackfold/internal/settings"
)

type simulation struct {
	seed         uint64
	asJSON, show bool
	definitions  []string
	from         string
	nodes, racks int
}

func simulateCommand() *cobra.Command {
	var s simulation
	cmd := &cobra.Command{
		Use:   "simulate SCENARIO | --from ID",
		Short: "Compare locality policies on a simulated cluster",
		Long: "Runs the real scheduler on a simulated cluster, once for each locality policy, or for the one that is set.\n" +
			"SCENARIO is a YAML file, or one of " + strings.Join(sim.Names(), ", ") + ".",
		Example: "  rackfold simulate three-racks\n  rackfold simulate stragglers -D mapreduce.map.speculative=false\n  rackfold simulate small-jobs --show > mine.yaml\n  rackfold simulate --from job_1700000000000_0001 --nodes 40 -D dfs.replication=3",
		RunE: func(cmd *cobra.Command, args []string) error {
			switch {
			case s.from != "" && len(args) == 0:
				return s.run(cmd.Context(), s.from)
			case s.from != "" || len(args) != 1:
				return errors.New("simulate takes --from ID, or one scenario: a file, or one of " + strings.Join(sim.Names(), ", "))
			case s.nodes != 0 || s.racks != 0:
				return errors.New("--nodes and --racks go with --from; a scenario has its own, which --show prints")
			default:
				return s.run(cmd.Context(), args[0])
			}
		},
	}
	cmd.Flags().Uint64Var(&s.seed, "seed", 1, "the same seed replays the same run")
	cmd.Flags().BoolVar(&s.asJSON, "json", false, "print the results as JSON")
	cmd.Flags().BoolVar(&s.show, "show", false, "print the scenario, to start one's own from")
	cmd.Flags().StringVar(&s.from, "from", "", "take the tasks' sizes and speeds from the job with this `ID`")
	cmd.Flags().IntVar(&s.nodes, "nodes", 0, "with --from, the number of nodes, if not the job's own")
	cmd.Flags().IntVar(&s.racks, "racks", 0, "with --from, the number of racks")
	cmd.Flags().StringArrayVarP(&s.definitions, "define", "D", nil, "a setting, as `key=value`")
	return cmd
}

func (s simulation) text(ctx context.Context, name string, defined settings.Settings) ([]byte, error) {
	if s.from == "" {
		return sim.Text(name)
	}
	onSite, _, err := defined.OnSite()
	if err != nil {
		return nil, err
	}
	job, err := jobtool.Find(ctx, &mount.Table{Settings: onSite}, name)
	if err != nil {
		return nil, err
	}
	return sim.From(job, s.nodes, s.racks)
}

func (s simulation) run(ctx context.Context, name string) error {
	defined, err := settings.Sources{Definitions: s.definitions}.Load()
	if err != nil {
		return err
	}
	text, err := s.text(ctx, name, defined)
	if err != nil || s.show {
		_, printErr := os.Stdout.Write(text)
		return errors.Join(err, printErr)
	}
	scenario, err := sim.Parse(text)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	scenario.Settings = scenario.Settings.With(defined)
	policies, warnings := sim.Policies, scenario.Settings.Warnings()
	if policy, set := settings.LocalityPolicy.Lookup(scenario.Settings); set {
		policies = []string{policy}
	}
	var results []sim.Result
	for _, policy := range policies {
		scenario.Settings[settings.LocalityPolicy.Name] = policy
		result, err := s.record(ctx, scenario, policy)
		if err != nil {
			fmt.Fprintf(os.Stderr, "rackfold: %s, under %s: %v\n", name, policy, err)
			return exitStatus(1)
		}
		results, warnings = append(results, result), append(warnings, result.Warnings...)
	}
	slices.Sort(warnings)
	for _, warning := range slices.Compact(warnings) {
		fmt.Fprintln(os.Stderr, "warning:", warning)
	}
	if s.asJSON {
		return json.NewEncoder(os.Stdout).Encode(results)
	}
	if scenario.About != "" {
		fmt.Printf("%s: %s\n", name, scenario.About)
	}
	return sim.WriteTable(os.Stdout, results)
}

// record runs a scenario as a run of its own in the history.
func (s simulation) record(ctx context.Context, scenario sim.Scenario, policy string) (result sim.Result, err error) {
	runs, err := history.Find(scenario.Settings)
	if err != nil {
		return result, err
	}
	run, err := runs.Begin(func(events.Event) {})
	if err != nil {
		return result, err
	}
	fmt.Fprintf(os.Stderr, "History of %s: %s\n", policy, run.Dir)
	result, err = sim.Simulate(ctx, sim.Run{Scenario: scenario, Seed: s.seed, Started: run.Started, Log: run.Log})
	return result, errors.Join(err, run.Close())
}
