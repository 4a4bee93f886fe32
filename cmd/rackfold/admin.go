package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/rackfold/rackfold/internal/admin"
	"github.com/rackfold/rackfold/internal/jobtool"
	"github.com/rackfold/rackfold/internal/mount"
	"github.com/rackfold/rackfold/internal/settings"
)

// tool makes a verb whose options are spelled as Hadoop's are, and which takes -D, -conf and -fs.
func tool(use, summary, example string, run func(context.Context, *mount.Table, []string, io.Writer) error) *cobra.Command {
	return &cobra.Command{
		Use: use, Short: summary, Example: "  rackfold " + example, DisableFlagParsing: true, DisableFlagsInUseLine: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			if slices.ContainsFunc(args, func(arg string) bool { return arg == "--help" || arg == "-help" }) {
				return cmd.Help()
			}
			s, args, err := settings.ForTool(args)
			if err != nil {
				return err
			}
			switch err = run(cmd.Context(), &mount.Table{Settings: s}, args, os.Stdout); {
			case err == nil:
				return nil
			case errors.Is(err, admin.ErrUsage):
				return errors.New("usage: rackfold " + use)
			default:
				fmt.Fprintf(os.Stderr, "%s: %v\n", cmd.CommandPath(), err)
				return exitStatus(1)
			}
		},
	}
}

func jobCommand() *cobra.Command {
	return tool("job -list [all] | -status ID | -kill ID | -counter ID GROUP NAME | -logs ID | -report ID", "Show or stop jobs, on this machine and on YARN",
		"job -status job_1700000000000_0001", jobtool.Run)
}

func adminCommands() []*cobra.Command {
	return []*cobra.Command{
		tool("ui [--listen [HOST:]PORT]", "Show jobs in a browser", "ui --listen 8080", jobtool.UI),
		tool("doctor ID | FILE [--json]", "Say why a job was slow, and what mends it; FILE is a .jhist or a Spark event log", "doctor job_1700000000000_0001", jobtool.Doctor),
		tool("replay ATTEMPT [--bisect] [--program FILE] [--files DIR]", "Run a failed map again on this machine, and find the record at fault",
			"replay --bisect attempt_1700000000000_0001_m_000003_0", jobtool.Replay),
		tool("locality PATH", "Show how near to an input on HDFS a job could run", "locality /data/logs", admin.Locality),
		tool("fsck PATH [-files] [-blocks] [-locations] [-racks]", "Show the blocks and replicas of files on HDFS", "fsck /data/logs -files -blocks -racks", admin.Fsck),
		tool("dfsadmin -report", "Show the DataNodes, their racks and their disks", "dfsadmin -report", admin.Report),
		tool("node -list [-all]", "Show the NodeManagers", "node -list -all", admin.Nodes),
	}
}
