package settings

import (
	"fmt"
	"strings"
	"testing"
)

func TestTheClustersFilesLieUnderTheUsersSettings(t *testing.T) {
	dir := t.TempDir()
	t.Setenv(ConfVariable, dir)
	writeFile(t, dir, "core-site.xml", `<configuration><property name="host" value="nn"/><property name="fs.default.name" value="hdfs://${host}"/></configuration>`)
	writeFile(t, dir, "yarn-site.xml", `<configuration><property name="yarn.nodemanager.resource.memory-mb" value="99"/>
		<property name="yarn.resourcemanager.ha.enabled" value="true"/><property name="yarn.resourcemanager.ha.rm-ids" value="a, b"/>
		<property name="yarn.resourcemanager.hostname.a" value="one"/><property name="yarn.resourcemanager.hostname.b" value="two"/>
		<property name="yarn.resourcemanager.address.b" value="two:1"/></configuration>`)
	writeFile(t, dir, "mapred-site.xml", `<configuration><property name="mapreduce.job.reduces" value="2"/><property name="io.sort.factor" value="many"/>
		<property><name>mapreduce.map.memory.mb</name><value>512</value><final>true</final></property></configuration>`)
	s, warnings, err := Settings{Reduces.Name: "3", MapMemoryMB.Name: "2048"}.OnSite()
	if err != nil {
		t.Fatal(err)
	}
	clients, masters := ResourceManagers(s)
	got := fmt.Sprint(DefaultFS.Get(s), " ", Reduces.Get(s), MapMemoryMB.Get(s), s[NodeMemoryMB.Name] == "", clients, masters)
	if want := "hdfs://nn 3 512 true [one:8032 two:1] [one:8030 two:8030]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if len(warnings) != 2 || !strings.Contains(warnings[0], "is final") || !strings.Contains(warnings[1], `"many"`) {
		t.Errorf("warned of %q", warnings)
	}

	writeFile(t, dir, "core-site.xml", `<configuration><property name="fs.defaultFS" value="viewfs://all"/></configuration>`)
	if _, _, err := (Settings{}).OnSite(); err == nil || !strings.Contains(err.Error(), "viewfs://all") {
		t.Errorf("got %v", err)
	}
}
