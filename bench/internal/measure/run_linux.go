package measure

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"
)

// Run measures c, whose stdout and stderr go to log. It first flushes the
// disks, so that c does not pay for earlier writes and deletions.
func Run(ctx context.Context, c Command, log *os.File) (Usage, error) {
	request, err := json.Marshal(c)
	if err != nil {
		return Usage{}, err
	}
	supervisor := exec.CommandContext(ctx, "/proc/self/exe", superviseFlag, string(request))
	supervisor.Stderr = log
	supervisor.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	supervisor.Cancel = func() error { return unix.Kill(-supervisor.Process.Pid, unix.SIGKILL) }

	unix.Sync()
	reply, err := supervisor.Output()
	if err != nil {
		return Usage{}, err
	}
	var usage Usage
	err = json.Unmarshal(reply, &usage)
	return usage, err
}
