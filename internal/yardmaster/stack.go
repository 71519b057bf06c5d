package yardmaster

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"railyard/internal/bead"
	"railyard/internal/config"
	"railyard/internal/merge"
	"railyard/internal/plain"
	"railyard/internal/repo"
	"railyard/internal/yard"
)

// stack is one train: merge commits, each on the one before, on top of the base.
type stack struct {
	*merger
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

// build merges the beads in order. One that cannot ride drops out without stopping the others.
func (s *stack) build(ctx context.Context, batch []*bead.Bead) error {
	for _, b := range batch {
		if err := s.couple(ctx, b); err != nil {
			return err
		}
	}
	return nil
}

func (s *stack) couple(ctx context.Context, b *bead.Bead) error {
	commit := repo.Commit(b.Commit)
	if _, err := s.git.Tree(commit); err != nil {
		if !s.yard.Repo.Adopt(ctx, b.ID, commit) {
			why := fmt.Sprintf("its commit %s is neither on %s nor on this machine", commit.Short(), b.Branch)
			return s.store.Bounce(ctx, b, s.yard.Policy(), why, "The work could not be merged: "+why+". Check what is in the workspace, and complete it again.")
		}
		s.git.Close()
		if s.git, err = merge.Open(s.yard.Repo); err != nil {
			return err
		}
	}
	there, err := s.git.Contains(ctx, s.tip, commit)
	if err != nil {
		return err
	}
	if there {
		landing, found := s.git.LandingOf(s.tip, commit)
		if !found {
			landing = commit
		}
		return s.record(ctx, []*bead.Bead{b}, []string{string(landing)})
	}
	candidate, err := s.git.Merge(ctx, s.commitAt(len(s.cars)), commit, message(b))
	if conflict, ok := errors.AsType[*merge.Conflict](err); ok {
		return s.conflict(ctx, b, conflict)
	}
	if err != nil {
		return err
	}
	if why := needsReview(s.yard, b, candidate.Paths); why != "" {
		s.log.Infof("%s waits for review: %s", b.ID, why)
		return s.store.AskReview(ctx, b, why)
	}
	s.cars = append(s.cars, car{candidate, b})
	return nil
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
	why := fmt.Sprintf("merge conflict with %s: %v", s.base, conflict)
	s.log.Infof("%s goes back: %s", b.ID, why)
	return s.store.Bounce(ctx, b, s.yard.Policy(), why, "The work was finished, but there was a "+why+".")
}

// commitAt is the commit with the first k cars.
func (s *stack) commitAt(k int) repo.Commit {
	if k <= s.landed {
		return s.tip
	}
	return s.cars[k-1].Commit
}

// tracksFor lists the tracks whose tests must pass for the cars up to k to land.
func (s *stack) tracksFor(k int) []config.Track {
	var tracks []config.Track
	for _, c := range s.cars[s.landed:k] {
		tracks = append(tracks, s.yard.Config().TracksFor(c.bead.Track, c.Paths)...)
	}
	return distinctSuites(tracks)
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
	paragraphs := []string{plain.Line(b.Title), strings.TrimSpace(plain.Text(b.Summary)), trailers}
	return strings.Join(slices.DeleteFunc(paragraphs, func(p string) bool { return p == "" }), "\n\n") + "\n"
}

// needsReview says why a change may not land without a person's approval, or "".
func needsReview(y *yard.Yard, b *bead.Bead, paths []string) string {
	c := y.Config()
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
