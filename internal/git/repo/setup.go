package repo

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// crowd is how many files a new folder must have to be excluded as a whole.
// Smaller ones are excluded file by file, so that an agent can add to them.
const crowd = 50

// The yard's notes about setup, beside the workspace.
const (
	setupFile          = "setup.json"
	untrackedFile      = "before-setup"      // while setup runs: the files that were untracked before it
	trackedBeforeSetup = "before-setup-tree" // while setup runs: the tracked files before it, as a tree
)

// setupChanges is what setup did to a workspace. None of it is the agent's work.
type setupChanges struct {
	// Edited holds tracked files. One that is still as setup left it is committed as it was before.
	Edited map[string]setupEdit
	// Made holds a digest of each new file. Git ignores these, so the digest tells when the agent has written its own.
	Made map[string]string
}

type setupEdit struct{ Before, After version }

func (w *Workspace) setupChanges() setupChanges {
	changes := readJSON[setupChanges](w.aside(setupFile))
	if changes.Edited == nil || changes.Made == nil {
		return setupChanges{map[string]setupEdit{}, map[string]string{}}
	}
	return changes
}

// SetupFiles lists the files that setup has made or changed, which do not land as it left them.
func (w *Workspace) SetupFiles() []string {
	changes := w.setupChanges()
	return slices.Concat(slices.Sorted(maps.Keys(changes.Edited)), slices.Sorted(maps.Keys(changes.Made)))
}

// RunSetup calls run, and keeps what that changes out of every later commit.
// It does so even if run fails or this process is killed.
func (w *Workspace) RunSetup(ctx context.Context, run func() error) error {
	untracked, err := w.untracked(ctx)
	if err != nil {
		return fmt.Errorf("list the untracked files of %s: %w", w.id, err)
	}
	tracked, err := w.trackedTree(ctx)
	if err != nil {
		return fmt.Errorf("read the tracked files of %s: %w", w.id, err)
	}
	// A file that the agent has not touched still belongs to setup, whatever setup now writes into it.
	changes := w.setupChanges()
	for path, digest := range changes.Made {
		if digest == w.digest(path) {
			changes.Made[path] = ""
		}
	}
	err = errors.Join(
		writeJSON(w.aside(setupFile), changes),
		replaceFile(w.aside(trackedBeforeSetup), tracked),
		replaceFile(w.aside(untrackedFile), strings.Join(untracked, "\x00")),
	)
	if err != nil {
		return err
	}
	recordLitter := w.watchSubmodules(ctx)
	failure := run()
	finishErr := errors.Join(w.finishSetup(context.WithoutCancel(ctx)), recordLitter())
	return cmp.Or(failure, finishErr)
}

func (w *Workspace) untracked(ctx context.Context, flags ...string) ([]string, error) {
	return w.git().list(ctx, append([]string{"ls-files", "-z", "--others", "--exclude-standard"}, flags...)...)
}

// trackedTree writes the tracked files, as they are in the work tree, to a tree.
func (w *Workspace) trackedTree(ctx context.Context) (string, error) {
	dir, err := tempDir(w.aside("tmp"), "index-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	index := filepath.Join(dir, "index")
	if err := copyIndex(filepath.Join(w.gitDir(), "index"), index); err != nil {
		return "", err
	}
	g := w.git().withEnv("GIT_INDEX_FILE=" + index)
	// Status 1 means that a file could not be read, which a snapshot reports.
	if err := g.do(ctx, "add", "--update", "--ignore-errors"); err != nil && !exited(err, 1) {
		return "", err
	}
	return g.run(ctx, "write-tree")
}

// finishSetup records what a setup has changed, if one has run since the last call.
func (w *Workspace) finishSetup(ctx context.Context) error {
	untracked, err := os.ReadFile(w.aside(untrackedFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	changes := w.setupChanges()
	if err == nil {
		err = w.noteEdits(ctx, changes)
	}
	if err == nil {
		err = w.excludeMade(ctx, changes, splitNUL(string(untracked)))
	}
	if err != nil {
		return fmt.Errorf("find what setup changed: %w", err)
	}
	return os.Remove(w.aside(untrackedFile))
}

func (w *Workspace) noteEdits(ctx context.Context, changes setupChanges) error {
	before := readText(w.aside(trackedBeforeSetup))
	if before == "" {
		return nil
	}
	after, err := w.trackedTree(ctx)
	if err != nil || after == before {
		return err
	}
	edits, err := w.git().diffTrees(ctx, before, after)
	for _, e := range edits {
		edit := setupEdit{e.before, e.after}
		if earlier := changes.Edited[e.path]; earlier.After == e.before {
			edit.Before = earlier.Before
		}
		changes.Edited[e.path] = edit
	}
	return err
}

// excludeMade has git ignore the files that are new since before, and stores the changes.
func (w *Workspace) excludeMade(ctx context.Context, changes setupChanges, before []string) error {
	created, err := w.createdSince(ctx, before)
	if err != nil {
		return err
	}
	exclude := filepath.Join(w.gitDir(), "info", "exclude")
	lines := []string{readText(exclude)}
	for _, path := range created {
		lines, changes.Made[path] = append(lines, ignorePattern(path)), ""
	}
	for path, digest := range changes.Made {
		if digest == "" {
			changes.Made[path] = w.digest(path)
		}
	}
	if err := writeJSON(w.aside(setupFile), changes); err != nil || len(created) == 0 {
		return err
	}
	return replaceFile(exclude, strings.Join(lines, "\n")+"\n# Setup made the files above.\n")
}

// createdSince lists the untracked paths that before lacks.
func (w *Workspace) createdSince(ctx context.Context, before []string) ([]string, error) {
	files, err := w.untracked(ctx)
	slices.Sort(before)
	files = slices.DeleteFunc(files, func(path string) bool {
		_, old := slices.BinarySearch(before, path)
		return old
	})
	if err != nil || len(files) < crowd {
		return files, err
	}
	tops, err := w.untracked(ctx, "--directory")
	for _, top := range tops {
		inside := func(path string) bool { return strings.HasPrefix(path, top) }
		if !strings.HasSuffix(top, "/") || slices.ContainsFunc(before, inside) {
			continue
		}
		if rest := slices.DeleteFunc(slices.Clone(files), inside); len(files)-len(rest) >= crowd {
			files = slices.Insert(rest, 0, top)
		}
	}
	return files, err
}

// digest sums up a file's content. It is "" for anything that is not a readable file.
func (w *Workspace) digest(path string) string {
	f, _, err := openRegular(filepath.Join(w.Path(), path))
	if err != nil {
		return ""
	}
	defer f.Close()
	sum := sha256.New()
	_, _ = io.Copy(sum, f) // a short read gives another digest, and the agent is asked
	return hex.EncodeToString(sum.Sum(nil))
}
