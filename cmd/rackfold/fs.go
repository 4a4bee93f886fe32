package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/rackfold/rackfold/internal/fsshell"
)

func fsCommand() *cobra.Command {
	return &cobra.Command{
		Use:                "fs -COMMAND ARGS",
		Short:              "List, print, copy and remove files, as hadoop fs does",
		Example:            "  rackfold fs -ls out\n  rackfold fs -text 'out/part-*'",
		DisableFlagParsing: true,
		RunE: func(_ *cobra.Command, args []string) error {
			shell := fsshell.Shell{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}
			return exitStatus(shell.Run(args))
		},
	}
}
