package topology_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/rackfold/rackfold/internal/control/topology"
)

func lookup(_ context.Context, name string) ([]string, error) {
	return map[string][]string{
		"a": {"fe80::1", "10.0.1.1"}, "a.example.com": {"10.0.1.1"}, "10.0.1.1": {"10.0.1.1"}, "b": {"10.0.2.1"}, "c": {"10.0.3.1"},
	}[name], nil
}

func write(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "racks")
	if err := os.WriteFile(path, []byte(text), 0o700); err != nil {
		t.Fatal(err)
	}
	return path
}

func place(t *testing.T, source topology.Source) (racks, warnings string) {
	hosts := &topology.Topology{Source: source, Lookup: lookup}
	_, said := hosts.Add(t.Context(), "a", "b", "c")
	for _, h := range hosts.Hosts {
		racks += h.Rack
	}
	return racks, strings.Join(said, "\n")
}

func TestAHostHasOneNumberHoweverItIsSpelled(t *testing.T) {
	hosts := &topology.Topology{Lookup: lookup}
	numbers, _ := hosts.Add(t.Context(), "a", "b", "10.0.1.1", "A.example.com.", "[::ffff:10.0.2.1]", "unknown", "Unknown")
	if got := fmt.Sprint(numbers, " ", hosts.Hosts[2].Rack); got != "[0 1 0 0 1 2 2] /default-rack" {
		t.Error(got)
	}
}

func TestScripts(t *testing.T) {
	const none = "/default-rack/default-rack/default-rack"
	for _, c := range []struct{ script, racks, warning string }{
		{`for h; do echo "/r$(echo $h | cut -d. -f3)"; done`, "/r1/r2/r3", "^$"},
		{`case $1 in 10.0.1.*) echo /r1;; 10.0.2.*) echo /r2;; *) echo /default-rack;; esac`, "/r1/r2/default-rack", "^$"},
		{`for h; do case $h in a|b) printf '/%s\r\n' $h;; *) echo /default-rack;; esac; done`, "/a/b/default-rack", "^$"},
		{`for h; do echo rack1; done`, none, `given as "rack1", but a rack starts with /`},
		{`echo /r1 /r2`, none, `printed "/r1 /r2" for 10.0.1.1, and not one rack`},
		{`echo no such host >&2; exit 3`, none, `exit status 3 "no such host"`},
		{`case $1 in 10.0.1.*) echo /dc/r1;; *) echo /r2;; esac`, "/dc/r1/r2/r2", "same depth"},
	} {
		script := &topology.Script{Path: write(t, "#!/bin/sh\n"+c.script), MaxArgs: 100, Timeout: time.Minute}
		if racks, warnings := place(t, script.Racks); racks != c.racks || !regexp.MustCompile(c.warning).MatchString(warnings) {
			t.Errorf("%s gave %s, %q", c.script, racks, warnings)
		}
	}
	for text, want := range map[string]string{"#!/bin/sh\nsleep 600": "gave no answer in 50ms", "#!/bin/sh\r\necho /r": "CRLF"} {
		script := &topology.Script{Path: write(t, text), MaxArgs: 100, Timeout: 50 * time.Millisecond}
		if racks, warnings := place(t, script.Racks); racks != none || !strings.Contains(warnings, want) {
			t.Errorf("%q gave %s, %q", text, racks, warnings)
		}
	}
}

func TestTables(t *testing.T) {
	if racks, warnings := place(t, topology.Table(write(t, "\ufeff10.0.1.1 /r1\r\n# the new one\r\n\r\nB\t/r2"))); racks != "/r1/r2/default-rack" || warnings != "" {
		t.Error(racks, warnings)
	}
	if _, warnings := place(t, topology.Table(write(t, "a /r1\nb\n"))); !strings.Contains(warnings, `line 2: "b" is not a host and a rack`) {
		t.Error(warnings)
	}
}

func TestSmallFilesArePackedByNodeAndThenByRack(t *testing.T) {
	hosts := &topology.Topology{Hosts: []topology.Host{{Rack: "/1"}, {Rack: "/1"}, {Rack: "/2"}, {Rack: "/2"}}}
	var pieces []topology.Piece
	for _, host := range []int{0, 2, 0, 1, 3, 0} {
		pieces = append(pieces, topology.Piece{Bytes: 5, Hosts: []int{host}})
	}
	var got []string
	for _, pack := range hosts.Pack(pieces, 10) {
		got = append(got, fmt.Sprint(pack.Pieces))
	}
	if want := "[[0 2] [3 5] [1 4]]"; fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
}
