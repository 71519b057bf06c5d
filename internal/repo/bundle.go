package repo

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Bundle writes all of the mirror's refs, and a snapshot of every workspace, to
// a git bundle. Agents may be running. A yard with no refs gives an empty file.
func (r *Repo) Bundle(ctx context.Context, file string) error {
	defer hold(ctx, r.path("locks", "bundle"), firstFetchWait)()
	file, err := filepath.Abs(file)
	if err = cmp.Or(err, r.dropBackupRefs(ctx)); err != nil {
		return err
	}
	workspaces, err := r.Workspaces()
	if err != nil {
		return err
	}
	for _, w := range workspaces {
		if err := w.backUp(ctx); err != nil && w.Exists() { // it may have landed meanwhile
			return fmt.Errorf("back up the workspace of %s: %w", w.id, err)
		}
	}
	if first, err := r.inMirror(ctx, "for-each-ref", "--count=1"); first == "" {
		return cmp.Or(err, os.WriteFile(file, nil, 0o600))
	}
	if _, err := r.inMirror(ctx, "bundle", "create", "-q", file, "--glob=refs/*"); err != nil {
		return fmt.Errorf("write %s: %w", file, err)
	}
	return r.dropBackupRefs(ctx)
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
	if !onBranch(w.gitDir(), st.Branch) && w.strayed(ctx, st, s) {
		work = w.tip(st.Branch)
	}
	side, err := w.sideWork(ctx, st, s.commit)
	if err = cmp.Or(err, w.rescue(ctx, side...), w.send(ctx, work)); err != nil {
		return err
	}
	return w.repo.setRef(ctx, backupRefs+st.Branch, work)
}

func (r *Repo) dropBackupRefs(ctx context.Context) error {
	refs, err := r.inMirror(ctx, "for-each-ref", "--format=%(refname)", backupRefs)
	for ref := range strings.FieldsSeq(refs) {
		err = cmp.Or(err, r.setRef(ctx, ref, ""))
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
	if file, err = filepath.Abs(file); err != nil {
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
