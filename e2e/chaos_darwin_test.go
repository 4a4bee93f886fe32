package e2e

import "errors"

// failWrites would need to set another process's limits.
func failWrites(int) error { return errors.ErrUnsupported }
