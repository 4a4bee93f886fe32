//go:build !linux

package measure

import (
	"context"
	"errors"
	"os"
)

var errNeedsLinux = errors.New("measuring needs Linux, to pin every side to the same cores and follow its processes")

// SuperviseIfAsked returns at once: only Linux has supervisors.
func SuperviseIfAsked() {}

// Run refuses on this system.
func Run(context.Context, Command, *os.File) (Usage, error) { return Usage{}, errNeedsLinux }

// ThisMachine refuses on this system.
func ThisMachine() (Machine, error) { return Machine{}, errNeedsLinux }
