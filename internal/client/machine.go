package client

import (
	"cmp"
	"context"
	"crypto/rand"
	"os"
	"path/filepath"

	"github.com/rackfold/rackfold/internal/control/coordinator"
	"github.com/rackfold/rackfold/internal/launch/local"
	"github.com/rackfold/rackfold/internal/scratch"
)

func (r *run) machine() (coordinator.Site, error) {
	machine, err := local.Machine()
	return coordinator.Site{Store: r.store, Published: r.published, Machine: machine, Capacity: local.Capacity(machine, r.Program.Settings)}, err
}

func (r *run) onMachine(ctx context.Context) ([]Outcome, error) {
	site, err := r.machine()
	if err != nil {
		return nil, err
	}
	jobs, err := site.Prepare(r.Plan, r.Overwrite)
	if err == nil {
		err = r.open()
	}
	if err != nil {
		return nil, err
	}
	host, _ := os.Hostname()
	config := coordinator.Config{
		Store: r.store, Nodes: []coordinator.Node{{Name: cmp.Or(host, "localhost"), Size: site.Capacity}}, Launcher: r.Launcher,
		Program: r.Program, Scratch: r.scratch, Secret: []byte(rand.Text()), OnProfile: r.profile.add,
	}
	if r.Setup != nil {
		config.Shipped = filepath.Join(r.scratch.Dirs[0], "shipped")
		if err := r.Setup(config.Shipped); err != nil {
			return nil, scratch.Explain(err, r.scratch.Dirs...)
		}
	}
	if config.Launcher == nil {
		config.Launcher = &local.Launcher{ScratchDirs: r.scratch.Dirs, Args: os.Args}
	}
	if config.History, err = r.history.Begin(r.show); err != nil {
		return nil, err
	}
	r.console.history, r.console.logs = config.History.Dir, config.History.LogDir
	defer func() {
		if err := config.History.Close(); err != nil {
			r.console.printf("warning: %v\n", err)
		}
	}()
	return r.conclude(coordinator.Run(ctx, config, jobs))
}
