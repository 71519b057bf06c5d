package store

import "strings"

// IsRun reports whether an id, or an actor, is a run's.
func IsRun(id string) bool { return strings.HasPrefix(id, "run-") }

// IsEngine reports whether an id, or an address, is an engine's.
func IsEngine(id string) bool { return strings.HasPrefix(id, "eng-") }
