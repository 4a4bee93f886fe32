package application

import (
	"bytes"
	"cmp"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/rackfold/rackfold/internal/control/coordinator"
	"github.com/rackfold/rackfold/internal/control/driver"
	"github.com/rackfold/rackfold/internal/control/events"
	"github.com/rackfold/rackfold/internal/control/history"
	"github.com/rackfold/rackfold/internal/control/sched"
	"github.com/rackfold/rackfold/internal/hadoop/yarn"
	"github.com/rackfold/rackfold/internal/launch/containers"
	"github.com/rackfold/rackfold/internal/mount"
	"github.com/rackfold/rackfold/internal/plan"
	"github.com/rackfold/rackfold/internal/scratch"
	"github.com/rackfold/rackfold/internal/settings"
	"github.com/rackfold/rackfold/internal/storage"
	"github.com/rackfold/rackfold/internal/task"
)

// triesPerMaster leaves each ApplicationMaster its own attempt numbers, as in Hadoop.
const triesPerMaster = 1000

// master is one ApplicationMaster.
type master struct {
	*Home
	here     *containers.Container
	manager  *yarn.Master
	ticket   ticket
	past     coordinator.Past
	run      *history.Run
	log      *mirror
	logs     *logBook
	profiles [][]byte
}

// ServeAsMaster runs an application's plan. After an error, YARN starts another ApplicationMaster, which
// goes on from the event log. It does so after SIGTERM too, which therefore undoes nothing.
func ServeAsMaster(here *containers.Container, rebuild task.Rebuild) (err error) {
	ctx, id := context.Background(), here.Application
	_, addresses := settings.ResourceManagers(here.Settings)
	m := &master{here: here, manager: yarn.NewMaster(addresses, here.Login, here.Host()), past: coordinator.Past{}}
	store := &mount.Table{Settings: here.Settings, Owner: id.String()}
	if m.Home, err = FindHome(store); err != nil {
		return err
	}
	m.manager.Page, _ = m.ServePage(id, here.Host()) // a job does not fail for want of its page
	registered := make(chan error, 1)
	go func() { registered <- m.manager.Register(ctx) }()
	m.ticket, err = m.readTicket(id)
	if err = cmp.Or(err, m.openHistory(), <-registered); err != nil {
		return err
	}
	outcomes, err := m.coordinate(ctx, rebuild)
	end := events.Event{Type: events.RunEnded}
	if err != nil {
		end.Error = err.Error()
	}
	if len(m.profiles) > 0 { // a job does not fail for them
		_ = m.files.Write(m.workDir(id, profilesFile), func(w io.Writer) error { return gob.NewEncoder(w).Encode(m.profiles) })
	}
	_ = m.logs.Close()
	m.run.Log.Record(end)
	for _, outcome := range outcomes {
		err = cmp.Or(err, outcome.Err)
	}
	failure := ""
	if err = cmp.Or(m.log.Close(), err); err != nil {
		failure = strings.ToValidUTF8(err.Error(), "?")
	}
	if err = m.manager.Finish(ctx, failure); err == nil && !m.ticket.ClientClears {
		err = m.files.Remove(m.workDir(id))
	}
	return err
}

// openHistory takes up the log of any earlier ApplicationMaster.
func (m *master) openHistory() (err error) {
	started, scratch := Started(m.here.Application), m.here.Scratch()[0]
	dir := m.RunDir(started)
	m.run = &history.Run{History: m.History, Dir: dir, Started: started, LogDir: m.here.LogDir()}
	var earlier, earlierLogs bytes.Buffer
	if m.number() > 1 {
		if err := storage.CopyTo(&earlier, m.files, storage.Join(dir, history.EventsFile)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		_ = storage.CopyTo(&earlierLogs, m.files, storage.Join(dir, LogsFile)) // there may be none
		earlier.Truncate(bytes.LastIndexByte(earlier.Bytes(), '\n') + 1)
	}
	for event, err := range events.Read(bytes.NewReader(earlier.Bytes())) {
		if err != nil {
			return err
		}
		m.past.Hear(event)
	}
	if m.log, err = newMirror(m.files, storage.Join(dir, history.EventsFile), scratch, earlier.Bytes()); err != nil {
		return err
	}
	logs, err := newMirror(m.files, storage.Join(dir, LogsFile), scratch, earlierLogs.Bytes())
	if err != nil {
		return err
	}
	m.logs, m.run.Sync = newLogBook(logs, m.run.LogDir), m.log.Sync
	if earlier.Len() > 0 {
		m.run.Log = events.Continue(m.log, m.logs.hear)
	} else {
		m.run.Log = events.NewLog(m.log, m.logs.hear)
	}
	event := events.Event{Type: events.MasterStarted, Host: m.here.Host(), PID: os.Getpid()}
	if millis, err := strconv.ParseInt(os.Getenv("APP_SUBMIT_TIME_ENV"), 10, 64); err == nil {
		event.Submitted = time.UnixMilli(millis).UTC()
	}
	m.run.Log.Record(event)
	return nil
}

// number counts the application's masters, from 1. It is the last but one part of a container's id.
func (m *master) number() int {
	parts := strings.Split(os.Getenv("CONTAINER_ID"), "_")
	number, _ := strconv.Atoi(parts[max(len(parts)-2, 0)])
	return max(number, 1)
}

// keepAlive stands in for the requests of a larger job.
func (m *master) keepAlive(ctx context.Context) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var group sync.WaitGroup
	group.Go(func() {
		for ticks := time.Tick(time.Second); ; {
			select {
			case <-ctx.Done():
				return
			case <-ticks:
			}
			_, err := m.manager.Allocate(ctx, yarn.Heartbeat{})
			if yarn.IsForgotten(err) {
				err = m.manager.Register(ctx)
			}
			if err != nil && ctx.Err() == nil {
				containers.Exit(err)
			}
		}
	})
	return func() {
		cancel()
		group.Wait()
	}
}

func (m *master) coordinate(ctx context.Context, rebuild task.Rebuild) ([]coordinator.Outcome, error) {
	t, id := &m.ticket, m.here.Application
	bodies, err := rebuild(t.Program)
	if err != nil {
		return nil, err
	}
	for i := range t.Jobs {
		t.Jobs[i].Body = bodies[i]
	}
	site := t.site(m.Store)
	site.Past = m.past
	jobs, err := site.Prepare(plan.Plan{Jobs: t.Jobs}, t.Overwrite)
	if err != nil {
		return nil, err
	}
	config := coordinator.Config{
		Store: m.Store, Program: t.Program, History: m.run, Scratch: &scratch.Space{Dirs: m.here.Scratch()}, Secret: m.here.Secret,
		OnProfile: func(profile []byte) { m.profiles = append(m.profiles, profile) },
		Application: &coordinator.Application{
			SharedDir: m.workDir(id), ShuffleJob: fmt.Sprintf("job_%d_%04d", id.Cluster, id.Number), FirstTry: (m.number() - 1) * triesPerMaster,
		},
	}
	config.Shipped, _ = filepath.Abs(containers.ShippedLink) // fails only without a working folder
	if t.SmallMB > 0 {
		config.Nodes = []coordinator.Node{{Name: m.here.Host(), Size: sched.Resources{MemoryMB: t.SmallMB, Vcores: 1}}}
		config.Launcher = &containers.Fitted{MemoryMB: t.SmallMB}
		defer m.keepAlive(ctx)()
		return coordinator.Run(ctx, config, jobs)
	}
	config.OutputsOutlive = containers.HasShuffleService() && settings.ShuffleService.Get(t.Program.Settings)
	pool, err := containers.NewPool(containers.Options{
		Master: m.manager, Client: m.Manager, Files: t.Files, Heartbeat: driver.Millis(settings.Heartbeat.Get(t.Program.Settings)),
		Brief: containers.Brief{Args: m.here.Args, Secret: m.here.Secret, Serves: !config.OutputsOutlive},
	}, m.here.Host())
	if err == nil {
		config.Nodes, err = pool.Nodes(ctx)
	}
	if err != nil {
		return nil, err
	}
	config.Cluster, config.Launcher = pool, pool
	return coordinator.Run(ctx, config, jobs)
}
