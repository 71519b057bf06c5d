package repo

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"
)

// A trial branch is one that a yard lands on in place of its real base. Where the base is kept in a straight line, a
// promotion copies the trial's commits, and each copy names its original in a trailer. Git alone thus knows what was promoted.

const (
	promotedFrom = "Promoted-from"

	glanceEvery   = time.Minute // how often a remote is asked for the sake of a count
	glanceTimeout = 3 * time.Second
)

// Step is a commit on a branch's first-parent line.
type Step struct {
	Commit  Commit
	Parents []Commit
	// CatchUp is set for a merge that only brought in the other branch.
	CatchUp bool
}

// Copy is a commit that a promotion made of one or more commits of a trial branch.
type Copy struct {
	Commit Commit
	Bead   string // "" unless it is the landing of exactly one bead
	From   []Commit
}

// Divergence is how a trial branch and the real base differ.
type Divergence struct {
	Trial, Base   Commit
	Ahead, Behind []Step // what only the trial has, and what only the base has, oldest first
	Copies        []Copy // newest first
	Promoted      Commit // the trial's newest commit that has been copied, if any
}

// Changes counts the steps that are work of their own.
func Changes(steps []Step) (n int) {
	for _, s := range steps {
		if !s.CatchUp {
			n++
		}
	}
	return n
}

// Diverge fetches a trial branch and the real base, and compares them.
func (r *Repo) Diverge(ctx context.Context, trial, base string) (Divergence, error) {
	tips, err := r.fetchBase(ctx, base, trial)
	if err != nil {
		return Divergence{}, err
	}
	if tips[trial] == "" {
		return Divergence{}, fmt.Errorf("%s has no branch %q", r, trial)
	}
	return r.diverge(ctx, tips[trial], tips[base])
}

// LastDivergence is Diverge for those who ask often, or after the trial is gone. It asks a remote at most once a
// minute, and otherwise goes by what the mirror last saw. If that lacks either branch, there is no difference.
func (r *Repo) LastDivergence(ctx context.Context, trial, base string) (Divergence, error) {
	stamp := r.path("trial-fetched")
	if info, err := os.Stat(stamp); !IsURL(r.opts.Location) || err != nil || time.Since(info.ModTime()) > glanceEvery {
		_ = os.WriteFile(stamp, nil, 0o600) // without it, the remote is only asked more often
		brief, cancel := context.WithTimeout(ctx, glanceTimeout)
		defer cancel()
		_, _ = r.sync(brief, base, trial)
	}
	trialTip, baseTip := r.mirrored(headRefs+trial), r.mirrored(headRefs+base)
	if trialTip == "" || baseTip == "" {
		return Divergence{}, nil
	}
	return r.diverge(ctx, trialTip, baseTip)
}

func (r *Repo) diverge(ctx context.Context, trial, base Commit) (d Divergence, err error) {
	d.Trial, d.Base = trial, base
	d.Ahead, err = r.stepsBeyond(ctx, trial, base)
	if err != nil {
		return d, err
	}
	d.Behind, err = r.stepsBeyond(ctx, base, trial)
	if err != nil || len(d.Ahead) == 0 || len(d.Ahead[0].Parents) == 0 {
		return d, err
	}
	copies, err := r.copies(ctx, d.Ahead[0].Parents[0], base)
	place := map[Commit]int{}
	for i, s := range d.Ahead {
		place[s.Commit] = i + 1
	}
	promoted, isCopy := 0, map[Commit]bool{}
	for _, c := range copies {
		for _, original := range c.From {
			promoted = max(promoted, place[original])
		}
		if place[c.From[0]] > 0 {
			d.Copies, isCopy[c.Commit] = append(d.Copies, c), true
		}
	}
	if promoted > 0 {
		d.Promoted = d.Ahead[promoted-1].Commit
	}
	d.Ahead = d.Ahead[promoted:]
	d.Behind = slices.DeleteFunc(d.Behind, func(s Step) bool { return isCopy[s.Commit] })
	return d, err
}

// stepsBeyond lists the first-parent line of tip, as far as other lacks it.
func (r *Repo) stepsBeyond(ctx context.Context, tip, other Commit) (steps []Step, err error) {
	out, err := r.inMirror(ctx, "rev-list", "--parents", string(other+".."+tip), "--")
	parents := map[Commit][]Commit{}
	for line := range strings.Lines(out) {
		commits := commitsIn(line)
		parents[commits[0]] = commits[1:]
	}
	beyond := func(c Commit) bool { return parents[c] != nil }
	for beyond(tip) {
		above := parents[tip]
		steps = append(steps, Step{tip, above, len(above) > 1 && !slices.ContainsFunc(above[1:], beyond)})
		if len(above) == 0 {
			break
		}
		tip = above[0]
	}
	slices.Reverse(steps)
	return steps, err
}

func commitsIn(text string) (commits []Commit) {
	for hash := range strings.FieldsSeq(text) {
		commits = append(commits, Commit(hash))
	}
	return commits
}

func (r *Repo) copies(ctx context.Context, since, base Commit) (copies []Copy, err error) {
	const trailer = "%%x00%%(trailers:key=%s,valueonly,unfold,separator=%%x20)"
	format := "--format=%H" + fmt.Sprintf(trailer+trailer, "Bead", promotedFrom)
	log, err := r.inMirror(ctx, "log", "--first-parent", "--grep=^"+promotedFrom+": ", format, string(since+".."+base), "--")
	for line := range strings.SplitSeq(log, "\n") {
		if fields := strings.Split(line, "\x00"); len(fields) == 3 && strings.TrimSpace(fields[2]) != "" {
			copies = append(copies, Copy{Commit(fields[0]), fields[1], commitsIn(fields[2])})
		}
	}
	return copies, err
}

// CopyCommits writes a tree on top of onto, as the copy of the steps. The copy of one piece of work keeps its message and author.
func (r *Repo) CopyCommits(ctx context.Context, steps []Step, tree string, onto Commit) (Commit, error) {
	g, err := r.mirror(ctx)
	if err != nil {
		return "", err
	}
	id, err := r.Identity(ctx)
	if err != nil {
		return "", err
	}
	out, err := g.run(ctx, "log", "-1", "--no-show-signature", "--format=%an%x00%ae%x00%aI%x00%B", string(steps[0].Commit), "--")
	first := strings.SplitN(out, "\x00", 4)
	if err != nil {
		return "", err
	}
	message, trailers := first[3], []string{"interpret-trailers", "--no-divider"}
	var commits []string
	for _, s := range steps {
		commits, trailers = append(commits, string(s.Commit)), append(trailers, "--trailer", promotedFrom+": "+string(s.Commit))
	}
	if Changes(steps) > 1 {
		subjects, err := g.run(ctx, slices.Concat([]string{"log", "--no-walk=unsorted", "--no-show-signature", "--format=- %s"}, commits, []string{"--"})...)
		if err != nil {
			return "", err
		}
		message = strings.TrimPrefix(strings.SplitN(subjects, "\n", 2)[0], "- ") + "\n\nThese changes only apply together:\n\n" + subjects
	}
	message, err = g.withInput(strings.TrimSpace(message)+"\n").run(ctx, trailers...)
	if err != nil {
		return "", err
	}
	g = g.withEnv("GIT_AUTHOR_NAME="+first[0], "GIT_AUTHOR_EMAIL="+first[1], "GIT_AUTHOR_DATE="+first[2],
		"GIT_COMMITTER_NAME="+id.Name, "GIT_COMMITTER_EMAIL="+id.Email)
	if id.Signs {
		return g.signedCommit(ctx, tree, message+"\n", []Commit{onto})
	}
	return g.commitTree(ctx, tree, message+"\n", []Commit{onto})
}

// Beside returns the same repo with a landing lock and note of its own. A process other than the yardmaster lands
// through it, so that neither clears up after a landing that the other has under way.
func (r *Repo) Beside() *Repo { return &Repo{opts: r.opts, lander: "-beside"} }

// HasPath reports whether a commit in the mirror has a file or folder. In doubt, it has.
func (r *Repo) HasPath(ctx context.Context, c Commit, path string) bool {
	listed, err := r.inMirror(ctx, "--literal-pathspecs", "ls-tree", string(c), "--", path)
	return err != nil || listed != ""
}
