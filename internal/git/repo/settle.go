package repo

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const (
	settledLife = 30 * 24 * time.Hour // how long a regenerated file is remembered
	failureLife = time.Hour           // how long a failed command is, since the cause may have been the network
	settleWait  = 2 * time.Minute     // for another process that is regenerating the same files
)

// Settler settles conflicts in generated files, such as lock files, by running the commands that write them.
// A nil Settler settles nothing.
type Settler struct {
	// Recipe says how a file is regenerated, if it is.
	Recipe func(file string) (Recipe, bool)
	// Run runs a recipe's command in a checkout of the merge. It reports false if the command fails.
	Run func(ctx context.Context, in *Scratch, recipe Recipe) (bool, error)
}

// Recipe is a command that writes generated files.
type Recipe struct {
	Dir, Command string // Dir is relative to the repository's root
	Draft        Draft
}

// Draft says what a conflicted file holds when its command starts.
type Draft int

// The drafts. All but the first keep the changes of both sides where those do not collide.
const (
	DraftBase     Draft = iota // the base's version
	DraftBaseWins              // the base's lines, where the sides collide
	DraftUnion                 // the lines of both sides
	DraftMarked                // conflict markers, for a tool that resolves them itself
)

// step is one command, with the conflicted files that it is to write.
type step struct {
	Recipe
	drafts map[string]Draft
}

func (s step) files() []string { return slices.Sorted(maps.Keys(s.drafts)) }

// plan lists the commands for the conflicts of a merge, and counts the files that they cover.
// A file that one side has deleted or made a link needs judgment.
func (s *Settler) plan(m merged) (steps []step, covered int) {
	for _, file := range m.conflicted() {
		if sides := m.conflicts[file]; s == nil || !sides.ours.isFile() || !sides.theirs.isFile() {
			continue
		}
		recipe, ok := s.Recipe(file)
		if !ok {
			continue
		}
		i := slices.IndexFunc(steps, func(s step) bool { return s.Dir == recipe.Dir && s.Command == recipe.Command })
		if i < 0 {
			i, steps = len(steps), append(steps, step{recipe, map[string]Draft{}})
		}
		steps[i].drafts[file] = recipe.Draft
		covered++
	}
	return steps, covered
}

// settle returns the merge without the conflicts that the commands have settled.
func (r *Repo) settle(ctx context.Context, ours Commit, m merged, s *Settler, steps []step) (merged, error) {
	if len(steps) == 0 {
		return m, nil
	}
	settled := merged{tree: m.tree, conflicts: maps.Clone(m.conflicts), blended: slices.Clone(m.blended)}
	for _, step := range steps {
		written, err := r.regenerateOnce(ctx, ours, settled, s, step)
		if err == nil {
			settled.tree, err = r.withFiles(ctx, settled.tree, written)
		}
		if err != nil {
			return m, fmt.Errorf("regenerate %s: %w", listPaths(step.files()), err)
		}
		for file := range written {
			delete(settled.conflicts, file)
			settled.blended = addOnce(settled.blended, file)
		}
	}
	// If nothing is left of the other side, the collision was all of its work, and it must not vanish unseen.
	if before, err := r.inMirror(ctx, "rev-parse", string(ours)+"^{tree}"); err != nil || before == settled.tree {
		return m, err
	}
	return settled, nil
}

// regenerated is the remembered outcome of a step. It has no files if the command failed.
type regenerated struct {
	At    time.Time
	Files map[string]version
}

// regenerateOnce remembers each outcome, because a command need not write the same bytes twice, and a verdict on a tree
// is of use only if the same merge gives that tree again.
func (r *Repo) regenerateOnce(ctx context.Context, ours Commit, m merged, s *Settler, step step) (map[string]version, error) {
	// Conflict markers name commits, so the merge is known by its other files and by the sides of each conflict.
	gone := map[string]version{}
	for file := range m.conflicts {
		gone[file] = absent
	}
	rest, err := r.withFiles(ctx, m.tree, gone)
	if err != nil {
		return nil, err
	}
	key := fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, rest, m.conflicts, step)))
	defer hold(ctx, r.path("locks", "regenerate-"+key[:2]), settleWait)()
	note := r.path("regenerated", key)
	if known := readJSON[regenerated](note); len(known.Files) > 0 || time.Since(known.At) < failureLife {
		return known.Files, nil
	}
	files, err := r.regenerate(ctx, ours, m, s, step)
	if err != nil {
		return nil, err
	}
	removeOlder(filepath.Dir(note), settledLife)
	return files, writeJSON(note, regenerated{At: time.Now(), Files: files})
}

// regenerate runs a step, and returns the files that it wrote, or none if it failed. Whatever else it changed is dropped.
func (r *Repo) regenerate(ctx context.Context, ours Commit, m merged, s *Settler, step step) (map[string]version, error) {
	mirror, err := r.mirror(ctx)
	if err != nil {
		return nil, err
	}
	start, err := r.draftCommit(ctx, mirror, ours, m, step)
	if err != nil {
		return nil, err
	}
	scratch, release, err := r.borrowScratch(ctx, start)
	if err != nil {
		return nil, err
	}
	defer release()
	if ok, err := s.Run(ctx, scratch, step.Recipe); err != nil || !ok {
		return nil, err
	}
	g := scratch.git()
	if err := g.literal().do(ctx, append([]string{"add", "-A", "-f", "--"}, step.files()...)...); err != nil {
		return nil, ctx.Err() // the command has left something that git cannot take
	}
	tree, err := g.run(ctx, "write-tree")
	if err != nil {
		return nil, err
	}
	written, err := g.versions(ctx, tree, step.files())
	if err != nil {
		return nil, err
	}
	for file := range step.drafts {
		if marked, _ := scanMarkers(filepath.Join(scratch.Path(), file)); marked || !written[file].isFile() {
			return nil, nil
		}
	}
	return written, g.send(ctx, mirror, fmt.Sprintf("%s\n^%s^{tree}\n", tree, start), "--local")
}

// draftCommit writes the merge as a step's command is to find it.
func (r *Repo) draftCommit(ctx context.Context, mirror git, ours Commit, m merged, step step) (Commit, error) {
	drafts := map[string]version{}
	for file, draft := range step.drafts {
		var err error
		switch sides := m.conflicts[file]; draft {
		case DraftBase:
			drafts[file] = sides.ours
		case DraftBaseWins:
			drafts[file], err = r.mergeFile(ctx, mirror, sides, "--ours")
		case DraftUnion:
			drafts[file], err = r.mergeFile(ctx, mirror, sides, "--union")
		case DraftMarked:
		}
		if err != nil {
			return "", err
		}
	}
	tree, err := r.withFiles(ctx, m.tree, drafts)
	if err != nil {
		return "", err
	}
	return mirror.commitTree(ctx, tree, "Regenerate files\n", []Commit{ours})
}

// mergeFile merges the sides of a conflict in a way that leaves no markers. Of a binary file it takes our side.
func (r *Repo) mergeFile(ctx context.Context, mirror git, s stages, favour string) (version, error) {
	dir, err := tempDir(r.path("tmp"), "file-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	files := map[string]string{"ancestor": ""}
	for name, v := range map[string]version{"ancestor": s.ancestor, "ours": s.ours, "theirs": s.theirs} {
		if !v.isFile() {
			continue
		}
		content, err := mirror.blob(ctx, v)
		if err != nil {
			return "", err
		}
		files[name] = string(content)
	}
	if err := writeFiles(dir, files); err != nil {
		return "", err
	}
	ours := filepath.Join(dir, "ours")
	_ = mirror.do(ctx, "merge-file", favour, ours, filepath.Join(dir, "ancestor"), filepath.Join(dir, "theirs")) // a failure leaves ours as it is
	hash, err := mirror.run(ctx, "hash-object", "-w", "--no-filters", ours)
	return version(strings.TrimSuffix(string(s.ours), s.ours.hash()) + hash), err
}

// withFiles writes a tree that differs from another in the given files.
func (r *Repo) withFiles(ctx context.Context, tree string, files map[string]version) (string, error) {
	mirror, err := r.mirror(ctx)
	if err != nil || len(files) == 0 {
		return tree, err
	}
	dir, err := tempDir(r.path("tmp"), "index-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	var entries strings.Builder
	for file, v := range files {
		fmt.Fprintf(&entries, "%s\t%s\x00", v, file)
	}
	g := mirror.withEnv("GIT_INDEX_FILE=" + filepath.Join(dir, "index")).withConfig(setting{"core.splitIndex", "false"})
	if err := g.do(ctx, "read-tree", tree); err != nil {
		return "", err
	}
	if err := g.withInput(entries.String()).do(ctx, "update-index", "-z", "--index-info"); err != nil {
		return "", err
	}
	return g.run(ctx, "write-tree")
}

// removeOlder removes the files of a folder that have not been written for that long.
func removeOlder(dir string, life time.Duration) {
	entries, _ := os.ReadDir(dir) // absent at first
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > life {
			_ = os.RemoveAll(filepath.Join(dir, entry.Name())) // the next call tries again
		}
	}
}
