package streaming

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/rackfold/rackfold/internal/ship"
	"github.com/rackfold/rackfold/internal/storage"
)

// A word that only looks like a path, such as awk's /usr/, must not cost much.
const maxNamedFiles, maxNamedBytes = 10_000, 256 << 20

var (
	pathLike     = regexp.MustCompile("[^\\s\"'|;&<>()=,:$`]+")
	systemFolder = regexp.MustCompile(`^/((dev|proc|sys)(/.*)?)?$`)
	optionName   = regexp.MustCompile(`^-\w+/`)
)

// code returns the shipped files, and those that a command or a variable names, even inside sh -c.
func (j *job) code(ships []ship.File) (paths []string) {
	for _, file := range ships {
		paths = append(paths, storage.Qualified(file.Path))
	}
	var names []string
	for _, variable := range j.Env {
		_, value, _ := strings.Cut(variable, "=")
		names = append(append(names, value), pathLike.FindAllString(value, -1)...)
	}
	for _, c := range j.commands {
		names = append(names, pathLike.FindAllString(c.line, -1)...)
		for _, w := range c.words {
			for _, inner := range append(splitCommand(w.text), w) {
				names = append(names, inner.text)
			}
		}
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if name = optionName.ReplaceAllString(name, "/"); !strings.Contains(name, "/") && !slices.Contains(j.Links, name) {
			name, _ = exec.LookPath(name) // most words are no program
		}
		if filepath.IsAbs(name) {
			paths = append(paths, filesNamed(name)...)
		}
	}
	return paths
}

// filesNamed takes a file, a folder or a glob. It passes over the system's folders, and those that anyone may write to.
func filesNamed(name string) (paths []string) {
	matches, _ := filepath.Glob(name) // most words are no glob
	var size int64
	for _, match := range slices.Compact(append([]string{name}, matches...)) {
		info, err := os.Stat(match)
		switch {
		case err != nil:
		case info.Mode().IsRegular():
			paths = append(paths, storage.Qualified(match))
		case info.IsDir() && info.Mode()&0o002 == 0 && !systemFolder.MatchString(filepath.Clean(match)):
			_ = filepath.WalkDir(match+"/", func(path string, entry fs.DirEntry, _ error) error {
				if entry != nil && entry.Name() == "__pycache__" { // running it makes those
					return fs.SkipDir
				}
				if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
					paths, size = append(paths, storage.Qualified(path)), size+info.Size()
				}
				if len(paths) >= maxNamedFiles || size > maxNamedBytes {
					return fs.SkipAll
				}
				return nil
			})
		}
	}
	return paths
}
