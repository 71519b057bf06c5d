package yardmaster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"railyard/internal/bead"
	"railyard/internal/merge"
	"railyard/internal/ops"
	"railyard/internal/repo"
	"railyard/internal/suite"
	"railyard/internal/yard"
)

// Switch merges, tests and lands one bead, and returns it as it then is. A
// running yardmaster does the work; without one, this process holds the lease meanwhile.
func Switch(ctx context.Context, y *yard.Yard, id string, terminal io.Writer) (*bead.Bead, error) {
	b, err := y.Store.Bead(ctx, id)
	if err != nil || b.Status == bead.Done {
		return b, err
	}
	if b.Status == bead.Review {
		return b, outcome(b)
	}
	if b.Status != bead.Merging {
		return b, fmt.Errorf("%s is %s, not in the merge queue; `ry why %[1]s` explains, and `ry complete %[1]s \"summary\"` queues work done by hand", b.ID, b.Status)
	}
	if err := y.Store.Delay(ctx, []*bead.Bead{b}, "", false); err != nil {
		return b, err
	}
	for ; ; time.Sleep(ops.WatchInterval) {
		err := lead(ctx, y, terminal, func(m *master) error { return m.switchOne(ctx, b.ID) })
		if _, taken := errors.AsType[*Taken](err); err != nil && !taken {
			return b, err
		}
		if b, err = y.Store.Bead(ctx, b.ID); err != nil {
			return nil, err
		}
		if b.Status != bead.Merging || b.Held {
			return b, outcome(b)
		}
		if row, err := y.Store.Yard(ctx); err != nil || row.Paused {
			return b, cmp.Or(err, fmt.Errorf("%w; `ry resume` lets %s land", errPaused, b.ID))
		}
	}
}

// outcome says why a bead that was in the queue has not landed, or nil if it has.
func outcome(b *bead.Bead) error {
	switch b.Status {
	case bead.Done:
		return nil
	case bead.Review:
		if b.AwaitsPull() {
			return fmt.Errorf("%s waits for its pull request, %s: %w", b.ID, b.PullRequest, ops.ErrWorkLeft)
		}
		return fmt.Errorf("%s waits for `ry approve %[1]s`: %s: %w", b.ID, b.Reason, ops.ErrWorkLeft)
	}
	return fmt.Errorf("%s did not land, and is %s: %s", b.ID, b.Status, b.Reason)
}

// switchOne runs trains of one bead until it has left the queue or is held.
func (m *master) switchOne(ctx context.Context, id string) error {
	defer m.settleLastIssues(ctx)
	merger := newMerger(m, id)
	for {
		wait, err := merger.drain(ctx)
		if err != nil || wait == 0 {
			return err
		}
		if b, err := m.store.Bead(ctx, id); err != nil || b.Held {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(wait):
		}
	}
}

// Rehearsal is what landing a bead would come to.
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
		y.Repo.Adopt(ctx, b.ID, repo.Commit(b.Commit))
		work, err := workOn(ctx, y.Repo, git, tip, b)
		if err != nil {
			return err
		}
		candidate, err = git.Merge(ctx, tip, work, message(b))
		return err
	})
	if err != nil {
		return r, fmt.Errorf("%s would not land: %w", b.ID, err)
	}
	r.Files, r.Review = append(r.Files, candidate.Paths...), needsReview(y.Config(), b, candidate.Paths)
	scratch := y.Repo.Scratch("dry-run-" + b.ID)
	defer func() { err = errors.Join(err, scratch.Remove()) }()
	for _, track := range distinctSuites(tracksFor(y.Config(), b, candidate.Paths)) {
		if err := suite.Run(ctx, y, scratch, candidate.Commit, track, suite.Options{Cold: true}); err != nil {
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
	return base, fn(tip, git)
}
