package coordinator

import (
	"encoding/gob"
	"io"
	"io/fs"
	"os"
	"runtime/debug"
	"strings"

	"github.com/rackfold/rackfold/internal/ids"
	"github.com/rackfold/rackfold/internal/settings"
	"github.com/rackfold/rackfold/internal/ship"
	"github.com/rackfold/rackfold/internal/storage"
	"github.com/rackfold/rackfold/internal/wire"
)

// maxShippedKept bounds the history, and the time for which the run stands still.
const maxShippedKept = 64 << 20

// keepForReplay saves a job's maps, once. A job does not fail for that: replay says what it lacks.
func (c *coordinator) keepForReplay(j *runningJob) {
	if _, err := c.Store.Stat(storage.Join(c.History.Dir, j.id.String()+"."+wire.ReplayFile)); err == nil {
		return
	}
	kept := wire.Replay{
		Program: c.Program, Assignment: wire.Assignment{Settings: j.Settings, Maps: len(j.maps), Reduces: j.reduces(), OutputDir: j.OutputDir()},
		Whole: j.wholeInputs(), LimitMB: j.phases[ids.Map].Shape.LimitMB, Args: os.Args,
	}
	for _, m := range j.maps {
		kept.Assignment.Inputs = append(kept.Assignment.Inputs, m.Input)
	}
	if shipped, _ := os.ReadDir(c.Shipped); len(shipped) > 0 {
		kept.Assignment.Shipped = c.Shipped
	}
	if build, ok := debug.ReadBuildInfo(); ok {
		kept.Package = build.Path
	}
	if c.Application == nil {
		kept.Binary, _ = os.Executable()
		kept.Dir, _ = os.Getwd()
		kept.Env = openEnvironment()
	}
	_, _ = c.History.SaveFile(j.id, wire.ReplayFile, func(w io.Writer) error { return gob.NewEncoder(w).Encode(kept) })
	if kept.Assignment.Shipped != "" && fits(os.DirFS(c.Shipped), maxShippedKept) {
		_, _ = c.History.SaveFile(j.id, wire.ShippedFile, func(w io.Writer) error { return ship.WriteTar(w, os.DirFS(c.Shipped)) })
	}
}

func openEnvironment() map[string]string {
	all := settings.Settings{}
	for _, variable := range os.Environ() {
		// These two would pass for passwords.
		if name, value, _ := strings.Cut(variable, "="); name != "PWD" && name != "OLDPWD" {
			all[name] = value
		}
	}
	for name, shown := range all.Masked() {
		if shown != all[name] {
			delete(all, name)
		}
	}
	return all
}

func fits(folder fs.FS, room int64) bool {
	return fs.WalkDir(folder, ".", func(_ string, entry fs.DirEntry, err error) error {
		var info fs.FileInfo
		if err == nil {
			info, err = entry.Info()
		}
		if err != nil {
			return err
		}
		if room -= info.Size(); room < 0 {
			return io.ErrShortBuffer
		}
		return nil
	}) == nil
}
