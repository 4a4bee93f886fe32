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
	"github.com/rackfold/rackfold/internal/settings"
)

type simulation struct {
	seed         uint64
	asJSON, show bool
	definitions  []string
}

func simulateCommand() *cobra.Command {
	var s simulation
	cmd := &cobra.Command{
		Use:   "simulate SCENARIO",
		Short: "Compare locality policies on a simulated cluster",
		Long: "Runs the real scheduler on a simulated cluster, once for each locality policy, or for the one that is set.\n" +
			"SCENARIO is a YAML file, or one of " + strings.Join(sim.Names(), ", ") + ".",
		Example: "  rackfold simulate three-racks\n  rackfold simulate stragglers -D mapreduce.map.speculative=false\n  rackfold simulate small-jobs --show > mine.yaml",
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("simulate takes one scenario: a file, or one of " + strings.Join(sim.Names(), ", "))
			}
			return s.run(cmd.Context(), args[0])
		},
	}
	cmd.Flags().Uint64Var(&s.seed, "seed", 1, "the same seed replays the same run")
	cmd.Flags().BoolVar(&s.asJSON, "json", false, "print the results as JSON")
	cmd.Flags().BoolVar(&s.show, "show", false, "print the scenario, to start one's own from")
	cmd.Flags().StringArrayVarP(&s.definitions, "define", "D", nil, "a setting, as `key=value`")
	return cmd
}

func (s simulation) run(ctx context.Context, name string) error {
	text, err := sim.Text(name)
	if err != nil || s.show {
		_, printErr := os.Stdout.Write(text)
		return errors.Join(err, printErr)
	}
	scenario, err := sim.Parse(text)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	defined, err := settings.Sources{Definitions: s.definitions}.Load()
	if err != nil {
		return err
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
