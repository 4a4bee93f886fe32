package client

import (
	"io"
	"os"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
	"golang.org/x/term"

	"github.com/rackfold/rackfold/internal/control/events"
	"github.com/rackfold/rackfold/internal/ids"
)

// bars draws the running jobs' progress on a terminal.
type bars struct {
	terminal *os.File
	display  *mpb.Progress // nil while no job runs
	byJob    map[ids.Job][]*mpb.Bar

	refresh, ended chan any
}

// above is where text goes, so that the bars do not draw over it.
func (b *bars) above() io.Writer {
	if b.display == nil {
		return b.terminal
	}
	return b
}

// Write puts text above the bars.
func (b *bars) Write(text []byte) (int, error) {
	defer b.draw()
	return b.display.Write(text)
}

// draw follows every change. On its own timer the display would drop those since its last tick when
// it shuts down: the bars' final state, and text.
func (b *bars) draw() {
	select {
	case b.refresh <- nil:
	case <-b.ended: // the terminal has gone
	}
}

func (b *bars) open() {
	var out io.Writer = b.terminal
	// Some containers' terminals have no size. The display would find no room for a bar there.
	if width, height, _ := term.GetSize(int(b.terminal.Fd())); width == 0 || height == 0 {
		out = struct{ io.Writer }{out}
	}
	b.refresh, b.ended, b.byJob = make(chan any), make(chan any), map[ids.Job][]*mpb.Bar{}
	b.display = mpb.New(mpb.WithOutput(out), mpb.ForceTTY(), mpb.WithWidth(60), mpb.WithManualRefresh(b.refresh), mpb.WithShutdownNotifier(b.ended))
}

func (b *bars) add(job ids.Job, reduces bool) {
	if b.display == nil {
		b.open()
	}
	names := []string{"map    "}
	if reduces {
		names = append(names, "reduce ")
	}
	for _, name := range names {
		// Made with no total, a bar does not end at 100%; a lost map output can take it back.
		bar, err := b.display.Add(0, mpb.BarStyle().Build(), mpb.PrependDecorators(decor.Name(name)), mpb.AppendDecorators(decor.NewPercentage("%d")))
		if err != nil {
			return // the terminal has gone
		}
		bar.SetTotal(100, false)
		b.byJob[job] = append(b.byJob[job], bar)
	}
	b.draw()
}

func (b *bars) set(job ids.Job, progress events.Progress) {
	for i, bar := range b.byJob[job] {
		bar.SetCurrent(int64([]int{progress.Map, progress.Reduce}[i]))
	}
	b.draw()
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
