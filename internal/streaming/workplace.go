package streaming

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/rackfold/rackfold/internal/ids"
	"github.com/rackfold/rackfold/internal/settings"
	"github.com/rackfold/rackfold/internal/storage"
)

// workplace is the folder and the environment of an attempt's commands.
type workplace struct {
	root, dir, temp string
	env             []string
}

func (a *attempt) makeWorkplace() (*workplace, error) {
	// The name is short, since a socket in $TMPDIR may have only about 100 bytes of path.
	root, err := os.MkdirTemp(a.Scratch, "")
	if err != nil {
		return nil, err
	}
	place := &workplace{root: root, dir: filepath.Join(root, "work"), temp: filepath.Join(root, "tmp")}
	err = errors.Join(os.Mkdir(place.dir, 0o700), os.Mkdir(place.temp, 0o700))
	for _, link := range a.job.Links {
		err = cmp.Or(err, os.Symlink(filepath.Join(a.Shipped, a.job.Folder, link), filepath.Join(place.dir, link)))
	}
	err = cmp.Or(err, a.MakeOutputDir())
	exported, _ := export(a.Settings.WithDefaults().With(a.taskSettings()))
	place.env = slices.Concat(os.Environ(), exported, []string{"HADOOP_ROOT_LOGGER=", "PWD=" + place.dir}, a.job.Env, []string{"TMPDIR=" + place.temp})
	return place, err
}

func (p *workplace) remove() {
	if p != nil {
		_ = os.RemoveAll(p.root) // else it goes with the run's scratch
	}
}

// taskSettings are those that Hadoop adds for a task, some under their old names too.
func (a *attempt) taskSettings() settings.Settings {
	s, id := settings.Settings{}, a.Attempt.Attempt
	set := func(value any, names ...string) {
		for _, name := range names {
			s[name] = fmt.Sprint(value)
		}
	}
	set(id, "mapreduce.task.attempt.id", "mapred.task.id")
	set(id.Task, "mapreduce.task.id", "mapred.tip.id")
	set(id.Task.Job, "mapreduce.job.id", "mapred.job.id")
	set(id.Task.Number, "mapreduce.task.partition", "mapred.task.partition")
	set(id.Task.Kind != ids.Reduce, "mapreduce.task.ismap", "mapred.task.is.map")
	set(storage.Qualified(a.OutputDir), "mapreduce.task.output.dir", "mapred.work.output.dir")
	if len(a.Inputs) > 0 {
		first := a.Inputs[0].Splits[0]
		set(storage.Qualified(first.Path), "mapreduce.map.input.file", "map.input.file")
		set(first.Start, "mapreduce.map.input.start", "map.input.start")
		set(first.Length, "mapreduce.map.input.length", "map.input.length")
	}
	return s
}

const (
	// Linux refuses to start a program with a longer variable, and macOS with much more in all.
	maxVariable    = 128<<10 - 1
	maxEnvironment = 512 << 10
)

var notInName = regexp.MustCompile(`[^A-Za-z0-9]`)

// export returns the settings as variables, and the keys of those that would keep a command from starting.
func export(s settings.Settings) (variables, leftOut []string) {
	limit, truncates := settings.TruncateLimit.Lookup(s)
	room := maxEnvironment
	for _, key := range slices.SortedFunc(maps.Keys(s), func(a, b string) int { return cmp.Or(len(s[a])-len(s[b]), cmp.Compare(a, b)) }) {
		value := s[key]
		if truncates {
			value = fmt.Sprintf("%.*s", min(limit, maxVariable), value)
		}
		variable := notInName.ReplaceAllString(key, "_") + "=" + value
		if len(variable) > min(room, maxVariable) || strings.Contains(value, "\x00") {
			leftOut = append(leftOut, key)
			continue
		}
		variables, room = append(variables, variable), room-len(variable)-16
	}
	return variables, leftOut
}

// findProgram looks among the shipped files in dir first, and then on the PATH.
func findProgram(name, dir string) (string, error) {
	if shipped := filepath.Join(dir, name); !filepath.IsAbs(name) && isFile(shipped) {
		return shipped, nil
	}
	if !filepath.IsAbs(name) && strings.Contains(name, "/") {
		return "", fs.ErrNotExist
	}
	return exec.LookPath(name)
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
