package wake

import (
	"os"
	"path/filepath"
	"slices"
)

// Board is the folder where a yard's processes listen, and where idle engines
// put their names so that new work wakes only as many as it needs.
type Board string

// Keeper is where the keeper listens.
func (b Board) Keeper() string { return filepath.Join(string(b), "keeper") }

// Yardmaster is where the yardmaster listens.
func (b Board) Yardmaster() string { return filepath.Join(string(b), "yardmaster") }

// Engine is where an engine listens.
func (b Board) Engine(id string) string {
	return filepath.Join(string(b), "engines", filepath.Base(id))
}

func (b Board) idle(track string) string { return filepath.Join(string(b), "idle", track) }

// Idle lists an engine as idle until it is woken for work, or until it calls takeDown. If a wake-up came too late for
// this engine to use, takeDown passes it on to another.
func (b Board) Idle(track, id string) (takeDown func()) {
	name := filepath.Join(b.idle(track), id)
	_ = os.MkdirAll(b.idle(track), 0o700)
	_ = os.WriteFile(name, nil, 0o600)
	return func() {
		if os.Remove(name) != nil {
			b.WakeIdle(track, 1)
		}
	}
}

// WakeIdle wakes up to n idle engines of a track, and returns how many it found.
func (b Board) WakeIdle(track string, n int) (woken int) {
	names, _ := os.ReadDir(b.idle(track))
	for _, name := range names {
		if woken == n {
			break
		}
		// Only one of two racing wakers can remove the name.
		if os.Remove(filepath.Join(b.idle(track), name.Name())) == nil && Send(b.Engine(name.Name())) {
			woken++
		}
	}
	return woken
}

// WakeEngines wakes every engine.
func (b Board) WakeEngines() {
	names, _ := os.ReadDir(filepath.Join(string(b), "engines"))
	for _, name := range names {
		Send(b.Engine(name.Name()))
	}
}

// Anyone reports whether a keeper, the yardmaster or an engine listens.
func (b Board) Anyone() bool {
	names, _ := os.ReadDir(filepath.Join(string(b), "engines"))
	return Send(b.Keeper()) || Send(b.Yardmaster()) || slices.ContainsFunc(names, func(name os.DirEntry) bool { return Send(b.Engine(name.Name())) })
}
