package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rackfold/rackfold/internal/streaming"
)

func runCommand() *cobra.Command {
	p := streaming.Pipeline{Params: map[string]string{}}
	cmd := &cobra.Command{
		Use:   "run FILE [NAME=VALUE...]",
		Short: "Run a pipeline of Streaming jobs, and skip the steps that are up to date",
		Example: `  rackfold run pipeline.yaml day=2027-01-31

  # pipeline.yaml
  params:
    day:
  steps:
    count:
      input: logs/${params.day}
      mapper: cut -f1
      reducer: uniq -c
    busy:
      input: step:count
      mapper: awk '$1 > 100'
      output: busy/${params.day}`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("usage: rackfold " + cmd.Use + " (--help says more)")
			}
			p.File = args[0]
			for _, param := range args[1:] {
				name, value, ok := strings.Cut(param, "=")
				if !ok {
					return fmt.Errorf("%q is no parameter; write NAME=VALUE", param)
				}
				p.Params[name] = value
			}
			return exitStatus(p.Main(cmd.CommandPath(), os.Stderr))
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&p.DryRun, "dry-run", false, "print the steps, with their splits and reducers, and run nothing")
	flags.StringVar(&p.Until, "until", "", "run only this `STEP` and those that it needs")
	flags.StringArrayVar(&p.Rerun, "rerun", nil, "run this `STEP` and those after it, even if they look up to date")
	flags.BoolVar(&p.Overwrite, "overwrite", false, "run every step, and replace outputs that other Rackfold jobs wrote too")
	flags.BoolVar(&p.Quiet, "quiet", false, "print only warnings, errors and a summary")
	flags.BoolVar(&p.Background, "background", false, "on YARN, return once the run is accepted")
	flags.StringArrayVarP(&p.Sources.Definitions, "define", "D", nil, "a setting for all steps, as `key=value`")
	flags.StringArrayVar(&p.Sources.Files, "conf", nil, "read settings from this XML `FILE` of Hadoop's")
	return cmd
}
