package repo

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
)

// leftOutFile lists, beside the workspace, the work that `ry complete --leave-out` has given up.
const leftOutFile = "left-out.json"

// LeftOut is a piece of work in a workspace that would not land.
type LeftOut struct {
	id      string // stays the same for as long as the work does
	message string // what it is, and how to get it back
}

// LeftOutError refuses to finish a bead without some of its work.
type LeftOutError struct{ Work []LeftOut }

func (e *LeftOutError) Error() string {
	text := "some work in the workspace would not land:\n"
	for _, work := range e.Work[:min(len(e.Work), mostListed)] {
		text += "- " + work.message + "\n"
	}
	return text + "Bring it back and complete again. If it is not needed, add --leave-out to `ry complete`."
}

const mostListed = 10

// sideCommit is a commit of the agent's that the landing may lack.
type sideCommit struct {
	Commit
	where, remedy string
	// named is set while a branch or the stash holds the commit. Otherwise the agent has moved away from the commit, perhaps
	// to rewrite the same files, so a file counts as left out only if it is back as it was before.
	named bool
}

// leftOut lists the work that would be missing if the commit landing were landed. The parameter also lists further
// commits to check.
func (w *Workspace) leftOut(ctx context.Context, st *state, landing Commit, unreadable []string, also ...sideCommit) ([]LeftOut, error) {
	work := w.leftInSubmodules(ctx)
	for _, path := range unreadable {
		work = append(work, LeftOut{"unreadable " + path, path + " cannot be read; change its permissions, or remove or ignore it"})
	}
	for _, path := range w.rewrittenSetupFiles(ctx, landing) {
		work = append(work, LeftOut{"setup " + path, fmt.Sprintf("setup made %s, so git ignores it, and it has been changed since; `--include %[1]s` lands it", path)})
	}
	sides, err := w.sideCommits(ctx, st, landing)
	if err != nil {
		return nil, err
	}
	for _, side := range append(sides, also...) {
		paths, err := w.missingPaths(ctx, side, landing)
		if err != nil {
			return nil, err
		}
		if len(paths) > 0 {
			work = append(work, LeftOut{string(side.Commit), fmt.Sprintf("%s changes %s; %s", side.where, listPaths(paths), side.remedy)})
		}
	}
	givenUp := readJSON[[]string](w.aside(leftOutFile))
	return slices.DeleteFunc(work, func(l LeftOut) bool { return slices.Contains(givenUp, l.id) }), nil
}

// refuseLeftOut returns a *LeftOutError if there is such work, unless the caller gives it up.
func (w *Workspace) refuseLeftOut(work []LeftOut, giveUp bool) error {
	switch {
	case len(work) == 0:
		return nil
	case !giveUp:
		return &LeftOutError{work}
	}
	ids := readJSON[[]string](w.aside(leftOutFile))
	for _, l := range work {
		ids = append(ids, l.id)
	}
	return writeJSON(w.aside(leftOutFile), ids)
}

func listPaths(paths []string) string {
	if len(paths) > mostListed {
		return fmt.Sprintf("%s and %d more files", strings.Join(paths[:mostListed], ", "), len(paths)-mostListed)
	}
	return strings.Join(paths, ", ")
}

// sideCommits finds the agent's commits that landing does not lead to: on other branches,
// in the stash, or left behind by a checkout or a reset. What an amend or a rebase replaced is not among them.
func (w *Workspace) sideCommits(ctx context.Context, st *state, landing Commit) ([]sideCommit, error) {
	log := w.reflogs()
	if log.straight(st.Branch) && onBranch(w.gitDir(), st.Branch) {
		return nil, nil
	}
	branches, err := w.git().run(ctx, "for-each-ref", "--format=%(objectname) %(refname:lstrip=2)", headRefs)
	if err != nil {
		return nil, err
	}
	var sides []sideCommit
	own := append(log.madeHere(), st.Start)
	add := func(c Commit, named bool, where, verb string) {
		if slices.Contains(own, c) && !slices.ContainsFunc(sides, func(s sideCommit) bool { return s.Commit == c }) {
			sides = append(sides, sideCommit{c, where, fmt.Sprintf("`git %s %s` brings it back", verb, c.Short()), named})
		}
	}
	for line := range strings.Lines(branches) {
		hash, name, _ := strings.Cut(strings.TrimSpace(line), " ")
		add(Commit(hash), true, "the branch "+name, "merge")
	}
	for _, e := range slices.Backward(log) {
		switch {
		case e.ref == stashRef:
			add(e.to, true, "the stash", "stash apply")
		case strings.HasPrefix(e.ref, linkedHead):
			add(e.to, false, "a commit in another worktree", "merge")
		case e.jumped():
			add(e.from, false, "a commit that a checkout or reset left behind", "merge")
		}
	}
	commits := make([]Commit, len(sides))
	for i, side := range sides {
		commits[i] = side.Commit
	}
	outside, err := w.notIn(ctx, commits, landing)
	return slices.DeleteFunc(sides, func(s sideCommit) bool { return !slices.Contains(outside, s.Commit) }), err
}

// missingPaths lists the files whose change in side is not in landing.
func (w *Workspace) missingPaths(ctx context.Context, side sideCommit, landing Commit) (paths []string, err error) {
	g := w.git()
	tips := []Commit{side.Commit}
	// A stash entry keeps its untracked files in a third parent, which has no history.
	if untracked, err := g.run(ctx, "rev-parse", "--quiet", "--verify", string(side.Commit)+"^3"); err == nil {
		tips = append(tips, Commit(untracked))
	}
	setup := w.setupChanges().Edited
	fork, err := g.mergeBase(ctx, side.Commit, landing)
	if err != nil {
		return nil, err
	}
	starts := []string{string(cmp.Or(fork, emptyTree)), emptyTree}
	landed, err := g.diffTrees(ctx, starts[0], string(landing))
	if err != nil {
		return nil, err
	}
	versions := map[string]version{}
	for _, e := range landed {
		versions[e.path] = e.after
	}
	for i, tip := range tips {
		changes, err := g.diffTrees(ctx, starts[i], string(tip))
		if err != nil {
			return nil, err
		}
		for _, e := range changes {
			is, changed := versions[e.path]
			// The same content under another name may be a rename or a second file. Only the agent knows, so it is asked.
			moved := e.before == absent && e.after.hash() != emptyBlob && slices.ContainsFunc(landed, func(l diffEntry) bool {
				return l.after == e.after && l.before == absent && path.Base(l.path) == path.Base(e.path)
			})
			switch {
			case setup[e.path].After == e.after, is == e.after, moved:
			case !changed, side.named && !w.keepsLines(ctx, e, is):
				paths = append(paths, e.path)
			}
		}
	}
	return paths, nil
}

// keepsLines reports whether a later version of a file has every line that a change added to it.
func (w *Workspace) keepsLines(ctx context.Context, change diffEntry, later version) bool {
	lines := func(v version) map[string]bool {
		content, _ := w.git().blob(ctx, v) // an absent file has no lines
		set := map[string]bool{}
		for line := range strings.Lines(string(content)) {
			set[strings.TrimSpace(line)] = true
		}
		return set
	}
	before, now, added := lines(change.before), lines(later), 0
	for line := range lines(change.after) {
		if !before[line] && !now[line] {
			return false
		}
		if !before[line] {
			added++
		}
	}
	return added > 0
}

// keepSideWork gives a rescue ref to every commit of the agent's that tip does not lead to.
func (w *Workspace) keepSideWork(ctx context.Context, st *state, tip Commit) error {
	log := w.reflogs()
	commits := append(log.madeHere(), w.looseCommits()...)
	if log.straight(st.Branch) && !slices.ContainsFunc(commits, func(c Commit) bool { return c != tip && !slices.Contains(log.madeHere(), c) }) {
		return nil
	}
	if st.Start != "" {
		commits = append(commits, st.Start)
	}
	outside, err := w.notIn(ctx, commits, tip)
	if err != nil {
		return err
	}
	return w.rescue(ctx, outside...)
}
