package repo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// crowd is how many files a new folder must have to be excluded as a whole.
// Smaller ones are excluded file by file, so that an agent can add to them.
const crowd = 50

// ExcludeUntracked calls run, and excludes the files that it creates from every
// later commit. It does so even if run fails or this process is killed.
func (w *Workspace) ExcludeUntracked(ctx context.Context, run func() error) error {
	before, err := w.untracked(ctx)
	if err == nil {
		err = replaceFile(w.setupNote(), strings.Join(before, "\x00"))
	}
	if err != nil {
		return fmt.Errorf("list the untracked files of %s: %w", w.id, err)
	}
	return cmp.Or(run(), w.finishSetup(context.WithoutCancel(ctx)))
}

// setupNote lists, while setup runs, the files that were untracked before it.
func (w *Workspace) setupNote() string { return w.aside("before-setup") }

func (w *Workspace) untracked(ctx context.Context, flags ...string) ([]string, error) {
	return w.git().list(ctx, append([]string{"ls-files", "-z", "--others", "--exclude-standard"}, flags...)...)
}

func (w *Workspace) finishSetup(ctx context.Context) error {
	note, err := os.ReadFile(w.setupNote())
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	var created []string
	if err == nil {
		created, err = w.createdSince(ctx, splitNUL(string(note)))
	}
	if err == nil && len(created) > 0 {
		exclude := filepath.Join(w.gitDir(), "info", "exclude")
		lines := []string{readText(exclude)}
		for _, path := range created {
			lines = append(lines, ignorePattern(path))
		}
		err = replaceFile(exclude, strings.Join(lines, "\n")+"\n# Setup made the files above.\n")
	}
	if err != nil {
		return fmt.Errorf("exclude the files that setup made: %w", err)
	}
	return os.Remove(w.setupNote())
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
