// Package roster lists and removes the yards of this machine.
package roster

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"railyard/internal/git/repo"
	"railyard/internal/rules/bead"
	"railyard/internal/store"
	"railyard/internal/store/embedded"
	"railyard/internal/yard"
	"railyard/internal/yard/settings"
	"railyard/internal/yard/statedir"
)

// State says whether a yard is in use.
type State string

// The states.
const (
	Running  State = "running"
	Stopped  State = "stopped"
	Orphaned State = "orphaned" // its checkout is gone or has moved
)

// Entry is one yard of this machine.
type Entry struct {
	ID       string `json:"id"`
	Checkout string `json:"checkout"`
	StateDir string `json:"state_dir"`
	Bytes    int64  `json:"bytes"`
	State    State  `json:"state"`
}

// List describes every yard. It starts no database, but reads the size of every file.
func List() ([]Entry, error) {
	folders, err := statedir.All()
	entries := make([]Entry, len(folders))
	for i, f := range folders {
		entries[i] = describe(f)
	}
	return entries, err
}

func describe(f *statedir.Folder) Entry {
	e := Entry{ID: f.ID, Checkout: f.Checkout(), StateDir: f.Dir, Bytes: statedir.DiskUse(f.Dir), State: Stopped}
	switch {
	case f.Busy():
		e.State = Running
	case f.Orphaned():
		e.State = Orphaned
	}
	return e
}

// Remove deletes a yard's state folder. It refuses while the yard runs and, unless force is set, while it holds unlanded work.
func Remove(ctx context.Context, id string, force bool) (Entry, error) {
	folders, err := statedir.All()
	i := slices.IndexFunc(folders, func(f *statedir.Folder) bool { return f.ID == id })
	if i < 0 {
		return Entry{}, errors.Join(err, fmt.Errorf("this machine has no yard %q; `ry yard list` shows the ids", id))
	}
	f := folders[i]
	e := describe(f)
	if e.State == Running {
		return e, fmt.Errorf("yard %s is running; `ry stop` in %s stops it", id, e.Checkout)
	}
	server := embedded.Server{Dir: f.Path("dolt")}
	wasAlive := server.Alive()
	if !force {
		err = checkLanded(ctx, f)
	}
	if err == nil || !wasAlive {
		err = errors.Join(err, server.Stop(ctx))
	}
	if err != nil {
		return e, err
	}
	return e, repo.RemoveTree(f.Dir)
}

func checkLanded(ctx context.Context, f *statedir.Folder) error {
	unlanded, err := unlandedWork(ctx, f)
	switch {
	case errors.Is(err, settings.ErrNeverUsed):
	case err != nil:
		return fmt.Errorf("cannot tell whether yard %s holds unlanded work (--force removes it regardless): %w", f.ID, err)
	case unlanded != "":
		return fmt.Errorf("yard %s holds unlanded work: %s; land or cancel that, or add --force to give it up", f.ID, unlanded)
	}
	return nil
}

// unlandedWork names some of the work that would be lost with a yard, or returns "".
func unlandedWork(ctx context.Context, f *statedir.Folder) (string, error) {
	y, err := yard.OpenRemembered(ctx, f)
	if err != nil {
		return "", err
	}
	defer y.Close()
	unfinished, err := y.Store.Beads(ctx, store.Filter{Statuses: bead.Unfinished})
	if err != nil {
		return "", err
	}
	if len(unfinished) > 0 {
		b := unfinished[0]
		return fmt.Sprintf("%s (%s) is %s, and the unfinished beads number %d", b.ID, b.Title, b.Status, len(unfinished)), nil
	}
	workspaces, err := y.Repo.Workspaces()
	for _, w := range workspaces {
		if unsaved, err := w.Unsaved(ctx); unsaved != "" || err != nil {
			return fmt.Sprintf("in the workspace %s, %s", w.Path(), unsaved), err
		}
	}
	return "", err
}
