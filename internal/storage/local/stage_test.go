package local_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rackfold/rackfold/internal/storage"
	"github.com/rackfold/rackfold/internal/storage/local"
)

func TestALateAttemptDoesNotBringItsStageBack(t *testing.T) {
	store, dir := local.Store{}, t.TempDir()
	stage, err := store.Stage(filepath.Join(dir, "out"))
	if err == nil {
		err = stage.Release()
	}
	if err != nil {
		t.Fatal(err)
	}
	_, err = store.Create(filepath.Join(stage.Dir(), "attempt", "part"), storage.CreateOptions{})
	if left, _ := os.ReadDir(dir); err == nil || len(left) > 0 {
		t.Errorf("got %v, and %v is left", err, left)
	}
}
