// Command rackfold runs MapReduce jobs.
package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/rackfold/rackfold"
	"github.com/rackfold/rackfold/internal/streaming"
)

// exitStatus ends a verb that has already said what went wrong.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

func main() {
	streaming.Init()
	rackfold.Init(examplePlans()...)
	root := &cobra.Command{
		Use:           "rackfold",
		Short:         "Rackfold is Hadoop's MapReduce without the JVM",
		Example:       "  rackfold example wordcount README.md out",
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(streamingCommand(), runCommand(), exampleCommand(), simulateCommand(), jobCommand(), fsCommand(), jarCommand(), versionCommand())
	root.AddCommand(adminCommands()...)
	err := root.Execute()
	if status, ok := errors.AsType[exitStatus](err); ok {
		os.Exit(int(status))
	}
	if err != nil {
		fmt.Fprintf(os.Stderr, "rackfold: %v\n", err)
		os.Exit(2)
	}
}
