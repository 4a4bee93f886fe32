package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rackfold/rackfold/internal/testenv/sandbox"
)

var (
	jobID     = regexp.MustCompile(`job_\d+_\d+`)
	attemptID = regexp.MustCompile(`attempt_\w+`)
)

func firstJob(p *sandbox.Process) string { return jobID.FindString(p.Err.String()) }

func numberedLines(n int, line func(i int) string) string {
	var text strings.Builder
	for i := range n {
		text.WriteString(line(i) + "\n")
	}
	return text.String()
}

func wantIn(t *testing.T, got string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(got, want) {
			t.Errorf("want %q in:\n%.3000s", want, got)
		}
	}
}

// serveUI returns the address that rackfold ui prints.
func serveUI(t *testing.T, b *sandbox.Box) string {
	t.Helper()
	p := b.Command("ui")
	p.Stdout = nil
	out, err := p.StdoutPipe()
	b.Must(err)
	b.Must(p.Start())
	t.Cleanup(func() {
		b.Must(p.Process.Signal(os.Interrupt))
		p.Exit(0)
	})
	line, err := bufio.NewReader(out).ReadString('\n')
	b.Must(err)
	return regexp.MustCompile(`http://\S+`).FindString(line)
}

func get(b *sandbox.Box, url string) (status int, body string) {
	response, err := http.Get(url)
	b.Must(err)
	defer func() { b.Must(response.Body.Close()) }()
	text, err := io.ReadAll(response.Body)
	b.Must(err)
	return response.StatusCode, string(text)
}

func TestUIServesJSONOnlyWithItsToken(t *testing.T) {
	b := newStreamBox(t, "in", "a\nb\n")
	id := firstJob(b.run(0, b.script("mapper", "echo chatter >&2; cat")+"-D db.password=hunter22 -D mapreduce.job.name=nightly"))
	url := serveUI(t, b.Box)
	if !strings.HasPrefix(url, "http://127.0.0.1:") {
		t.Errorf("it listens at %s", url)
	}
	origin := url[:strings.LastIndex(url[:len(url)-1], "/")]
	for _, wrong := range []string{origin + "/", origin + "/api/jobs", url[:len(url)-2] + "/api/jobs", origin + "//api/jobs/" + id} {
		if status, body := get(b.Box, wrong); status != http.StatusForbidden || strings.Contains(body, "nightly") {
			t.Errorf("%s: got %d, %s", wrong, status, body)
		}
	}
	_, list := get(b.Box, url+"api/jobs")
	wantIn(t, list, `"name":"nightly","state":"SUCCEEDED"`)
	_, job := get(b.Box, url+"api/jobs/"+id)
	wantIn(t, job, `"key":"db.password","value":"\u003cmasked\u003e"`, `"label":"Map input records","value":2`, `{"name":"copy","millis":`)
	_, attempt := get(b.Box, url+"api/attempts/"+attemptID.FindString(job))
	wantIn(t, attempt, `"log":"chatter\n"`, `"why":"the host holds its input"`)
	for path, want := range map[string]string{"jobs/job_1_0001": "there is no job_1_0001", "jobs/x": "is not a job id", "attempts/attempt" + id[3:] + "_m_000009_0": "has no attempt_"} {
		if status, body := get(b.Box, url+"api/"+path); status != http.StatusNotFound || !strings.Contains(body, want) {
			t.Errorf("%s: got %d, %s", path, status, body)
		}
	}
	b.Run(0, "job", "-report", id)
	if report := strings.Join(b.Read(id+".html"), ""); !strings.Contains(report, "chatter") || strings.Contains(report+job, "hunter22") {
		t.Errorf("the report of %d bytes lacks the log, or a secret is shown", len(report))
	}
}

func TestALogFromBeforePhasesAndHostsStillOpens(t *testing.T) {
	const id = "job_1799171310783_0001"
	log, err := os.ReadFile(filepath.Join("..", "..", "internal", "control", "events", "testdata", "version1.jsonl"))
	b := sandbox.New(t, "state/rackfold/jobs/"+id+"/events.jsonl", string(log))
	b.Must(err)
	wantIn(t, b.Run(0, "job", "-list").Out.String(), id+"  SUCCEEDED")
	wantIn(t, b.Run(0, "doctor", id).Out.String(), id+` ("obey"): SUCCEEDED`)
	b.Run(0, "job", "-report", id)
	wantIn(t, strings.Join(b.Read(id+".html"), ""), `"state":"REVOKED"`)
}

func TestSimulateFromAJobKeepsItsSizes(t *testing.T) {
	b := sandbox.New(t, "in/a", numberedLines(3000, func(i int) string { return fmt.Sprint("w", i) }), "in/b", "one\n")
	id := firstJob(runExample(b, 0, "wordcount in out -D mapreduce.job.reduces=3"))
	wantIn(t, b.Run(0, "simulate", "--from", id, "--nodes", "6", "--racks", "2", "--show").Out.String(), "nodesPerRack: 3", "reducers: 3", "- 16890\n", "- 4\n")
	p := b.Run(0, "simulate", "--from", id, "--nodes", "6", "-D", "dfs.replication=2", "--json")
	var rows []struct{ Policy string }
	if b.Must(json.Unmarshal(p.Out.Bytes(), &rows)); len(rows) != 4 {
		t.Errorf("got %s", &p.Out)
	}
	log := strings.Join(b.Read("state/rackfold/jobs/"+firstJob(p)+"/events.jsonl"), "")
	if !regexp.MustCompile(`"length":16890,"order":\d,"hosts":\["node0\d","node0\d"\]`).MatchString(log) {
		t.Errorf("no split of the job's size has two replicas:\n%.2000s", log)
	}
	b.Run(2, "simulate", "--from", id, "--nodes", "7", "--racks", "2").Says("7 nodes cannot be shared evenly among 2 racks")
	b.Run(2, "simulate", "three-racks", "--nodes", "7").Says("go with --from")
}
