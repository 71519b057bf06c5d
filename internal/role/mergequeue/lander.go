package mergequeue

import (
	"cmp"
	"context"
	"errors"
	"math"
	"strings"

	"railyard/internal/git/repo"
	"railyard/internal/rules/bead"
	"railyard/internal/store"
	"railyard/internal/sys/loop"
)

// Landing is a tested stack of beads.
type Landing struct {
	Base    string
	Onto    repo.Commit // the base's tip, on which the first commit is built
	Beads   []*bead.Bead
	Commits []string // one for each bead; the last is the one that was tested
}

// Lander takes tested work the rest of the way.
type Lander interface {
	// MostBeads is how many beads one landing may have.
	MostBeads() int
	// ShutOutEarlier makes every landing that began before this call fail, unless that landing has already finished.
	ShutOutEarlier(context.Context) error
	// Land takes the beads out of the queue, and returns the base's tip afterwards.
	Land(context.Context, Landing) (repo.Commit, error)
}

// Pusher lands by moving the base to exactly the commit that was tested.
type Pusher struct {
	Parts
	fence *repo.Fence
}

// NewPusher returns a pusher whose fence is not yet raised.
func NewPusher(p Parts) *Pusher { return &Pusher{p, p.Repo.Fence(p.Row().YardID)} }

// MostBeads sets no limit.
func (*Pusher) MostBeads() int { return math.MaxInt }

// ShutOutEarlier raises the fence against a predecessor's push, or one of this yardmaster's that got no answer.
func (p *Pusher) ShutOutEarlier(ctx context.Context) error {
	if !p.Settings.Config().Merge.Fence {
		return nil
	}
	return p.fence.Raise(ctx, p.Store.CheckLease)
}

// Land stores each bead's commit before the push, so that whoever comes after a crash can ask git what happened.
func (p *Pusher) Land(ctx context.Context, l Landing) (repo.Commit, error) {
	push, tip := p.Repo.Land, repo.Commit(l.Commits[len(l.Commits)-1])
	if p.Settings.Config().Merge.Fence {
		push = p.fence.Land
	}
	if !p.fence.Up() {
		if err := p.ShutOutEarlier(ctx); err != nil {
			return "", err
		}
	}
	if err := p.Store.RecordCandidates(ctx, l.Beads, l.Commits); err != nil {
		return "", err
	}
	ctx, cancel := loop.CleanupContext(ctx)
	defer cancel()
	err := push(ctx, l.Base, l.Onto, tip)
	if errors.As(err, new(*repo.Obstacle)) || errors.Is(err, repo.ErrBaseMoved) {
		return "", cmp.Or(p.Store.Withdraw(ctx, l.Beads), err)
	}
	if err != nil {
		return "", err
	}
	return tip, p.record(ctx, l.Beads, l.Commits)
}

// record makes landed beads done, and then tidies up after them.
func (p Parts) record(ctx context.Context, beads []*bead.Bead, commits []string) error {
	if err := store.RetryWhileUnavailable(ctx, func() error { return p.Store.Landed(ctx, beads, commits) }); err != nil {
		return err
	}
	p.tidyAfter(ctx, beads, commits)
	return nil
}

// tidyAfter deletes the branches of landed beads, and records the landing in the database's history.
func (p Parts) tidyAfter(ctx context.Context, beads []*bead.Bead, commits []string) {
	branches, ids := map[string]repo.Commit{}, make([]string, len(beads))
	for i, b := range beads {
		p.Log.Infof("%s landed as %s", b.ID, repo.Commit(commits[i]).Short())
		branches[b.Branch], ids[i] = repo.Commit(b.Commit), b.ID
	}
	if err := errors.Join(p.Repo.DeleteBranches(ctx, branches), p.Store.CommitHistory(ctx, "Land "+strings.Join(ids, ", "))); err != nil {
		p.Log.Warnf("tidy up after the landing: %v", err)
	}
}
