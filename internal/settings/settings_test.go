package settings

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func load(args ...string) (Settings, error) {
	sources, _, err := Extract(args)
	if err != nil {
		return nil, err
	}
	return sources.Load()
}

func writeFile(t *testing.T, dir, name, text string) string {
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestSourcesInOrder(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("FACTOR", "7")
	writeFile(t, dir, "inner.xml", "<?xml version='1.0' encoding='GBK'?><configuration><property name='city' value='\xb1\xb1\xbe\xa9'/></configuration>")
	first := writeFile(t, dir, "first.xml", "\xef\xbb\xbf<?xml version='1.0'?>\r\n"+`<configuration xmlns:xi="http://www.w3.org/2001/XInclude">
		<xi:include href="inner.xml"/><xi:include href="absent.xml"><xi:fallback/></xi:include>
		<property><name> io.sort.mb </name><value> 0x10 </value><final>true</final><description>x</description></property>
		<property><name>mapred.reduce.tasks</name><value>2</value></property>
		<property><name>mapreduce.map.memory.mb</name><value>-1</value></property></configuration>`)
	second := writeFile(t, dir, "second.xml", `<configuration><property name="mapreduce.task.io.sort.mb" value="99"/></configuration>`)
	got, err := load("-Dmapreduce.job.reduces=3", "in", "-conf", first, "--conf="+second, "-D", "io.sort.factor=${env.FACTOR}", "-D", "greeting=${city}=${unknown}", "--", "-Dx=y")
	want := Settings{SortMB.Name: " 0x10 ", Reduces.Name: "3", SortFactor.Name: "7", "city": "北京", "greeting": "北京=${unknown}"}
	if err != nil || !maps.Equal(got, want) || SortMB.Get(got) != 16 || MapMemoryMB.Get(got) != 1024 {
		t.Fatalf("got %q, %v", got, err)
	}
}

func TestBadValuesAreRefused(t *testing.T) {
	dir := t.TempDir()
	for want, args := range map[string][]string{
		`io.sort.mb is "64m", but must be a whole number from 1 to 2047`: {"-Dio.sort.mb=64m"},
		`"-1", but must be a whole number from 0`:                        {"-Dmapreduce.job.reduces=-1"},
		`"80", but must be a fraction`:                                   {"-Dio.sort.spill.percent=80"},
		`"NaN", but must be a fraction`:                                  {"-Dio.sort.spill.percent=NaN"},
		`"yes", but must be true or false`:                               {"-Dmapreduce.map.output.compress=yes"},
		`"-Xmx1x", but must be JVM options`:                              {"-Dmapreduce.map.java.opts=-Xmx1x"},
		`"tez", but must be local or yarn`:                               {"-Dmapreduce.framework.name=tez"},
		"write -D key=value":                                             {"-D", "key"},
		"-D needs a value":                                               {"-D"},
		"never stops expanding":                                          {"-Da=${a}${a}"},
		"bad.xml is not a Hadoop settings file":                          {"-conf", writeFile(t, dir, "bad.xml", "a=b")},
		"found <project>":                                                {"-conf", writeFile(t, dir, "pom.xml", "<project/>")},
		"include itself":                                                 {"-conf", writeFile(t, dir, "self.xml", "<configuration><include href='self.xml'/></configuration>")},
		"value.xml: io.sort.factor is":                                   {"-conf", writeFile(t, dir, "value.xml", "<configuration><property name='io.sort.factor' value='1'/></configuration>")},
	} {
		if _, err := load(args...); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%q gave %v, want %q", args, err, want)
		}
	}
}

func TestOnlyNearMissesAreWarnedOf(t *testing.T) {
	got := Settings{"mapreduce.job.reducers": "2", "my.own.key": "x", "mapreduce.map.speculative": "false", "mapreduce.job.tags": "x", SortMB.Name: "5"}.Warnings()
	if !slices.Equal(got, []string{`unknown setting "mapreduce.job.reducers": did you mean mapreduce.job.reduces?`}) {
		t.Fatalf("got %q", got)
	}
}

func TestSecretsAreMasked(t *testing.T) {
	got := Settings{"fs.s3a.secret.key": "hunter22", "header": "Bearer hunter22", "db": "pg://me:pw@host/db", "fs.s3a.access.key": "a", "plain": "seen"}.Masked()
	for key, value := range got {
		if (value == "<masked>") == (key == "plain") {
			t.Errorf("%s is %q", key, value)
		}
	}
}

func TestJavaOptions(t *testing.T) {
	got := MapJavaOptions.Get(Settings{MapJavaOptions.Name: "-server -Xmx1G -Xmx800m -Xloggc:/tmp/@taskid@.gc"})
	if got != (JavaOptions{800 << 20, true, "/tmp/@taskid@.gc"}) {
		t.Fatalf("got %+v", got)
	}
}

var update = flag.Bool("update", false, "rewrite the tables of docs/settings.md")

func TestReferencePageIsCurrent(t *testing.T) {
	const page, marker = "../../docs/settings.md", "<!-- From here on, written by: go test ./internal/settings -update -->\n"
	text, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	introduction, _, _ := strings.Cut(string(text), marker)
	want, section := introduction+marker, ""
	for _, row := range table {
		fallback := map[string]string{"": "", chosen: "chosen", "\t": "a tab"}[row.fallback]
		if fallback == "" && row.fallback != "" {
			fallback = "`" + row.fallback + "`"
			if err := row.check(row.fallback); err != nil && row.fallback != "-1" {
				t.Errorf("the default of %s: %v", row.name, err)
			}
		}
		if row.section != section {
			section = row.section
			want += "\n## " + section + "\n\n| Key, and older names | Default | Accepts | Meaning |\n|---|---|---|---|\n"
		}
		want += fmt.Sprintf("| `%s` | %s | %s | %s |\n", strings.Join(append([]string{row.name}, row.aliases...), "`<br>`"), fallback, row.accepts, row.meaning)
	}
	if *update {
		err = os.WriteFile(page, []byte(want), 0o600)
	} else if string(text) != want {
		t.Error("docs/settings.md is stale: run go test ./internal/settings -update")
	}
	if err != nil {
		t.Fatal(err)
	}
}

func FuzzDefinitions(f *testing.F) {
	f.Add("mapreduce.job.reduces=${a}", "a=${b}4", "b=${env.RACKFOLD_UNSET:-1}")
	f.Add("mapred.child.java.opts=-Xmx2g", "fs.local.block.size=64m", "a=${a}${a}")
	f.Fuzz(func(t *testing.T, a, b, c string) {
		s, err := Sources{Definitions: []string{a, b, c}}.Load()
		if err != nil {
			return
		}
		s.Warnings()
		for key, value := range s.WithDefaults() {
			if err := (Settings{}).Set(key, value); err != nil {
				t.Errorf("what was loaded is refused: %v", err)
			}
		}
	})
}
