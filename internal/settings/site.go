package settings

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rackfold/rackfold/internal/hadoop/xmlconf"
)

// ConfVariable names the folder of a cluster's settings.
const ConfVariable = "HADOOP_CONF_DIR"

// forDaemons reports whether a key in a cluster's files is about its nodes, and must not steer this machine.
func forDaemons(name string) bool {
	return name != Heartbeat.Name && (name == LocalDirs.Name || strings.HasPrefix(name, "yarn.nodemanager.") || strings.HasPrefix(name, "dfs.datanode."))
}

func readSite() (layers, error) {
	site, dir := newLayers(), os.Getenv(ConfVariable)
	if dir == "" {
		return site, nil
	}
	if _, err := os.ReadDir(dir); err != nil {
		return site, fmt.Errorf("%s: %w", ConfVariable, err)
	}
	for _, name := range []string{"core", "hdfs", "yarn", "mapred"} {
		file := filepath.Join(dir, name+"-site.xml")
		if _, err := os.Stat(file); errors.Is(err, fs.ErrNotExist) {
			continue
		}
		properties, err := xmlconf.Read(file)
		if err != nil {
			return site, fmt.Errorf("%s: %w", ConfVariable, err)
		}
		site.addFile(file, properties)
	}
	return site, nil
}

// OnSite lays s over the cluster's files, if the environment names any. Those are not the user's to mend,
// so a value there that we cannot take is passed over, unless it says where the job is to run.
func (s Settings) OnSite() (merged Settings, warnings []string, err error) {
	site, err := readSite()
	if err != nil {
		return nil, nil, err
	}
	merged = s.With(nil)
	for _, name := range slices.Sorted(maps.Keys(s)) {
		if from := site.origins[name]; from.final && site.raw[name] != s[name] {
			warnings = append(warnings, fmt.Sprintf("%s%s is final, so your value has no effect", from.file, from.key))
			delete(merged, name)
		}
	}
	maps.Copy(site.raw, merged)
	for _, name := range slices.Sorted(maps.Keys(site.raw)) {
		if _, users := merged[name]; users {
			merged[name], _ = expand(merged[name], site.raw) // it has expanded once
		} else if forDaemons(name) {
			continue
		} else if err := site.set(merged, name); err != nil && (name == DefaultFS.Name || name == Framework.Name) {
			return nil, nil, err
		} else if err != nil {
			warnings = append(warnings, fmt.Sprintf("%v; it is passed over", err))
		}
	}
	if Framework.Get(merged) == "yarn" { // the nodes would take us for another
		merged[UserName.Name] = User(merged)
	}
	return merged, warnings, nil
}
