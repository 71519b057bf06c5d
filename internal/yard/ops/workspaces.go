package ops

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"railyard/internal/git/repo"
	"railyard/internal/rules/alert"
	"railyard/internal/rules/bead"
	"railyard/internal/store"
	"railyard/internal/sys/clock"
	"railyard/internal/yard/statedir"
)

// Workspace is a bead's checkout on this machine.
type Workspace struct {
	Bead     string          `json:"bead"`
	Title    string          `json:"title"`
	Status   bead.Status     `json:"status"`
	Path     string          `json:"path"`
	Policy   bead.KeepPolicy `json:"policy"`
	Bytes    int64           `json:"bytes"`
	LastUsed time.Time       `json:"last_used"`
	Due      *time.Time      `json:"due"` // nil while it is running, or if its policy is not auto

	folders []string
}

// Workspaces lists this machine's workspaces. It reads every file's size, which takes a while.
func (d *Service) Workspaces(ctx context.Context) ([]Workspace, error) {
	all, err := d.workspaces(ctx)
	for i := range all {
		all[i].Bytes = statedir.DiskUse(all[i].folders...)
	}
	return all, err
}

func (d *Service) workspaces(ctx context.Context) ([]Workspace, error) {
	found, err := d.Yard.Repo.Workspaces()
	all := []Workspace{}
	for chunk := range slices.Chunk(found, 100) {
		ids := make([]string, len(chunk))
		for i, w := range chunk {
			ids[i] = w.ID()
		}
		beads, err := d.store.Beads(ctx, store.Filter{IDs: ids})
		if err != nil {
			return nil, err
		}
		for _, b := range beads {
			all = append(all, d.describe(b))
		}
	}
	return all, err
}

// Workspace describes the workspace of one bead.
func (d *Service) Workspace(ctx context.Context, id string) (Workspace, error) {
	w, err := d.workspace(ctx, id)
	w.Bytes = statedir.DiskUse(w.folders...)
	return w, err
}

// workspace is Workspace without the size, which takes a walk of every file.
func (d *Service) workspace(ctx context.Context, id string) (Workspace, error) {
	b, err := d.store.Bead(ctx, id)
	if err != nil {
		return Workspace{}, err
	}
	if !d.Yard.Repo.Workspace(b.ID).Exists() {
		return Workspace{}, notFound(b.ID + " has no workspace on this machine; an engine makes one when it claims the bead")
	}
	return d.describe(b), nil
}

func (d *Service) describe(b *bead.Bead) Workspace {
	at := d.Yard.Repo.Workspace(b.ID)
	w := Workspace{Bead: b.ID, Title: b.Title, Status: b.Status, Path: at.Path(), Policy: b.KeepPolicy, LastUsed: b.UpdatedAt, folders: at.Folders()}
	if info, err := os.Stat(w.Path); err == nil && clock.Of(info.ModTime()).After(w.LastUsed) {
		w.LastUsed = clock.Of(info.ModTime()).UTC()
	}
	keep := d.Yard.Config().Workspaces
	switch {
	case b.Status.Taken() || b.KeepPolicy != bead.KeepAuto:
	case b.Status.Finished():
		w.Due = new(w.LastUsed.Add(keep.Finished.Duration))
	case b.Status == bead.Merging || b.Gate == bead.GateMerge:
		w.Due = new(w.LastUsed.Add(keep.Merging.Duration))
	default:
		w.Due = new(w.LastUsed.Add(keep.Idle.Duration))
	}
	return w
}

// Viewed counts a look at a bead as a use of its workspace, if it has one.
func (d *Service) Viewed(id string) {
	_ = os.Chtimes(d.Yard.Repo.Workspace(id).Path(), time.Time{}, time.Now())
}

// SetPolicy says when a bead's workspace may be removed. It may be set before there is one.
func (d *Service) SetPolicy(ctx context.Context, id string, policy bead.KeepPolicy) (Workspace, error) {
	beads, err := d.store.SetKeepPolicy(ctx, id, policy)
	if err != nil {
		return Workspace{}, err
	}
	w := d.describe(beads[0])
	w.Bytes = statedir.DiskUse(w.folders...)
	return w, nil
}

// Cleaning is what clean-up did with one workspace, or in a dry run would do.
type Cleaning struct {
	Workspace
	Removed bool   `json:"removed"`
	Skipped string `json:"skipped"` // why it stays
	// Ignored lists the files and folders that go with it and are saved nowhere, because git ignores them.
	Ignored []string `json:"ignored,omitempty"`
}

// CleanWorkspaces removes the workspaces that are due, or else the named ones, whether due or not.
func (d *Service) CleanWorkspaces(ctx context.Context, ids []string, dryRun bool) ([]Cleaning, error) {
	// A wrong name is refused before anything is removed.
	for _, id := range ids {
		if _, err := d.workspace(ctx, id); err != nil {
			return nil, err
		}
	}
	named := len(ids) > 0
	if !named {
		all, err := d.workspaces(ctx)
		if err != nil {
			return nil, err
		}
		for _, w := range all {
			ids = append(ids, w.Bead)
		}
	}
	done := []Cleaning{}
	for _, id := range ids {
		c, err := d.clean(ctx, id, named, dryRun)
		if err != nil && (named || !errors.Is(err, store.ErrNotFound)) {
			return done, err
		}
		if err == nil {
			done = append(done, c)
		}
	}
	if dryRun {
		return done, nil
	}
	return done, d.watchDiskUse(ctx, done)
}

// CleanListed is CleanWorkspaces for a list that a dry run gave. It removes nothing that is not listed, passes over
// what has gone since, and unless named is set keeps what is no longer due.
func (d *Service) CleanListed(ctx context.Context, listed []string, named bool) ([]Cleaning, error) {
	done := []Cleaning{}
	for _, id := range listed {
		switch c, err := d.clean(ctx, id, named, false); {
		case err == nil:
			done = append(done, c)
		case !errors.Is(err, store.ErrNotFound):
			return done, err
		}
	}
	return done, d.watchDiskUse(ctx, done)
}

// watchDiskUse keeps an alert active while the workspaces exceed workspaces.alert_gb. It measures only the workspaces
// that are not in seen.
func (d *Service) watchDiskUse(ctx context.Context, seen []Cleaning) error {
	all, err := d.workspaces(ctx)
	if err != nil {
		return err
	}
	measured := map[string]int64{}
	for _, c := range seen {
		measured[c.Bead] = c.Bytes
	}
	var gb float64
	for _, w := range all {
		bytes, known := measured[w.Bead]
		if !known {
			bytes = statedir.DiskUse(w.folders...)
		}
		gb += float64(bytes) / 1e9
	}
	limit := d.Yard.Config().Workspaces.AlertGB
	if limit == 0 || gb <= limit {
		return d.store.Clear(ctx, d.Yard.State.WorkspacesScope())
	}
	message := fmt.Sprintf("workspaces on %s take %.3g GB, more than workspaces.alert_gb (%g); `ry workspace list` shows them, and `ry workspace clean ID` removes one",
		d.Yard.State.Self().Host, gb, limit)
	return d.store.Raise(ctx, d.Yard.State.WorkspacesScope(), alert.DiskUse, message)
}

func (d *Service) clean(ctx context.Context, id string, named, dryRun bool) (c Cleaning, err error) {
	c.Workspace, err = d.Workspace(ctx, id)
	if err != nil {
		return c, err
	}
	c.Skipped = c.whyKept(named)
	if c.Skipped != "" {
		return c, nil
	}
	// An engine that claims the bead from here on waits for the lock, and then makes a new workspace.
	w := d.Yard.Repo.Workspace(c.Bead)
	defer w.Lock(ctx)()
	b, err := d.store.Bead(ctx, c.Bead)
	if err != nil {
		return c, err
	}
	c.Skipped = d.describe(b).whyKept(named)
	if c.Skipped == "" {
		c.Ignored, c.Skipped = remove(ctx, w, dryRun)
	}
	c.Removed = c.Skipped == "" && !dryRun
	return c, nil
}

func (w Workspace) whyKept(named bool) string {
	switch {
	case w.Status.Taken():
		return "it is running"
	case w.Policy == bead.KeepPinned:
		return "it is pinned"
	case named:
		return ""
	case w.Policy == bead.KeepManual:
		return "its policy is manual; name it to remove it"
	case w.Due.After(clock.Now()):
		return "it is not due until " + w.Due.Local().Format(time.DateTime)
	}
	return ""
}

// remove returns the ignored files that go with a workspace, or else why it has to stay.
func remove(ctx context.Context, w *repo.Workspace, dryRun bool) (ignored []string, whyKept string) {
	unsaved, err := w.Unsaved(ctx)
	if err == nil && unsaved == "" {
		ignored, err = w.IgnoredFiles(ctx)
	}
	if err == nil && unsaved == "" && !dryRun {
		err = w.Remove(ctx)
	}
	if err != nil {
		return nil, fmt.Sprint("its work could not be made safe: ", err)
	}
	return ignored, unsaved
}
