package repo

import (
	"context"
	"slices"
	"strings"

	"github.com/sergi/go-diff/diffmatchpatch"
)

// Where one side deletes a line and the other adds a line beside it, git counts the deleted line as part of the addition.
// Keeping both sides then brings it back, which would undo a revert or land the work of a cancelled bead.

// lineEdit is what one side has done to the lines of an ancestor.
type lineEdit struct {
	kept  []bool
	added []string // the text before each line of the ancestor, and after the last
}

func editOf(ancestor, side string) lineEdit {
	e := lineEdit{added: []string{""}}
	differ := diffmatchpatch.New()
	differ.DiffTimeout = 0 // the same merge must always give the same tree
	before, after, lines := differ.DiffLinesToRunes(ancestor, side)
	for _, d := range differ.DiffCharsToLines(differ.DiffMainRunes(before, after, false), lines) {
		if d.Type == diffmatchpatch.DiffInsert {
			e.added[len(e.kept)] += d.Text
			continue
		}
		for range strings.Lines(d.Text) {
			e.kept, e.added = append(e.kept, d.Type == diffmatchpatch.DiffEqual), append(e.added, "")
		}
	}
	return e
}

// blend writes the lines of the ancestor that both sides have kept, with the additions that added returns for each gap.
func blend(ancestor string, ours, theirs lineEdit, added func(gap int) string) string {
	var out strings.Builder
	for i, line := range slices.Collect(strings.Lines(ancestor)) {
		out.WriteString(added(i))
		if ours.kept[i] && theirs.kept[i] {
			out.WriteString(line)
		}
	}
	return out.String() + added(len(ours.kept))
}

// unionOf has the additions of both sides, and none of the lines that either has deleted.
func unionOf(ancestor string, ours, theirs lineEdit) string {
	return blend(ancestor, ours, theirs, func(gap int) string {
		if ours.added[gap] == theirs.added[gap] {
			return ours.added[gap]
		}
		return ours.added[gap] + theirs.added[gap]
	})
}

// theirsAlone is their side without the lines that ours has deleted.
func theirsAlone(ancestor string, ours, theirs lineEdit) string {
	return blend(ancestor, ours, theirs, func(gap int) string { return theirs.added[gap] })
}

// keepDeletions rewrites those conflicted text files of which only one side has deleted some line, and returns the new versions.
func (g git) keepDeletions(ctx context.Context, conflicts map[string]stages, rewrite func(ancestor string, ours, theirs lineEdit) string) (map[string]version, error) {
	written := map[string]version{}
	for file, s := range conflicts {
		texts, err := g.textsOf(ctx, s)
		if err != nil {
			return nil, err
		}
		if texts == nil {
			continue
		}
		ours, theirs := editOf(texts[0], texts[1]), editOf(texts[0], texts[2])
		if slices.Equal(ours.kept, theirs.kept) {
			continue
		}
		hash, err := g.withInput(rewrite(texts[0], ours, theirs)).run(ctx, "hash-object", "-w", "--no-filters", "--stdin")
		if err != nil {
			return nil, err
		}
		written[file] = version(strings.TrimSuffix(string(s.theirs), s.theirs.hash()) + hash)
	}
	return written, nil
}

// textsOf reads the ancestor, ours and theirs, each with its last line ended. It returns nil unless all three are text files.
func (g git) textsOf(ctx context.Context, s stages) (texts []string, err error) {
	for _, v := range []version{s.ancestor, s.ours, s.theirs} {
		if !v.isFile() {
			return nil, nil
		}
		content, err := g.blob(ctx, v)
		if err != nil || slices.Contains(content, 0) {
			return nil, err
		}
		if len(content) > 0 && content[len(content)-1] != '\n' {
			content = append(content, '\n')
		}
		texts = append(texts, string(content))
	}
	return texts, nil
}

// mendUnions takes deleted lines out of the files that git has merged by union. collisions holds their sides.
func (r *Repo) mendUnions(ctx context.Context, mirror git, m merged, collisions map[string]stages) (merged, error) {
	written, err := mirror.keepDeletions(ctx, collisions, unionOf)
	if err == nil {
		m.tree, err = r.withFiles(ctx, m.tree, written)
	}
	return m, err
}

// dropWithdrawn commits the work without the lines that it only inherited from a former base, in the files where it conflicts
// with the present one. The agent's side of each conflict then holds its own lines alone.
func (w *Workspace) dropWithdrawn(ctx context.Context, work, base Commit) error {
	mirror, err := w.repo.mirror(ctx)
	if err == nil {
		err = w.send(ctx, work, base)
	}
	if err != nil {
		return err
	}
	m, err := w.repo.threeWay(ctx, base, work)
	if err != nil {
		return err
	}
	regenerated, _ := w.Settle.plan(m)
	for _, step := range regenerated {
		for file := range step.drafts {
			delete(m.conflicts, file)
		}
	}
	written, err := mirror.keepDeletions(ctx, m.conflicts, theirsAlone)
	if err != nil || len(written) == 0 {
		return err
	}
	tree, err := w.repo.withFiles(ctx, string(work), written)
	if err != nil {
		return err
	}
	own, err := mirror.commitTree(ctx, tree, "Leave out what the base has withdrawn\n", []Commit{work})
	if err != nil {
		return err
	}
	return w.own().do(context.WithoutCancel(ctx), "reset", "-q", "--hard", string(own))
}
