package main

import (
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// hadoopVersion is the release whose command line we stand for.
const hadoopVersion = "3.4.2"

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print the version",
		Example: "  rackfold version",
		Args:    cobra.NoArgs,
		Run: func(*cobra.Command, []string) {
			build, _ := debug.ReadBuildInfo() // always there in a module's binary
			// Tools take Hadoop's version from the first line: mrjob its first number, scripts its second word.
			fmt.Printf("Hadoop %s command line, provided by Rackfold\n", hadoopVersion)
			fmt.Printf("Rackfold %s, built with %s for %s/%s\n", build.Main.Version, build.GoVersion, runtime.GOOS, runtime.GOARCH)
		},
	}
}
