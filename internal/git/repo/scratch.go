package repo

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"

	"railyard/internal/sys/proc"
)

// Scratch is a detached checkout that is reused for one commit after another.
// The yard works on it through a git folder kept elsewhere; the .git inside is a
// copy for whatever runs there. One process uses it at a time.
type Scratch struct {
	repo *Repo
	name string
}

// Scratch returns the scratch checkout of that name. It does no I/O.
func (r *Repo) Scratch(name string) *Scratch { return &Scratch{repo: r, name: name} }

// Path is the work tree.
func (s *Scratch) Path() string { return s.repo.path("scratch", s.name) }

// Record is a path outside the work tree for the record of the last run's
// processes. Its folder exists after Checkout.
func (s *Scratch) Record() string { return s.aside("run.json") }

func (s *Scratch) aside(name string) string { return s.repo.path("scratch-state", s.name, name) }

func (s *Scratch) git() git { return s.repo.confined(s.Path(), s.aside("git")) }

// Checkout makes the work tree exactly c, which is in the mirror. Unchanged files keep their modification times. The
// only other things kept are the folders that Keep has listed since the last Checkout, and a cold checkout drops those
// too. So what a failed or interrupted run put into them never reaches the next run. It may return an *Incomplete.
func (s *Scratch) Checkout(ctx context.Context, c Commit, cold bool) error {
	if cold {
		if err := os.RemoveAll(s.aside(keptFile)); err != nil {
			return err
		}
	}
	if err := s.repo.fetchLFS(ctx, c); err != nil {
		return err
	}
	err := s.reset(ctx, c)
	if err != nil && ctx.Err() == nil && !errors.As(err, new(*Incomplete)) {
		// A stale lock, a read-only folder, a torn index: nothing here is worth mending.
		err = s.wipe()
		if err == nil {
			err = s.reset(ctx, c)
		}
	}
	if err != nil {
		return fmt.Errorf("check out %s in %s: %w", c.Short(), s.Path(), err)
	}
	return os.RemoveAll(s.aside(keptFile))
}

func (s *Scratch) reset(ctx context.Context, c Commit) error {
	files, err := s.repo.cloneFiles(ctx)
	if err != nil {
		return err
	}
	if err := resetTree(ctx, s.git(), c, files, func() []string { return s.kept(ctx, c) }); err != nil {
		return err
	}
	return s.repo.fillSubmodules(ctx, s.git(), nil)
}

// resetTree makes g's work tree exactly c, apart from the folders that kept then names. It writes g's git folder anew
// from files, and puts a copy of that into the work tree.
func resetTree(ctx context.Context, g git, c Commit, files map[string]string, kept func() []string) error {
	err := os.MkdirAll(g.dir, 0o755)
	leftovers, _ := os.ReadDir(g.gitDir) // absent at first
	for _, entry := range leftovers {
		if entry.Name() != "index" || !entry.Type().IsRegular() {
			err = errors.Join(err, removeTree(filepath.Join(g.gitDir, entry.Name())))
		}
	}
	if err != nil {
		return err
	}
	if err := writeWhole(g.gitDir, string(c), files); err != nil {
		return err
	}
	if err := g.do(ctx, "read-tree", "--reset", "-u", string(c)); err != nil {
		return err
	}
	clean := []string{"clean", "-ffdxq"}
	for _, dir := range kept() {
		clean = append(clean, "--exclude="+ignorePattern(dir)+"/")
	}
	if err := g.do(ctx, clean...); err != nil {
		return err
	}
	public := filepath.Join(g.dir, ".git")
	if err := removeTree(public); err != nil {
		return err
	}
	if err := writeWhole(public, string(c), files); err != nil {
		return err
	}
	return copyIndex(filepath.Join(g.gitDir, "index"), filepath.Join(public, "index"))
}

// Remove deletes the checkout.
func (s *Scratch) Remove() error {
	if err := s.wipe(); err != nil {
		return err
	}
	return removeTree(s.aside(""))
}

func (s *Scratch) wipe() error {
	if err := errors.Join(removeTree(s.aside("git")), removeTree(s.aside("modules"))); err != nil {
		return err
	}
	if err := os.RemoveAll(s.aside(keptFile)); err != nil {
		return err
	}
	return removeTree(s.Path())
}

// Scratches lists the scratch checkouts whose names start with prefix.
func (r *Repo) Scratches(prefix string) (found []*Scratch) {
	entries, _ := os.ReadDir(r.path("scratch")) // absent until the first checkout
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), prefix) {
			found = append(found, r.Scratch(entry.Name()))
		}
	}
	return found
}

// borrowScratch checks c out in a scratch checkout that nobody else is using.
func (r *Repo) borrowScratch(ctx context.Context, c Commit) (s *Scratch, release func(), err error) {
	if err := os.MkdirAll(r.path("locks"), 0o755); err != nil {
		return nil, nil, err
	}
	for n := 1; ; n++ {
		s = r.Scratch(fmt.Sprint("resolve-", n))
		lock := flock.New(r.path("locks", s.name))
		free, err := lock.TryLock()
		if err != nil {
			return nil, nil, err
		}
		if !free {
			continue
		}
		release = func() { _ = lock.Close() }
		err = proc.Sweep(s.Record())
		if err == nil {
			err = s.Checkout(ctx, c, true)
		}
		if err != nil {
			release()
		}
		return s, release, err
	}
}
