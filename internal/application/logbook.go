package application

import (
	"fmt"
	"path/filepath"

	"github.com/rackfold/rackfold/internal/control/events"
	"github.com/rackfold/rackfold/internal/ids"
	"github.com/rackfold/rackfold/internal/task"
)

// LogHeading stands before an attempt's log.
func LogHeading(attempt string) string { return fmt.Sprintf("==> %s <==\n", attempt) }

// logBook gathers the attempts' logs in one file, since a NameNode minds many small ones.
type logBook struct {
	*mirror
	dir     string
	running map[int]ids.Attempt // by worker
}

func newLogBook(file *mirror, dir string) *logBook { return &logBook{file, dir, map[int]ids.Attempt{}} }

// hear adds a log once its worker has moved on or exited, since a failed attempt may write until then.
func (b *logBook) hear(event events.Event) {
	if event.Type != events.AttemptStarted && event.Type != events.WorkerExited {
		return
	}
	if attempt, ran := b.running[event.Worker]; ran {
		if text := task.LogEnd(filepath.Join(b.dir, attempt.String()+".log")); len(text) > 0 {
			_, _ = fmt.Fprintf(b, "%s%s\n", LogHeading(attempt.String()), text) // a job does not fail for its log
		}
	}
	if delete(b.running, event.Worker); event.Type == events.AttemptStarted {
		b.running[event.Worker] = event.Attempt
	}
}
