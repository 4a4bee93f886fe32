// Package web shows runs as pages, and as JSON.
package web

import (
	"crypto/rand"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/rackfold/rackfold/internal/ids"
	"github.com/rackfold/rackfold/internal/insight/model"
)

// Source is where runs are kept. It is called by one goroutine at a time.
type Source interface {
	// Runs returns their Started, oldest first.
	Runs() ([]int64, error)
	// Update brings a run up to the present.
	Update(*model.Run) error
	Logs(*model.Run, []ids.Attempt) (map[ids.Attempt]string, error)
}

const (
	runsListed = 50
	// runsHeld bounds memory: a run of 100,000 attempts takes about 100 MB.
	runsHeld = 8
)

type server struct {
	source Source

	mu    sync.Mutex
	held  []*model.Run // the last used is last
	ended map[int64][]jobRow
}

// Serve answers on a listener until stop is called. The root that it returns is a secret, without which
// nothing is served. It is not a cookie, which a browser would also send to the host's other ports.
func Serve(listener net.Listener, source Source) (root string, stop func()) {
	s, routes := &server{source: source, ended: map[int64][]jobRow{}}, http.NewServeMux()
	routes.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		_, _ = w.Write(page([]byte("null"))) // fails only if the browser has gone
	})
	routes.Handle("GET /api/jobs", s.answer(s.list))
	routes.Handle("GET /api/jobs/{id}", s.answer(s.job))
	routes.Handle("GET /api/attempts/{id}", s.answer(s.attempt))
	token := rand.Text()
	front := &http.Server{ReadHeaderTimeout: time.Minute, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		given, rest, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
		if subtle.ConstantTimeCompare([]byte(given), []byte(token)) != 1 {
			http.Error(w, "Open the whole address that was printed: its token changes at each start.", http.StatusForbidden)
			return
		}
		r.URL.Path, r.URL.RawPath = path.Clean("/"+rest), ""
		routes.ServeHTTP(w, r)
	})}
	go func() { _ = front.Serve(listener) }() // it ends when stopped
	return "/" + token + "/", func() { _ = front.Close() }
}

func (s *server) answer(find func(*http.Request) (any, error)) http.HandlerFunc {
	encode := func(r *http.Request) ([]byte, error) {
		s.mu.Lock()
		defer s.mu.Unlock()
		value, err := find(r)
		if err != nil {
			return nil, err
		}
		return json.Marshal(value)
	}
	return func(w http.ResponseWriter, r *http.Request) {
		body, err := encode(r)
		if err != nil {
			http.Error(w, err.Error(), http.StatusNotFound)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(body) // fails only if the browser has gone
	}
}

// run reads only what a log has gained, if the run is still held.
func (s *server) run(started int64) (*model.Run, error) {
	run := model.New(started)
	if i := slices.IndexFunc(s.held, func(r *model.Run) bool { return r.Started == started }); i >= 0 {
		run = s.held[i]
		s.held = slices.Delete(s.held, i, i+1)
	}
	s.held = append(slices.Delete(s.held, 0, max(len(s.held)+1-runsHeld, 0)), run)
	return run, s.source.Update(run)
}

func (s *server) find(id ids.Job) (*model.Job, error) {
	run, err := s.run(id.Started)
	if err == nil && run.Job(id) == nil {
		err = fmt.Errorf("the run has no %s", id)
	}
	return run.Job(id), err
}

func (s *server) list(r *http.Request) (any, error) {
	runs, err := s.source.Runs()
	wanted, _ := strconv.Atoi(r.FormValue("runs"))
	list := jobList{Jobs: []jobRow{}, Earlier: max(len(runs)-max(wanted, runsListed), 0)}
	for _, started := range slices.Backward(runs[list.Earlier:]) {
		rows := s.ended[started]
		if rows == nil {
			run, readErr := s.run(started)
			if rows, err = rowsOf(run), errors.Join(err, readErr); !run.IsAlive() && run.Unfinished != model.Unknown && readErr == nil {
				s.ended[started] = rows
			}
		}
		list.Jobs = append(list.Jobs, rows...)
	}
	if err != nil {
		list.Problem = err.Error()
	}
	return list, nil
}

func (s *server) job(r *http.Request) (any, error) {
	var id ids.Job
	if err := id.UnmarshalText([]byte(r.PathValue("id"))); err != nil {
		return nil, err
	}
	j, err := s.find(id)
	if err != nil {
		return nil, err
	}
	return viewOf(j), nil
}

func (s *server) attempt(r *http.Request) (any, error) {
	var id ids.Attempt
	if err := id.UnmarshalText([]byte(r.PathValue("id"))); err != nil {
		return nil, err
	}
	j, err := s.find(id.Task.Job)
	if err != nil {
		return nil, err
	}
	if j.Attempt(id) == nil {
		return nil, fmt.Errorf("the job has no %s", id)
	}
	logs, err := s.source.Logs(j.Run, []ids.Attempt{id})
	return detailOf(j.Attempt(id), logs[id]), err
}
