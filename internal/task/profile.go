package task

import (
	"bytes"
	"runtime/pprof"

	"github.com/rackfold/rackfold/internal/settings"
)

// startProfile starts an attempt's CPU profile, if one is asked for.
func startProfile(s settings.Settings) (stop func() []byte) {
	var profile bytes.Buffer
	// Starting fails if the user's own code is profiling, which then has the right of way.
	if settings.CPUProfile.Get(s) == "" || pprof.StartCPUProfile(&profile) != nil {
		return func() []byte { return nil }
	}
	return func() []byte {
		pprof.StopCPUProfile()
		return profile.Bytes()
	}
}
