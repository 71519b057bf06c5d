//go:build gms_pure_go

package doltserver

import (
	"os"
	"runtime/debug"

	"github.com/dolthub/dolt/go/libraries/doltcore/memlimit"
)

const (
	// memoryLimit leaves room below 1 GB for the program's own pages and C's heap.
	memoryLimit = 700 << 20
	// cacheBasis is the memory limit that Dolt sizes its caches for. Sized for the real limit, the caches fill with outdated
	// rows and, together with a hundred engines' sessions, keep Go's collector running all the time.
	cacheBasis = memoryLimit / 4
	// gcPercent spends memory to save CPU, since queries make much short-lived garbage.
	gcPercent = 300
)

// LimitMemory sets the process up to stay below 1 GB, unless GOMEMLIMIT is set. It must come before Run.
func LimitMemory() {
	debug.SetGCPercent(gcPercent)
	if os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	debug.SetMemoryLimit(cacheBasis)
	memlimit.Init()
	debug.SetMemoryLimit(memoryLimit)
}
