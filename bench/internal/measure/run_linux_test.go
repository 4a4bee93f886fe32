package measure

import (
	"bytes"
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

func TestMain(m *testing.M) {
	SuperviseIfAsked()
	m.Run()
}

func runScript(t *testing.T, script string) (Usage, string, error) {
	t.Helper()
	dir := t.TempDir()
	log, err := os.Create(filepath.Join(dir, "log"))
	if err != nil {
		t.Fatal(err)
	}
	usage, runErr := Run(t.Context(), Command{Argv: []string{"sh", "-c", script}, Dir: dir, Cores: 1, OutputDir: dir}, log)
	if err := log.Close(); err != nil {
		t.Fatal(err)
	}
	printed, err := os.ReadFile(log.Name())
	if err != nil {
		t.Fatal(err)
	}
	return usage, string(printed), runErr
}

func TestPeakMemoryCountsOrphansButNotTheCaller(t *testing.T) {
	ballast := bytes.Repeat([]byte{1}, 128<<20)
	usage, printed, err := runScript(t, "(sleep 0.1; dd if=/dev/zero of=/dev/null bs=64M count=1) &")
	runtime.KeepAlive(ballast)
	if err != nil {
		t.Fatal(err, printed)
	}
	if mib := usage.ProcessBytes >> 20; mib < 60 || mib >= 128 {
		t.Errorf("the largest process had %d MiB, want about 64", mib)
	}
}

func TestCommandIsPinned(t *testing.T) {
	if _, printed, err := runScript(t, "env -u OMP_NUM_THREADS nproc"); err != nil || printed != "1\n" {
		t.Errorf("nproc printed %q, error %v; want 1", printed, err)
	}
}

func TestFailureIsLogged(t *testing.T) {
	if _, printed, err := runScript(t, "echo oops; exit 3"); err == nil || printed != "oops\nexit status 3\n" {
		t.Errorf("got log %q and error %v", printed, err)
	}
}
