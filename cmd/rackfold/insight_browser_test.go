//go:build browser

package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/rackfold/rackfold/internal/testenv/sandbox"
)

var screenshots = flag.String("screenshots", "", "a folder for pictures of the pages")

// tab fails its test on any error in a page, a breach of its content policy among them.
type tab struct {
	ctx context.Context
	t   *testing.T
}

func openTab(t *testing.T, url string) tab {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.DisableGPU, chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true))
	ctx, endPatience := context.WithTimeout(context.Background(), sandbox.Patience)
	ctx, endBrowser := chromedp.NewExecAllocator(ctx, options...)
	ctx, endTab := chromedp.NewContext(ctx)
	messages, heard := chromedp.Console(ctx), make(chan struct{})
	t.Cleanup(func() { endTab(); endBrowser(); endPatience(); <-heard })
	go func() {
		defer close(heard)
		for message, err := range messages {
			if err == nil && message.Type != chromedp.ConsoleWarning {
				t.Errorf("the browser says: %v", message)
			}
		}
	}()
	b := tab{ctx, t}
	b.do(chromedp.EmulateViewport(1280, 900), chromedp.Navigate(url))
	return b
}

func (b tab) do(actions ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	b.must(chromedp.Do(b.ctx, actions...))
}

func (b tab) must(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}

func (b tab) eval(expression string) string {
	b.t.Helper()
	result, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+expression+")"))
	b.must(err)
	return result
}

// shows waits until the page has each text.
func (b tab) shows(texts ...string) {
	b.t.Helper()
	for _, text := range texts {
		if _, err := chromedp.Run(b.ctx, chromedp.PollFunction[bool]("text => document.body.innerText.includes(text)", chromedp.WithPollingInterval(50*time.Millisecond), chromedp.WithPollingArgs(text))); err != nil {
			b.t.Fatalf("%v: the page lacks %q:\n%.3000s", err, text, b.eval("document.body.innerText"))
		}
	}
}

func (b tab) click(selector string) {
	b.t.Helper()
	b.do(chromedp.Click(chromedp.CSS(selector)))
}

// paints reports whether the timeline has a pixel of one of the style's colours.
func (b tab) paints(colour string) bool {
	b.t.Helper()
	return b.eval(`(canvas => {
		const hex = getComputedStyle(canvas).getPropertyValue('--`+colour+`'), [r, g, b] = hex.match(/\w\w/g).map(pair => parseInt(pair, 16));
		return new Uint32Array(canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data.buffer).includes((255 << 24 | b << 16 | g << 8 | r) >>> 0);
	})(document.querySelector('canvas'))`) == "true"
}

// onTimeline scrolls to it, and returns a point that is some way across its first lane.
func (b tab) onTimeline(share float64) (x, y float64) {
	b.t.Helper()
	_, err := fmt.Sscanf(b.eval(fmt.Sprintf(`(c => { c.scrollIntoView(); const r = c.getBoundingClientRect(); return [r.x + r.width * %g, r.y + 27] })(document.querySelector('canvas'))`, share)), "%g,%g", &x, &y)
	b.must(err)
	return x, y
}

func (b tab) zoom(from, to float64) {
	b.t.Helper()
	left, y := b.onTimeline(from)
	right, _ := b.onTimeline(to)
	b.do(chromedp.DragAndDropXY(left, y, right, y))
	b.shows("zoom out")
}

func (b tab) scheme(name string) {
	b.t.Helper()
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: name}}})
	b.must(err)
}

func (b tab) picture(name string) {
	b.t.Helper()
	if *screenshots != "" {
		png, err := chromedp.Run(b.ctx, chromedp.FullScreenshot(100))
		b.must(errors.Join(err, os.WriteFile(filepath.Join(*screenshots, name+".png"), png, 0o644)))
	}
}

const troubledCluster = `racks: 3
nodesPerRack: 3
slots: 3
uplinkGbps: 1
nodes: {node01: {data: 4}, node05: {data: 3}, node08: {slowdown: 5}, node09: {data: 0}}
faults: [{kind: fails, node: node03, atSeconds: 17, forSeconds: 1}]
jobs: [{name: sessions, inputGB: 26, mapMBps: 25, shuffle: 0.25, reducers: 16, reduceMBps: 50, skew: 4}]
settings: {dfs.replication: 1, rackfold.locality.policy: auto}
`

func TestBrowserShowsAJobOnACluster(t *testing.T) {
	b := sandbox.New(t, "s.yaml", troubledCluster)
	b.Run(0, "simulate", "s.yaml")
	page := openTab(t, serveUI(t, b))
	page.shows("sessions", "succeeded")
	page.click(".jobs a")
	page.shows("node-local", "The input has one replica", "One reducer has far more input", "rackfold fs -setrep", "Data-local map tasks", "dfs.replication", "Smallest")
	for _, colour := range []string{"node", "rack", "off-switch", "reduce", "killed", "failed"} {
		if !page.paints(colour) {
			t.Errorf("the timeline has nothing in the colour %s", colour)
		}
	}
	page.picture("cluster")
	light := page.eval("getComputedStyle(document.body).backgroundColor")
	page.scheme("dark")
	page.click(".switch button:last-child")
	if dark := page.eval("getComputedStyle(document.body).backgroundColor"); dark == light || !page.paints("copy") || page.paints("off-switch") {
		t.Errorf("in the dark and by phase, the page is %s, or the timeline has the wrong colours", dark)
	}
	page.picture("dark")
	page.zoom(0.13, 0.4)
	page.do(chromedp.MouseClickXY(page.onTimeline(0.3)))
	page.shows("node01 in /rack-1", "node-local: the host holds its input")
	page.picture("attempt")
	page.click("dialog header button")
	page.do(chromedp.SendKeys(chromedp.CSS("input"), "speculative node0"), chromedp.EmulateViewport(420, 800))
	if rows := page.eval("[...document.querySelectorAll('.attempts tbody tr')].map(row => row.innerText.includes('speculative'))"); rows == "" || strings.Contains(rows, "false") {
		t.Errorf("the filtered rows are speculative: %q", rows)
	}
	if page.eval("document.documentElement.scrollWidth > innerWidth") == "true" {
		t.Error("the page is wider than a phone")
	}
	page.picture("narrow")
}

func TestBrowserFollowsALiveJobAndKeepsItsTextAsText(t *testing.T) {
	const markup = `</script><img src=x onerror=alert(1)>`
	b := newStreamBox(t, "in", "a\n")
	mapper := b.script("mapper", `echo '`+markup+` log' >&2; echo 'reporter:counter:g,`+markup+`,1' >&2; until [ -e "$BOX/go" ]; do sleep 0.05; done; mkdir "$BOX/once" || exec cat; exit 1`)
	page := openTab(t, serveUI(t, b.Box))
	page.shows("There are none yet")
	running := b.start(mapper+"-D mapreduce.job.maps=1", "-D", "mapreduce.job.name="+markup, "-D", "my.token=hunter22")
	page.shows(markup, "running")
	page.picture("list")
	page.click(".jobs a")
	page.shows("No findings so far", "<masked>")
	b.Write("go", "")
	id := firstJob(running.Exit(0))
	page.shows("Map input records", "Smallest", "3 of 3")

	b.Run(0, "job", "-report", id)
	report := openTab(t, "file://"+b.Path(id+".html"))
	for _, page := range []tab{page, report} {
		page.shows(markup, "failed")
		page.click(".attempts .link")
		page.shows(markup+" log", "exited with status 1")
		if page.eval("document.images.length") != "0" || !page.paints("failed") {
			t.Error("a name became markup, or the failed attempt is not drawn")
		}
	}
	report.picture("report")
}

func TestBrowserDrawsTheGraphOfARun(t *testing.T) {
	event := func(kind string, number int, plan string) string {
		return fmt.Sprintf(`{"time":"2027-01-05T17:48:3%dZ","type":"%s","job":"job_7_000%[1]d","plan":%[3]s}`+"\n", number, kind, plan)
	}
	b := sandbox.New(t, "state/rackfold/jobs/job_7_0001/events.jsonl", `{"type":"log_started","version":1}`+"\n"+
		event("job_reused", 1, `{"name":"clean"}`)+event("job_failed", 2, `{"name":"users"}`)+event("job_waiting", 3, `{"name":"join","after":["job_7_0001","job_7_0002"]}`))
	b.Write("in", "a b a\n")
	live, err := os.Open(b.Path("state/rackfold/jobs/job_7_0001/events.jsonl"))
	b.Must(err)
	defer func() { b.Must(live.Close()) }()
	b.Must(syscall.Flock(int(live.Fd()), syscall.LOCK_EX))
	url := serveUI(t, b)
	page := openTab(t, url+"#job_7_0003")
	page.shows("clean\nup to date", "users\nfailed", "join\nwaiting")
	if edges := page.eval("document.querySelectorAll('.graph path').length"); edges != "2" {
		t.Errorf("got %s edges", edges)
	}
	page.picture("graph")
	page.do(chromedp.Navigate(url + "#" + firstJob(runExample(b, 0, "grep in out a"))))
	page.shows("Jobs of this run", "Map input records")
	page.click(".node:last-child")
	page.shows("output " + b.Path("out"))
	page.picture("local")
}

func TestBrowserTakes100000Attempts(t *testing.T) {
	b := sandbox.New(t, "s.yaml", "racks: 10\nnodesPerRack: 20\nblockMB: 10\njobs: [{inputGB: 1048.576, shuffle: 0, reducers: 0}]\nsettings: {rackfold.locality.policy: auto}\n")
	id := firstJob(b.Run(0, "simulate", "s.yaml"))
	page := openTab(t, serveUI(t, b)+"#"+id)
	page.shows("100,000 maps")
	page.eval("document.querySelector('.timeline').scrollTop = 2000")
	page.zoom(0.3, 0.4)
	if !page.paints("node") || page.eval("document.querySelectorAll('*').length < 1000") != "true" {
		t.Error("the timeline is empty, or the page grows with the attempts")
	}
	t.Log("milliseconds for the JSON, for all of the page, and for one painting:", page.eval("performance.getEntriesByType('resource')[0].duration"), page.eval("performance.now()"),
		page.eval("(start => (document.querySelector('.switch button').click(), performance.now() - start))(performance.now())"))
	page.picture("huge")
}
