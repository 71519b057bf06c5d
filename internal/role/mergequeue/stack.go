package mergequeue

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"railyard/internal/config"
	"railyard/internal/git/merge"
	"railyard/internal/git/repo"
	"railyard/internal/rules/bead"
	"railyard/internal/rules/train"
	"railyard/internal/sys/safetext"
	"railyard/internal/yard/suite"
)

// stack is one train: merge commits, each on the one before, on top of the base.
type stack struct {
	queue  *Queue
	git    *merge.Merger
	base   string
	tip    repo.Commit // where the base is now
	cars   []car
	landed int // how many of the cars tip includes
}

// car is one bead's merge commit.
type car struct {
	merge.Candidate
	bead *bead.Bead
}

// build merges the beads in order. A bead that cannot join the train is left out without stopping the others.
func (s *stack) build(ctx context.Context, batch []*bead.Bead) error {
	for _, b := range batch {
		if err := s.addCar(ctx, b); err != nil {
			return err
		}
	}
	return nil
}

func (s *stack) addCar(ctx context.Context, b *bead.Bead) error {
	commit := repo.Commit(b.Commit)
	if _, err := s.git.Tree(commit); err != nil {
		if !s.queue.Repo.Adopt(ctx, b.ID, commit) {
			why := fmt.Sprintf("its commit %s is neither on %s nor on this machine", commit.Short(), b.Branch)
			return s.queue.Store.SendBack(ctx, b, s.queue.Settings.Policy(), why, "The work could not be merged: "+why+". Check what is in the workspace, and complete it again.")
		}
		s.git.Close()
		s.git, err = merge.Open(s.queue.Repo)
		if err != nil {
			return err
		}
	}
	there, err := s.git.Contains(ctx, s.tip, commit)
	if err != nil {
		return err
	}
	if there {
		return s.foundLanded(ctx, b)
	}
	err = s.carryOver(ctx, b)
	if conflict, ok := errors.AsType[*merge.Conflict](err); ok {
		return s.sendBackConflict(ctx, b, conflict)
	}
	if err != nil {
		return err
	}
	candidate, err := s.git.Merge(ctx, s.commitAt(len(s.cars)), repo.Commit(b.Commit), message(b))
	if conflict, ok := errors.AsType[*merge.Conflict](err); ok {
		return s.conflict(ctx, b, conflict)
	}
	if err != nil {
		return err
	}
	if why := needsReview(s.queue.config, b, candidate.Paths); why != "" {
		s.queue.Log.Infof("%s waits for review: %s", b.ID, why)
		return s.queue.Store.AskReview(ctx, b, why)
	}
	s.cars = append(s.cars, car{candidate, b})
	return nil
}

// foundLanded records a bead whose commit a person has merged by hand.
func (s *stack) foundLanded(ctx context.Context, b *bead.Bead) error {
	span := repo.Span{Onto: repo.Commit(b.Flow.Base), Tip: repo.Commit(b.Commit)}
	if landing, found := s.git.LandingOf(s.tip, span.Tip); found {
		span = repo.Span{Tip: landing}
	}
	if err := s.queue.Store.FoundLanded(ctx, b, string(span.Onto), string(span.Tip)); err != nil {
		return err
	}
	s.queue.tidyAfter(ctx, []*bead.Bead{b}, []string{string(span.Tip)})
	return nil
}

// carryOver replaces the commit of a bead that was built on commits which have since been forced off the base.
func (s *stack) carryOver(ctx context.Context, b *bead.Bead) error {
	work, err := workOn(ctx, s.queue.Repo, s.git, s.tip, b)
	if err != nil || work == repo.Commit(b.Commit) {
		return err
	}
	// A branch that is left as it was is carried over by the bead's next run, if there is one.
	if err := s.queue.Repo.PushBranch(ctx, b.Branch, work); err != nil {
		s.queue.Log.Warn(err)
	}
	if err := s.queue.Store.CarryOver(ctx, b, bead.Work{Commit: string(work), Base: string(s.tip)}); err != nil {
		return err
	}
	if b.Approved == b.Commit {
		b.Approved = string(work)
	}
	b.Commit = string(work)
	return nil
}

// workOn returns a commit that adds a bead's own changes to tip and nothing else. That is the recorded
// one, unless its history would bring back commits that were forced off the base.
func workOn(ctx context.Context, r *repo.Repo, git *merge.Merger, tip repo.Commit, b *bead.Bead) (repo.Commit, error) {
	work, builtOn := repo.Commit(b.Commit), repo.Commit(b.Flow.Base)
	if builtOn == "" {
		return work, nil
	}
	if kept, err := git.Contains(ctx, tip, builtOn); kept || err != nil {
		return work, err
	}
	removed, err := r.RemovedBase(ctx, work, builtOn, tip)
	if err != nil || removed == "" {
		return work, err
	}
	return git.CarryOver(ctx, work, removed, tip, safetext.Line(b.Title))
}

// conflict charges a bead that conflicts with the base. One that conflicts only
// with a bead ahead of it waits for the next train, since that one may never land.
func (s *stack) conflict(ctx context.Context, b *bead.Bead, conflict *merge.Conflict) error {
	if len(s.cars) > 0 {
		_, err := s.git.Merge(ctx, s.tip, repo.Commit(b.Commit), message(b))
		if !errors.As(err, &conflict) {
			return err
		}
	}
	return s.sendBackConflict(ctx, b, conflict)
}

func (s *stack) sendBackConflict(ctx context.Context, b *bead.Bead, conflict *merge.Conflict) error {
	why := fmt.Sprintf("merge conflict with %s: %v", s.base, conflict)
	s.queue.Log.Infof("%s goes back: %s", b.ID, why)
	return s.queue.Store.SendBack(ctx, b, s.queue.Settings.Policy(), why, "The work was finished, but there was a "+why+".")
}

// commitAt is the commit with the first k cars.
func (s *stack) commitAt(k int) repo.Commit {
	if k <= s.landed {
		return s.tip
	}
	return s.cars[k-1].Commit
}

// tracksFor lists the tracks whose tests a bead must pass: its own, those whose files it touches, and those whose tests
// failed in an earlier train that included it.
func tracksFor(c *config.Config, b *bead.Bead, paths []string) []config.Track {
	tracks := c.TracksFor(b.Track, paths)
	for _, name := range b.Flow.Owes {
		if track, unknown := c.Track(name); unknown == nil {
			tracks = append(tracks, track)
		}
	}
	return tracks
}

// needs lists the suites of each car.
func (s *stack) needs() (needs [][]train.Suite) {
	for _, c := range s.cars {
		needs = append(needs, s.suitesOf(c))
	}
	return needs
}

// suitesOf names each suite of a car by the first track that runs it.
func (s *stack) suitesOf(c car) (suites []train.Suite) {
	for _, track := range distinctSuites(tracksFor(s.queue.config, c.bead, c.Paths)) {
		first := slices.IndexFunc(s.queue.config.Tracks, func(t config.Track) bool { return suite.Digest(t) == suite.Digest(track) })
		suites = append(suites, train.Suite(s.queue.config.Tracks[first].Name))
	}
	return suites
}

func (s *stack) tracksOf(suites []train.Suite) []config.Track {
	tracks := make([]config.Track, len(suites))
	for i, name := range suites {
		tracks[i], _ = s.queue.config.Track(string(name)) // the names come from this config
	}
	return tracks
}

func beadsOf(cars []car) []*bead.Bead {
	beads := make([]*bead.Bead, len(cars))
	for i, c := range cars {
		beads[i] = c.bead
	}
	return beads
}

func message(b *bead.Bead) string {
	trailers := "Bead: " + b.ID
	if undone := b.Flow.Undoes; len(undone) > 0 {
		trailers = "Reverts: " + strings.Join(undone, " ") + "\n" + trailers
	}
	paragraphs := []string{safetext.Line(b.Title), strings.TrimSpace(safetext.Text(b.Summary)), trailers}
	return strings.Join(slices.DeleteFunc(paragraphs, func(p string) bool { return p == "" }), "\n\n") + "\n"
}

// needsReview says why a change may not land without a person's approval, or "".
func needsReview(c *config.Config, b *bead.Bead, paths []string) string {
	if b.Approved == b.Commit {
		return ""
	}
	if c.MergeGate() {
		return "every change needs approval in this yard"
	}
	// The config decides what is tested. It is known by its name anywhere, as
	// the checkout that holds it need not be laid out like the repo.
	guarded := slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		name := filepath.Base(path)
		own := strings.HasSuffix(strings.ToLower(c.Path), "/"+strings.ToLower(path))
		return !own && !strings.EqualFold(name, config.FileName) && !c.Protects(path)
	})
	if len(guarded) == 0 {
		return ""
	}
	return "it changes protected files: " + strings.Join(guarded[:min(len(guarded), 20)], ", ")
}
