package main

import (
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print the version",
		Example: "  rackfold version",
		Args:    cobra.NoArgs,
		Run: func(*cobra.Command, []string) {
			build, _ := debug.ReadBuildInfo() // always there in a module's binary
			fmt.Printf("Rackfold %s, built with %s for %s/%s\n", build.Main.Version, build.GoVersion, runtime.GOOS, runtime.GOARCH)
		},
	}
}
