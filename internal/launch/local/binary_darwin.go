package local

import "os"

func ownBinary() (string, error) { return os.Executable() }

func nameProcess() {}
