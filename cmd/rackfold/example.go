package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rackfold/rackfold"
	"github.com/rackfold/rackfold/examples"
)

type example struct {
	use, summary string
	plan         any
	run          func(name string, args []string) int
}

func newExample[A any](use, summary string, plan func(*rackfold.Plan, A)) example {
	return example{use, summary, plan, func(name string, args []string) int { return rackfold.Command(name, plan, args) }}
}

var allExamples = []example{
	newExample("wordcount IN OUT", "Count the words", examples.WordCount),
	newExample("sort IN OUT", "Sort lines by the text before their first tab", examples.Sort),
	newExample("grep IN OUT REGEX", "Count each match of a regular expression, commonest first", examples.Grep),
	newExample("secondarysort IN OUT", "Rank each key's numbers", examples.SecondarySort),
	newExample("join LEFT RIGHT OUT", "Join lines on the text before their first tab", examples.Join),
	newExample("logstats IN OUT", "Find each page's daily percentiles in JSON Lines of time, page and ms", examples.LogStats),
	newExample("teragen ROWS OUT", "Write the records of Hadoop's TeraSort benchmark", examples.TeraGen),
	newExample("terasort IN OUT", "Sort those records", examples.TeraSort),
	newExample("teravalidate IN OUT", "Check their order, and sum their checksums", examples.TeraValidate),
}

func examplePlans() []any {
	var plans []any
	for _, e := range allExamples {
		plans = append(plans, e.plan)
	}
	return plans
}

func exampleCommand() *cobra.Command {
	var names []string
	parent := &cobra.Command{
		Use:                "example NAME [-D key=value] ARGS",
		Short:              "Run one of the built-in jobs",
		Example:            "  rackfold example wordcount README.md out\n  rackfold example sort -D mapreduce.job.reduces=4 'logs/*.tsv' sorted",
		DisableFlagParsing: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return fmt.Errorf("name an example: %s", strings.Join(names, ", "))
			}
			if args[0] == "--help" || args[0] == "-h" {
				return cmd.Help()
			}
			return fmt.Errorf("there is no example %q; there are %s", args[0], strings.Join(names, ", "))
		},
	}
	for _, e := range allExamples {
		command := &cobra.Command{
			Use:                e.use,
			Short:              e.summary,
			DisableFlagParsing: true, // a job program reads its own, Hadoop's -conf among them
			RunE:               func(cmd *cobra.Command, args []string) error { return exitStatus(e.run(cmd.CommandPath(), args)) },
		}
		names = append(names, command.Name())
		parent.AddCommand(command)
	}
	parent.SuggestFor = names
	return parent
}
