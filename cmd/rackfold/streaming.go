package main

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/rackfold/rackfold/internal/streaming"
)

func streamingCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:                "streaming -input PATH -output DIR -mapper COMMAND -reducer COMMAND",
		Short:              "Run a Hadoop Streaming job",
		DisableFlagParsing: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			return exitStatus(streaming.Main(cmd.CommandPath(), args, os.Stderr))
		},
	}
	cmd.SetHelpFunc(func(*cobra.Command, []string) { streaming.Main(cmd.CommandPath(), []string{"-help"}, os.Stderr) })
	return cmd
}

func jarCommand() *cobra.Command {
	return &cobra.Command{
		Use:                "jar STREAMING_JAR ARGS",
		Short:              "Run a Streaming job as `hadoop jar` does, for tools such as mrjob; the jar is not read",
		Example:            "  rackfold jar hadoop-streaming.jar -input logs -output counts -mapper 'cut -f1' -reducer 'uniq -c'",
		DisableFlagParsing: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			switch {
			case len(args) == 0 || args[0] == "--help" || args[0] == "-h":
				return cmd.Help()
			case len(args) > 1 && args[1] != "streamjob" && (args[1] == "" || args[1][0] != '-'):
				return errors.New("the jar's program " + args[1] + " is Java, and Rackfold runs only Streaming jobs; `rackfold example` has some of Hadoop's examples")
			default:
				return exitStatus(streaming.Main(cmd.CommandPath(), args[1:], streaming.Log4j{Out: os.Stderr}))
			}
		},
	}
}
