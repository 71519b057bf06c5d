package repo

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
)

// Span is what one bead added to the base: the commits after Onto, up to Tip. Without Onto it is Tip alone.
type Span struct{ Onto, Tip Commit }

func (s Span) before() string { return string(cmp.Or(s.Onto, s.Tip+"^")) }

// Landing is a commit with the beads that its trailers name.
type Landing struct {
	Commit, Bead string
	Reverts      []string
}

// Landings lists, oldest first, the landings on the base and on every other branch but the beads' own, which are under prefix.
func (r *Repo) Landings(ctx context.Context, base, prefix string) ([]Landing, error) {
	tips, err := r.FetchShared(ctx, base, prefix)
	if err != nil {
		return nil, err
	}
	// An agent may imitate a trailer, so off the base's own line only a merge counts.
	own, err := r.landings(ctx, "--first-parent", string(tips[base]))
	if err != nil {
		return nil, err
	}
	var revs []string
	for _, tip := range tips {
		revs = append(revs, string(tip))
	}
	merges, err := r.landings(ctx, append(revs, "--merges")...)
	if err != nil {
		return nil, err
	}
	genuine := map[string]bool{}
	for _, l := range slices.Concat(own, merges) {
		genuine[l.Commit] = true
	}
	all, err := r.landings(ctx, revs...)
	return slices.DeleteFunc(all, func(l Landing) bool { return !genuine[l.Commit] }), err
}

// Stranded lists the landings on a branch that the base lacks. If the branch is gone, it uses the tip that the mirror last saw.
func (r *Repo) Stranded(ctx context.Context, branch, base string) ([]Landing, error) {
	tips, err := r.fetchBase(ctx, base, branch)
	tip := cmp.Or(tips[branch], r.mirrored(headRefs+branch))
	if err != nil || tip == "" {
		return nil, err
	}
	d, err := r.diverge(ctx, tip, tips[base])
	if err != nil || len(d.Ahead) == 0 {
		return nil, err
	}
	return r.landings(ctx, "--first-parent", string(tips[base]+".."+tip), "^"+string(cmp.Or(d.Promoted, d.Base)))
}

func (r *Repo) landings(ctx context.Context, revs ...string) (landings []Landing, err error) {
	const trailer = "%%x00%%(trailers:key=%s,valueonly,unfold,separator=%%x20)"
	format := "--format=%H" + fmt.Sprintf(trailer+trailer, "Bead", "Reverts")
	log, err := r.inMirror(ctx, slices.Concat([]string{"log", "--date-order", "--reverse", "--grep=^Bead: ", format}, revs, []string{"--"})...)
	for line := range strings.SplitSeq(log, "\n") {
		if fields := strings.Split(line, "\x00"); len(fields) == 3 && fields[1] != "" {
			landings = append(landings, Landing{fields[0], fields[1], strings.Fields(fields[2])})
		}
	}
	return landings, err
}

// RebasedOnto returns the commit onto which several of head's commits were rebased, if tip was made that way. A rebase
// keeps each commit's author, date and subject.
func (r *Repo) RebasedOnto(ctx context.Context, head, tip Commit) (Commit, error) {
	const identity = "%ae %at %s"
	log, err := r.inMirror(ctx, "log", "--no-merges", "--format="+identity, string(tip+".."+head), "--")
	originals := strings.Split(log, "\n")
	if err != nil || len(originals) < 2 {
		return "", err
	}
	log, err = r.inMirror(ctx, "log", "--first-parent", fmt.Sprint("--max-count=", len(originals)+1), "--format=%H "+identity, string(tip), "--")
	for replayed, line := range strings.Split(log, "\n") {
		c, who, _ := strings.Cut(line, " ")
		if i := slices.Index(originals, who); i >= 0 {
			originals = slices.Delete(originals, i, i+1)
		} else if replayed > 1 {
			return Commit(c), err
		} else {
			break
		}
	}
	return "", err
}

// Branches returns the tips of the branches in the mirror, apart from the beads' own, which are under prefix.
func (r *Repo) Branches(ctx context.Context, prefix string) (tips []Commit, err error) {
	out, err := r.inMirror(ctx, "for-each-ref", "--format=%(objectname) %(refname:lstrip=2)", headRefs)
	for line := range strings.Lines(out) {
		if hash, name, _ := strings.Cut(line, " "); !strings.HasPrefix(name, prefix+"/") {
			tips = append(tips, Commit(hash))
		}
	}
	return tips, err
}

// History returns the set of all commits that the tips lead to.
func (r *Repo) History(ctx context.Context, tips ...Commit) (map[Commit]bool, error) {
	g, err := r.mirror(ctx)
	if err != nil {
		return nil, err
	}
	var revs strings.Builder
	for _, tip := range tips {
		fmt.Fprintln(&revs, tip)
	}
	out, err := g.withInput(revs.String()).run(ctx, "rev-list", "--stdin")
	history := map[Commit]bool{}
	for hash := range strings.FieldsSeq(out) {
		history[Commit(hash)] = true
	}
	return history, err
}

// FetchShared fetches the base and every other branch but the beads' own, which are under prefix, and returns their tips.
func (r *Repo) FetchShared(ctx context.Context, base, prefix string) (map[string]Commit, error) {
	heads, err := r.lsRemote(ctx, "--heads", remoteName)
	if err != nil {
		return nil, err
	}
	var branches []string
	for line := range strings.Lines(heads) {
		if _, branch, _ := strings.Cut(strings.TrimSpace(line), "\t"+headRefs); !strings.HasPrefix(branch, prefix+"/") {
			branches = append(branches, branch)
		}
	}
	return r.fetchBase(ctx, base, branches...)
}

// HasChanges reports whether base has all that c changes, as it does after c was squashed or rebased onto it.
func (r *Repo) HasChanges(ctx context.Context, base, c Commit) (bool, error) {
	merged, _, err := r.MergeTree(ctx, base, c)
	if err != nil {
		return false, err
	}
	tree, err := r.inMirror(ctx, "rev-parse", string(base)+"^{tree}")
	return merged == tree, err
}
