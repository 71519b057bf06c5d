package repo

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Bundle writes all of the mirror's refs, and a snapshot of every workspace, to a git bundle.
// Agents may be running. A yard with no refs gives an empty file. A workspace that cannot
// be read in full does not stop the rest: Bundle returns a warning for it.
func (r *Repo) Bundle(ctx context.Context, file string) (warnings []string, err error) {
	defer hold(ctx, r.path("locks", "bundle"), firstFetchWait)()
	file, err = filepath.Abs(file)
	if err != nil {
		return nil, err
	}
	if err := r.dropBackupRefs(ctx); err != nil {
		return nil, err
	}
	workspaces, err := r.Workspaces()
	if err != nil {
		return nil, err
	}
	for _, w := range workspaces {
		if err := w.backUp(ctx); err != nil && w.Exists() { // it may have landed meanwhile
			warnings = append(warnings, fmt.Sprintf("the workspace of %s (%s) is not backed up in full: %v", w.id, w.Path(), err))
		}
	}
	if first, err := r.inMirror(ctx, "for-each-ref", "--count=1"); first == "" {
		if err != nil {
			return warnings, err
		}
		return warnings, os.WriteFile(file, nil, 0o600)
	}
	if _, err := r.inMirror(ctx, "bundle", "create", "-q", file, "--exclude="+foreignRefs+"*", "--glob=refs/*"); err != nil {
		return nil, fmt.Errorf("write %s: %w", file, err)
	}
	return warnings, r.dropBackupRefs(ctx)
}

func (w *Workspace) backUp(ctx context.Context) error {
	st, err := w.load()
	if err == nil {
		err = w.repairGitDir(ctx, st)
	}
	if err != nil {
		return err
	}
	s, err := w.snapshot(ctx, st, "Save the workspace of "+w.id+" for a backup")
	if err != nil {
		return err
	}
	defer s.close()
	work := s.commit
	if w.strayed(ctx, st, s) {
		work = w.tip(st.Branch)
	}
	side, err := w.sideWork(ctx, st, s.commit)
	if err == nil {
		err = w.rescue(ctx, side...)
	}
	if err == nil {
		err = w.send(ctx, work)
	}
	if err != nil {
		return err
	}
	if err := w.repo.setRef(ctx, backupRefs+st.Branch, work); err != nil || len(s.unreadable) == 0 {
		return err
	}
	return fmt.Errorf("%s cannot be read", listPaths(s.unreadable))
}

func (r *Repo) dropBackupRefs(ctx context.Context) error {
	refs, err := r.inMirror(ctx, "for-each-ref", "--format=%(refname)", backupRefs)
	for ref := range strings.FieldsSeq(refs) {
		err = errors.Join(err, r.setRef(ctx, ref, ""))
	}
	return err
}

// CheckBundle reads the whole of a file that Bundle wrote, and moves no ref.
func (r *Repo) CheckBundle(ctx context.Context, file string) error {
	info, err := os.Stat(file)
	if err != nil || info.Size() == 0 {
		return err
	}
	_, err = r.inMirror(ctx, "bundle", "unbundle", file)
	return err
}

// Unbundle reads a file that Bundle wrote into the mirror. A bead that has no
// workspace here then starts from its snapshot.
func (r *Repo) Unbundle(ctx context.Context, file string) error {
	info, err := os.Stat(file)
	if err != nil || info.Size() == 0 {
		return err
	}
	g, err := r.mirror(ctx)
	if err != nil {
		return err
	}
	file, err = filepath.Abs(file)
	if err != nil {
		return err
	}
	// In two steps, so that a snapshot wins over an older saved commit.
	for _, refspec := range []string{"+refs/*:refs/*", "+" + backupRefs + "*:" + savedRefs + "*"} {
		if err := fetch(ctx, g, file, refspec); err != nil {
			return fmt.Errorf("read %s: %w", file, err)
		}
	}
	return r.dropBackupRefs(ctx)
}
