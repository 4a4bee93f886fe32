package local

import "os"

// OwnBinary is the running program.
func OwnBinary() (string, error) { return os.Executable() }

func nameProcess() {}
