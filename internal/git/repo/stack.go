package repo

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
)

// Layer is the queued work of another bead: the changes from the commit From to the commit Tip.
type Layer struct {
	Bead, Branch string
	From, Tip    Commit
}

func branchesOf(layers []Layer) (branches []string) {
	for _, layer := range layers {
		branches = append(branches, layer.Branch)
	}
	return branches
}

// recentLandings is how far back on the base a layer's landing is looked for. A layer was still queued a moment ago.
const recentLandings = "--max-count=500"

// stackOn returns the commit that a workspace gets as its base: the real base with the layers' own changes. Those
// who merge the work later take only what it changes after this commit, so the layers never land through it.
func (r *Repo) stackOn(ctx context.Context, base Commit, layers []Layer) (Commit, error) {
	layers, err := r.unlandedLayers(ctx, base, layers)
	if err != nil || len(layers) == 0 {
		return base, err
	}
	mirror, err := r.mirror(ctx)
	if err != nil {
		return "", err
	}
	// The same layers on the same base give the same commit, so a later run finds its history unchanged.
	g := mirror.withEnv("GIT_AUTHOR_NAME=railyard", "GIT_AUTHOR_EMAIL=railyard@railyard.invalid", "GIT_AUTHOR_DATE=@0 +0000",
		"GIT_COMMITTER_NAME=railyard", "GIT_COMMITTER_EMAIL=railyard@railyard.invalid", "GIT_COMMITTER_DATE=@0 +0000")
	for len(layers) > 0 && layers[0].From == base {
		base, layers = layers[0].Tip, layers[1:]
	}
	if len(layers) == 0 {
		return base, nil
	}
	tree, beads := string(base)+"^{tree}", []string{}
	for _, layer := range layers {
		if tree, err = r.withLayer(ctx, g, tree, layer); err != nil {
			return "", fmt.Errorf("add the queued work of %s: %w", layer.Bead, err)
		}
		beads = append(beads, layer.Bead)
	}
	return g.commitTree(ctx, tree, "Add the queued work of "+strings.Join(beads, ", ")+"\n", []Commit{base})
}

// unlandedLayers drops the layers that the base has gained since they were chosen, and any whose commit is lost.
func (r *Repo) unlandedLayers(ctx context.Context, base Commit, layers []Layer) ([]Layer, error) {
	if len(layers) == 0 {
		return nil, nil
	}
	landings, err := r.landings(ctx, "--first-parent", recentLandings, string(base))
	if err != nil {
		return nil, err
	}
	landed := map[string]bool{}
	for _, l := range landings {
		landed[l.Bead] = true
		for _, id := range l.Reverts {
			landed[id] = false
		}
	}
	return slices.DeleteFunc(slices.Clone(layers), func(l Layer) bool {
		return landed[l.Bead] || l.From == "" || r.mirrored(headRefs+l.Branch) != l.Tip && !r.Adopt(ctx, l.Bead, l.Tip)
	}), nil
}

// withLayer adds a layer's changes to a tree. Where they conflict, the layer's file stands: its own bead resolves that.
func (r *Repo) withLayer(ctx context.Context, g git, tree string, layer Layer) (string, error) {
	ours, err := g.commitTree(ctx, tree, "The stack so far\n", []Commit{layer.From})
	if err != nil {
		return "", err
	}
	m, err := r.threeWay(ctx, ours, layer.Tip, "--allow-unrelated-histories")
	if err != nil {
		return "", err
	}
	theirs := map[string]version{}
	for file, sides := range m.conflicts {
		if sides != (stages{}) {
			theirs[file] = cmp.Or(sides.theirs, absent)
		}
	}
	return r.withFiles(ctx, m.tree, theirs)
}

// OnlyMergeBase returns the newest commit that both lead to, or "" if there is none or more than one.
func (r *Repo) OnlyMergeBase(ctx context.Context, a, b Commit) (Commit, error) {
	out, err := r.inMirror(ctx, "merge-base", "--all", string(a), string(b))
	if exited(err, 1) || strings.Contains(out, "\n") {
		return "", nil
	}
	return Commit(out), err
}
