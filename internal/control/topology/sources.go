package topology

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

// Table reads lines of a host and its rack.
func Table(path string) Source {
	return func(_ context.Context, hosts []string) (racks []string, err error) {
		text, err := os.ReadFile(path)
		if err != nil {
			return nil, fmt.Errorf("read the topology table: %w", err)
		}
		table := map[string]string{}
		for i, line := range strings.Split(strings.TrimPrefix(string(text), "\ufeff"), "\n") {
			line, _, _ = strings.Cut(line, "#")
			if fields := strings.Fields(line); len(fields) == 2 {
				table[normal(fields[0])] = fields[1]
			} else if len(fields) > 0 {
				return nil, fmt.Errorf("the topology table %s, line %d: %.100q is not a host and a rack", path, i+1, line)
			}
		}
		for _, host := range hosts {
			racks = append(racks, table[normal(host)])
		}
		return racks, nil
	}
}

// Script is a program that prints a rack for each of its arguments.
type Script struct {
	Path    string
	MaxArgs int
	Timeout time.Duration // of each run
}

// maxAnswer bounds what a script that never stops printing can take.
const maxAnswer = 1 << 20

// Racks is a Source. A script that answers only for its first argument is asked for one host at a time.
func (s *Script) Racks(ctx context.Context, hosts []string) (racks []string, err error) {
	for len(racks) < len(hosts) {
		batch := hosts[len(racks):min(len(racks)+s.MaxArgs, len(hosts))]
		answers, err := s.run(ctx, batch)
		switch {
		case err != nil:
			return nil, fmt.Errorf("the topology script %s %w", s.Path, err)
		case len(answers) == len(batch):
			racks = append(racks, answers...)
		case len(batch) > 1:
			s.MaxArgs = 1
		case len(answers) == 0:
			racks = append(racks, "")
		default:
			return nil, fmt.Errorf("the topology script %s printed %.100q for %s, and not one rack", s.Path, strings.Join(answers, " "), batch[0])
		}
	}
	return racks, nil
}

func (s *Script) run(ctx context.Context, hosts []string) ([]string, error) {
	ctx, cancel := context.WithTimeout(ctx, s.Timeout)
	defer cancel()
	path, _ := filepath.Abs(s.Path) // fails only without a working folder, and then so does the run
	var out, complaints limited
	cmd := exec.CommandContext(ctx, path, hosts...)
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &out, &complaints, time.Second
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	switch err := cmd.Run(); {
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return nil, fmt.Errorf("gave no answer in %v", s.Timeout)
	case errors.Is(err, os.ErrNotExist):
		return nil, errors.New("or its interpreter does not exist; a #! line must not end in CRLF")
	case err != nil && !errors.Is(err, exec.ErrWaitDelay):
		return nil, fmt.Errorf("failed: %w %.300q", err, bytes.TrimSpace(complaints))
	default:
		return strings.Fields(string(out)), nil
	}
}

type limited []byte

func (l *limited) Write(p []byte) (int, error) {
	*l = append(*l, p[:min(len(p), maxAnswer-len(*l))]...)
	return len(p), nil
}
