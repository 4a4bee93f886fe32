package jobtool

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/rackfold/rackfold/internal/admin"
	"github.com/rackfold/rackfold/internal/application"
	"github.com/rackfold/rackfold/internal/insight/doctor"
	"github.com/rackfold/rackfold/internal/insight/foreign"
	"github.com/rackfold/rackfold/internal/insight/model"
	"github.com/rackfold/rackfold/internal/mount"
)

type diagnosis struct {
	Job      string           `json:"job"`
	Name     string           `json:"name"`
	State    model.State      `json:"state"`
	Seconds  float64          `json:"seconds"`
	Locality model.Locality   `json:"locality"`
	Findings []doctor.Finding `json:"findings"`
}

// Doctor takes the arguments after "doctor".
func Doctor(ctx context.Context, store *mount.Table, args []string, out io.Writer) error {
	flags := newFlags()
	asJSON := flags.Bool("json", false, "")
	if flags.Parse(args) != nil || flags.NArg() != 1 {
		return admin.ErrUsage
	}
	jobs, survey, err := patients(ctx, store, flags.Arg(0))
	if err != nil {
		return err
	}
	var all []diagnosis
	for _, j := range jobs {
		state, _ := j.State()
		all = append(all, diagnosis{j.Label(), j.Plan.Name, state, j.Seconds(), j.Locality(), doctor.Examine(j, survey)})
	}
	if *asJSON {
		return json.NewEncoder(out).Encode(all)
	}
	texts := make([]string, len(all))
	for i, d := range all {
		texts[i] = fmt.Sprintf("%s (%.100q): %s, %.2f s", d.Job, d.Name, d.State, d.Seconds)
		if maps := d.Locality.Maps(); maps > 0 && len(jobs[i].Run.Hosts) != 1 {
			texts[i] += fmt.Sprintf(", %d of %d node-local", d.Locality.NodeLocal, maps)
		}
		if len(d.Findings) == 0 {
			texts[i] += ". No findings."
		}
		texts[i] += "\n" + doctor.Text(d.Findings)
	}
	_, err = io.WriteString(out, strings.Join(texts, "\n"))
	return err
}

// patients returns one job, all of an application, or all in another engine's history file.
func patients(ctx context.Context, store *mount.Table, text string) ([]*model.Job, *doctor.Survey, error) {
	if _, notID := parseID(text); notID != nil {
		run, err := foreign.Read(store, text)
		if err != nil {
			return nil, nil, err
		}
		return run.Jobs, nil, nil
	}
	j, err := Find(ctx, store, text)
	if err != nil {
		return nil, nil, err
	}
	jobs := []*model.Job{j}
	if text == j.Run.Where {
		jobs = j.Run.Jobs
	}
	if !application.IsOnYARN(j.ID.Started) {
		return jobs, nil, nil
	}
	survey, err := admin.Survey(ctx, store.Settings, store.HDFS(j.Run.Dir), nil)
	if err != nil {
		fmt.Fprintln(os.Stderr, "warning: the cluster's present state is not all known:", err)
	}
	return jobs, survey, nil
}
