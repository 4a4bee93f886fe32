package hadoop

import (
	"context"
	"fmt"
	"os/exec"
)

// RunProgram installs Hadoop, and runs a Java source file that uses its classes. It needs a JDK.
func RunProgram(ctx context.Context, source string, args ...string) error {
	h, err := Install(ctx)
	if err != nil {
		return err
	}
	h.JavaOptions = []string{"-Xmx512m", "-XX:TieredStopAtLevel=1"}
	command := h.launch(source, args)
	if out, err := exec.CommandContext(ctx, command[0], command[1:]...).CombinedOutput(); err != nil {
		return fmt.Errorf("run %s: %w\n%s", source, err, out[max(len(out)-4000, 0):])
	}
	return nil
}
