package store

import (
	"context"
	"slices"
	"time"

	"gorm.io/gorm"

	"railyard/internal/rules/bead"
	"railyard/internal/rules/lifecycle"
)

// stackUnder returns the queued work that a bead's next run starts on: its blockers', and what it was built on before.
func (t *tx) stackUnder(b *Bead) (bead.Stack, error) {
	if b.Parent == "" && len(b.BlockedBy) == 0 && len(b.Flow.Stack) == 0 {
		return nil, nil
	}
	if b.Parent == "" {
		t.Blockers[b.ID] = b.BlockedBy // this saves a query
	}
	if err := t.surround([]string{b.ID}); err != nil {
		return nil, err
	}
	stack := b.Flow.Stack
	for _, blocker := range t.Blocking(b) {
		stack = stack.With(blocker)
	}
	if err := t.load(stack.IDs()...); err != nil {
		return nil, err
	}
	return t.Current(stack), nil
}

// Lineup is what the merge queue must know in order to line its beads up.
type Lineup struct {
	Beads    []*Bead             // the landable ones, in the order of their places
	Blockers map[string][]string // of each of those, the ones that have not finished
	// Away holds the beads that have gone back to an agent, and can be expected soon.
	Away []*Bead
}

// Lineup reads the merge queue. It looks for beads that are away among those that others are built on, and those in sentBack.
func (s *Store) Lineup(ctx context.Context, sentBack []string) (Lineup, error) {
	return snapshot(ctx, s, func(db *gorm.DB, l *Lineup) (err error) {
		g := newGraph(db)
		*l = Lineup{Blockers: map[string][]string{}}
		l.Beads, err = g.landable()
		if err != nil || len(l.Beads) == 0 {
			return err
		}
		others := slices.Clone(sentBack)
		for _, b := range l.Beads {
			l.Blockers[b.ID], others = idsOf(g.Blocking(b)), append(others, b.Flow.Stack.IDs()...)
		}
		l.Away, err = g.expectedSoon(sorted(others))
		return err
	})
}

// expectedSoon keeps the beads that are in a run, or next in line for one. A ready bead counts only while something
// says that engines are at work on its track, or else a bead that nobody takes would hold others up for ever.
func (g *graph) expectedSoon(ids []string) (soon []*Bead, err error) {
	beads, err := g.all(ids)
	if err != nil {
		return nil, err
	}
	for _, b := range beads {
		expected := b.Token != ""
		if b.Ready && b.SpentOut == 0 {
			working := g.db.Model(&Engine{}).Where("live = 1 AND track = ? AND wanted = ?", b.Track, WantWork).
				Where("run <> '' OR ? > UTC_TIMESTAMP(6)", b.UpdatedAt.Add(claimPatience))
			if expected, err = exists(working); err != nil {
				return nil, err
			}
		}
		if expected {
			soon = append(soon, b)
		}
	}
	return soon, nil
}

// claimPatience is how long idle engines get to claim a bead that has gone back.
const claimPatience = 15 * time.Second

// SetReleases says whether the dependents of queued beads may start on their work.
func (s *Store) SetReleases(ctx context.Context, beads []*Bead, releases bool) error {
	return s.queued(ctx, beads, func(t *tx, _ int, b *Bead) error {
		b.Flow.Releases, t.moved = releases, append(t.moved, b)
		return nil
	})
}

// mostConflictFiles bounds the files of one conflict that are recorded.
const mostConflictFiles = 20

// Conflicted sends a bead back from the queue to resolve a conflict.
func (s *Store) Conflicted(ctx context.Context, seen *Bead, conflict lifecycle.Conflict) error {
	conflict.Files = conflict.Files[:min(len(conflict.Files), mostConflictFiles)]
	return s.queued(ctx, []*Bead{seen}, func(t *tx, _ int, b *Bead) error {
		for _, file := range conflict.Files {
			t.log(FileConflicted, b.ID, "%s", file)
		}
		return t.apply(b, conflict)
	})
}
