package client

import (
	"cmp"
	"fmt"
	"os"

	"github.com/google/pprof/profile"

	"github.com/rackfold/rackfold/internal/settings"
)

// mergeEvery bounds the profiles that wait in memory.
const mergeEvery = 32

// cpuProfile merges the attempts' profiles.
type cpuProfile struct {
	file  *os.File // nil if none was asked for
	parts []*profile.Profile
	err   error
}

// newProfile makes the file at once, so that a wrong path does not cost a whole run.
func newProfile(path string) (*cpuProfile, error) {
	if path == "" {
		return &cpuProfile{}, nil
	}
	file, err := os.Create(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", settings.CPUProfile.Name, err)
	}
	return &cpuProfile{file: file}, nil
}

func (p *cpuProfile) add(data []byte) {
	part, err := profile.ParseData(data)
	if p.err = cmp.Or(p.err, err); p.err != nil {
		return
	}
	if p.parts = append(p.parts, part); len(p.parts) == mergeEvery {
		p.merge()
	}
}

func (p *cpuProfile) merge() {
	merged, err := profile.Merge(p.parts)
	p.parts, p.err = []*profile.Profile{merged}, err
}

func (p *cpuProfile) write(console *console) error {
	if p.file == nil {
		return nil
	}
	if p.err == nil && len(p.parts) > 0 {
		if p.merge(); p.err == nil {
			p.err = p.parts[0].Write(p.file)
			console.printf("CPU profile: go tool pprof -top %s\n", p.file.Name())
		}
	}
	if err := cmp.Or(p.err, p.file.Close()); err != nil {
		return fmt.Errorf("write the CPU profile: %w", err)
	}
	return nil
}
