package repo

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// withoutSetupEdits takes setup's edits out of the tracked files in g's index, and returns the paths of those files.
func (w *Workspace) withoutSetupEdits(ctx context.Context, g git) (paths []string, err error) {
	edited := w.setupChanges().Edited
	if len(edited) == 0 {
		return nil, nil
	}
	entries, err := g.list(ctx, "ls-files", "-z", "--format=%(objectmode) %(objectname)%x09%(path)")
	if err != nil {
		return nil, err
	}
	staged := map[string]version{}
	for _, entry := range entries {
		is, path, _ := strings.Cut(entry, "\t")
		staged[path] = version(is)
	}
	var undo strings.Builder
	for path, edit := range edited {
		is := cmp.Or(staged[path], absent)
		if without := w.withoutEdit(ctx, g, is, edit); without != is {
			paths = append(paths, path)
			fmt.Fprintf(&undo, "%s\t%s\x00", without, path)
		}
	}
	return paths, g.withInput(undo.String()).do(ctx, "update-index", "-z", "--index-info")
}

// withoutEdit returns a file's version without what setup did to it. Where the agent has changed
// the same lines, the file is the agent's as it stands.
func (w *Workspace) withoutEdit(ctx context.Context, g git, is version, edit setupEdit) version {
	if is == edit.After {
		return edit.Before
	}
	dir, err := tempDir(w.aside("tmp"), "merge-")
	if err != nil {
		return is
	}
	defer os.RemoveAll(dir)
	args := []string{"merge-file", "--stdout"}
	for i, v := range []version{is, edit.After, edit.Before} {
		content, err := g.blob(ctx, v)
		file := filepath.Join(dir, strconv.Itoa(i))
		if err != nil || os.WriteFile(file, content, 0o600) != nil {
			return is
		}
		args = append(args, file)
	}
	var merged bytes.Buffer
	if (git{dir: dir, stdout: &merged}).do(ctx, args...) != nil {
		return is
	}
	hash, err := g.withInput(merged.String()).run(ctx, "hash-object", "-w", "--stdin")
	if err != nil {
		return is
	}
	mode, _, _ := strings.Cut(string(is), " ")
	return version(mode + " " + hash)
}

// undoSetupEdits restores those files in the work tree too, after a save. They would be in the way of the next merge.
func (w *Workspace) undoSetupEdits(ctx context.Context, paths []string) error {
	changes := w.setupChanges()
	if len(changes.Edited) == 0 {
		return nil
	}
	var restore []string
	for _, path := range paths {
		if changes.Edited[path].Before == absent {
			changes.Made[path] = w.digest(path) // setup added it to the index
		} else {
			restore = append(restore, path)
		}
	}
	if err := w.git().withInput(strings.Join(restore, "\x00")).do(ctx, "checkout-index", "--force", "-u", "-z", "--stdin"); err != nil {
		return err
	}
	clear(changes.Edited)
	return writeJSON(w.aside(setupFile), changes)
}

// Include makes files that setup made or changed a part of the agent's work, as they are now.
func (w *Workspace) Include(ctx context.Context, paths []string) error {
	if len(paths) == 0 {
		return nil
	}
	changes := w.setupChanges()
	for _, typed := range paths {
		path := filepath.Clean(typed)
		if _, edited := changes.Edited[path]; edited {
			delete(changes.Edited, path)
		} else if err := w.git().withEnv("GIT_LITERAL_PATHSPECS=1").do(ctx, "add", "--force", "--", path); err != nil {
			return fmt.Errorf("include %s: %w; give its path from the repository's root", typed, err)
		}
	}
	return writeJSON(w.aside(setupFile), changes)
}

// rewrittenSetupFiles lists the files that setup made and the agent has changed since, and that c lacks.
func (w *Workspace) rewrittenSetupFiles(ctx context.Context, c Commit) (paths []string) {
	for path, digest := range w.setupChanges().Made {
		if now := w.digest(path); now != "" && now != digest && w.git().do(ctx, "cat-file", "-e", string(c)+":"+path) != nil {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return paths
}
