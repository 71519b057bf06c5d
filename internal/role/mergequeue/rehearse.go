package mergequeue

import (
	"context"
	"errors"
	"fmt"

	"railyard/internal/git/merge"
	"railyard/internal/git/repo"
	"railyard/internal/rules/bead"
	"railyard/internal/yard"
	"railyard/internal/yard/regenerate"
	"railyard/internal/yard/suite"
)

// Rehearsal is what would happen if a bead were landed.
type Rehearsal struct {
	ID     string   `json:"id"`
	Base   string   `json:"base"`
	Files  []string `json:"files"`
	Tested []string `json:"tested"` // the tracks whose tests passed
	Review string   `json:"review"` // why it would wait for approval first
	Passed bool     `json:"passed"`
}

// Rehearse merges and tests a bead's recorded commit in a checkout of its own, and changes nothing.
func Rehearse(ctx context.Context, y *yard.Yard, id string) (r Rehearsal, err error) {
	b, err := y.Store.Bead(ctx, id)
	if err != nil {
		return r, err
	}
	r = Rehearsal{ID: b.ID, Files: []string{}, Tested: []string{}}
	if b.Commit == "" || b.Status == bead.Done {
		return r, fmt.Errorf("%s is %s, and has no finished work that waits to land", b.ID, b.Status)
	}
	var candidate merge.Candidate
	r.Base, err = withMerger(ctx, y, []string{b.Branch}, func(tip repo.Commit, git *merge.Merger) (err error) {
		candidate, err = landOnto(ctx, y, git, tip, b)
		if err == nil && !isPlainRevert(b) {
			b.Flow.Findings, err = y.Inspector().Examine(ctx, tip, candidate.Commit)
		}
		return err
	})
	if err != nil {
		return r, fmt.Errorf("%s would not land: %w", b.ID, err)
	}
	r.Files, r.Review = append(r.Files, candidate.Paths...), needsReview(y.Config(), b, candidate.Paths)
	scratch := y.Repo.Scratch("dry-run-" + b.ID)
	defer func() { err = errors.Join(err, scratch.Remove()) }()
	for _, track := range distinctSuites(tracksFor(y.Config(), b, candidate.Paths)) {
		if err := suite.RunnerOf(y).Run(ctx, scratch, candidate.Commit, track, suite.Options{Cold: true}); err != nil {
			if failure, ok := errors.AsType[*suite.Failure](err); ok {
				err = errors.New(failure.Evidence(4 << 10))
			}
			return r, fmt.Errorf("%s would not land: %w", b.ID, err)
		}
		r.Tested = append(r.Tested, track.Name)
	}
	r.Passed = true
	return r, nil
}

// withMerger fetches the base and some branches for fn, and returns the base's name.
func withMerger(ctx context.Context, y *yard.Yard, branches []string, fn func(tip repo.Commit, git *merge.Merger) error) (string, error) {
	base, err := y.CurrentBase(ctx)
	if err != nil {
		return "", err
	}
	tip, err := y.Repo.Fetch(ctx, base, branches...)
	if err != nil {
		return base, err
	}
	git, err := merge.Open(y.Repo)
	if err != nil {
		return base, err
	}
	defer git.Close()
	git.Settle = regenerate.For(y)
	return base, fn(tip, git)
}
