package client

import (
	"io"
	"os"
	"time"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"

	"github.com/rackfold/rackfold/internal/control/events"
	"github.com/rackfold/rackfold/internal/ids"
)

// bars draws the running jobs' progress on a terminal.
type bars struct {
	terminal *os.File
	display  *mpb.Progress // nil while no job runs
	byJob    map[ids.Job][]*mpb.Bar
}

// above is where text goes, so that the bars do not draw over it.
func (b *bars) above() io.Writer {
	if b.display == nil {
		return b.terminal
	}
	return b.display
}

func (b *bars) add(job ids.Job, reduces bool) {
	if b.display == nil {
		b.display = mpb.New(mpb.WithOutput(b.terminal), mpb.WithWidth(60), mpb.WithRefreshRate(100*time.Millisecond))
		b.byJob = map[ids.Job][]*mpb.Bar{}
	}
	names := []string{"map    "}
	if reduces {
		names = append(names, "reduce ")
	}
	for _, name := range names {
		// Made with no total, a bar does not end at 100%; a lost map output can take it back.
		bar := b.display.AddBar(0, mpb.PrependDecorators(decor.Name(name)), mpb.AppendDecorators(decor.NewPercentage("%d")))
		bar.SetTotal(100, false)
		b.byJob[job] = append(b.byJob[job], bar)
	}
}

func (b *bars) set(job ids.Job, progress events.Progress) {
	for i, bar := range b.byJob[job] {
		bar.SetCurrent(int64([]int{progress.Map, progress.Reduce}[i]))
	}
}

func (b *bars) remove(job ids.Job) {
	for _, bar := range b.byJob[job] {
		bar.Abort(false)
	}
	if delete(b.byJob, job); len(b.byJob) == 0 {
		b.close()
	}
}

func (b *bars) close() {
	if b.display != nil {
		b.display.Shutdown()
		b.display = nil
	}
}
