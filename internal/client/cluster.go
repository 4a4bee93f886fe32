package client

import (
	"context"
	"fmt"
	"time"

	"github.com/rackfold/rackfold/internal/application"
	"github.com/rackfold/rackfold/internal/hadoop/yarn"
	"github.com/rackfold/rackfold/internal/ids"
	"github.com/rackfold/rackfold/internal/launch/containers"
)

func (r *run) onCluster(ctx context.Context) ([]Outcome, error) {
	if err := r.open(); err != nil {
		return nil, err
	}
	app, err := r.home.Submit(ctx, application.Request{Plan: r.Plan, Program: r.Program, Overwrite: r.Overwrite, Published: r.published, Scratch: r.scratch.Dirs[0]})
	if err != nil {
		return nil, err
	}
	defer app.Close()
	first := ids.Job{Started: application.Started(app.ID), Number: 1}
	r.console.history, r.console.logs = r.home.RunDir(first.Started), fmt.Sprint("rackfold job -logs ", first)
	r.console.chat("Submitted application %s\n", app.ID)
	if r.Background {
		return nil, r.detach(ctx, app, first)
	}
	ended, err := app.Follow(ctx, r.show)
	for _, profile := range app.Profiles() {
		r.profile.add(profile)
	}
	return r.conclude(ended, err)
}

// detach waits only to hear whether the queue takes the job.
func (r *run) detach(ctx context.Context, app *application.Application, job ids.Job) error {
	for ; ; time.Sleep(10 * time.Millisecond) {
		switch report, err := app.Report(ctx); {
		case err != nil:
			return err
		case report.State > yarn.Finished:
			r.home.Clear(app.ID)
			return fmt.Errorf("%s ended as %s: %s", app.ID, report.State, containers.Explain(report.Diagnostics))
		case report.State >= yarn.Accepted:
			r.console.printf("Running job: %s in the background; follow it with: rackfold job -status %[1]s\n", job)
			return nil
		}
	}
}
