package fleet

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"railyard/internal/config"
	"railyard/internal/store"
)

// A write costs the database far more than anything else that an idle engine does. So an idle engine touches a file
// instead, and whichever of the machine's idle engines finds that none has done so lately writes the heartbeats of all.
// None of them is special, so any may die or freeze.

// ownBeatEvery is how often an idle engine still writes its own heartbeat, which restores a row that has expired.
const ownBeatEvery = 10 * time.Minute

// relayStamp is touched by the engine that writes for all.
const relayStamp = ".relayed"

// relay is one engine's part in that.
type relay struct {
	store *store.Store // which acts as the engine
	dir   string
	own   time.Time // its last own heartbeat, by the wall clock, which keeps running during sleep
}

// beat gives a sign of life. quiet is how long ago the engine was last active.
func (r *relay) beat(ctx context.Context, limits config.Heartbeat, quiet time.Duration, idle bool) {
	now := time.Now().Round(0)
	// An engine that comes late has been left out of the others' writes.
	included := r.isFresh(r.store.Actor(), limits)
	if !idle {
		r.leave()
	} else if r.join() == nil && included && now.Sub(r.own).Abs() < min(quiet, ownBeatEvery) {
		r.passOn(ctx, limits)
		return
	}
	if r.store.Beat(ctx, quiet) == nil {
		r.own = now
	}
}

// passOn writes the heartbeats of all idle engines, unless another has just done so. A heartbeat is then late by a
// quarter of the interval at most, and never by so much that it is stale.
func (r *relay) passOn(ctx context.Context, limits config.Heartbeat) {
	interval, stamp := limits.Interval.Duration, r.path(relayStamp)
	if age(stamp) < min(interval, limits.Stale.Duration-interval)/4 {
		return
	}
	// If the stamp cannot be written, each engine writes for all, which is only slower.
	_ = touch(stamp)
	ids := []string{r.store.Actor()}
	entries, _ := os.ReadDir(r.dir)
	for _, entry := range entries {
		switch id := entry.Name(); {
		case id == relayStamp || id == r.store.Actor():
		case r.isFresh(id, limits):
			ids = append(ids, id)
		case age(r.path(id)) > limits.Stale.Duration:
			_ = os.Remove(r.path(id))
		}
	}
	if r.store.BeatFor(ctx, ids) != nil {
		_ = os.Remove(stamp) // so that the next engine tries
	}
}

// isFresh reports whether an engine has touched its file at its latest heartbeat.
func (r *relay) isFresh(id string, limits config.Heartbeat) bool {
	return age(r.path(id)) < limits.Interval.Duration*3/2
}

// join lets other engines speak for this one, for a little more than an interval.
func (r *relay) join() error { return touch(r.path(r.store.Actor())) }

// leave keeps other engines from speaking for this one.
func (r *relay) leave() { _ = os.Remove(r.path(r.store.Actor())) }

func (r *relay) path(name string) string { return filepath.Join(r.dir, name) }

func touch(path string) error {
	now := time.Now()
	if os.Chtimes(path, now, now) == nil {
		return nil
	}
	_ = os.Mkdir(filepath.Dir(path), 0o700) // if it is missing, the write says so
	return os.WriteFile(path, nil, 0o600)
}

// age is how long ago a file was touched. A missing file is very old, and so is one from a clock that has been set back.
func age(path string) time.Duration {
	var touched time.Time
	if info, err := os.Stat(path); err == nil {
		touched = info.ModTime()
	}
	return time.Since(touched).Abs()
}
