package local_test

import (
	"testing"

	"github.com/rackfold/rackfold/internal/storage/local"
	"github.com/rackfold/rackfold/internal/storage/storagetest"
)

func TestStore(t *testing.T) { storagetest.Run(t, local.Store{}, (*testing.T).TempDir) }
