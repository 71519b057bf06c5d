package store

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"railyard/internal/rules/bead"
	"railyard/internal/rules/lifecycle"
)

// each applies a change to several beads, all or none.
func (s *Store) each(ctx context.Context, ids []string, change func(*tx, *Bead) error) ([]*Bead, error) {
	return write(ctx, s, func(t *tx) ([]*Bead, error) {
		var beads []*Bead
		for _, id := range ids {
			b, err := t.resolve(id)
			if err != nil {
				return nil, err
			}
			if slices.Contains(beads, b) {
				continue
			}
			if err := change(t, b); err != nil {
				return nil, err
			}
			beads = append(beads, b)
		}
		return orEmpty(beads), annotate(t.db, beads)
	})
}

// Retry reopens blocked beads with fresh attempts, and a note for their next run.
func (s *Store) Retry(ctx context.Context, note string, ids ...string) ([]*Bead, error) {
	return s.each(ctx, ids, func(t *tx, b *Bead) error { return t.apply(b, lifecycle.Retry{Note: note}) })
}

// Reassign takes a bead from whoever holds it and reopens it. Nothing is charged.
func (s *Store) Reassign(ctx context.Context, id, reason string) ([]*Bead, error) {
	return s.each(ctx, []string{id}, func(t *tx, b *Bead) error { return t.apply(b, lifecycle.Reassign{Reason: reason}) })
}

// Publish opens these drafts and the drafts below them, or every draft if none is named.
func (s *Store) Publish(ctx context.Context, ids ...string) ([]*Bead, error) {
	return write(ctx, s, func(t *tx) ([]*Bead, error) {
		drafts, err := t.drafts(ids)
		if err != nil {
			return nil, err
		}
		published := []*Bead{}
		for _, b := range drafts {
			if b.Status != bead.Draft {
				continue
			}
			if err := t.apply(b, lifecycle.Move{On: lifecycle.Published}); err != nil {
				return nil, err
			}
			published = append(published, b)
		}
		if len(ids) > 0 && len(published) == 0 {
			return nil, fmt.Errorf("%s is %s, not a draft, and has no draft below it", drafts[0].ID, drafts[0].Status)
		}
		return published, annotate(t.db, published)
	})
}

func (t *tx) drafts(ids []string) ([]*Bead, error) {
	if len(ids) == 0 {
		return t.find(t.db.Where("status = ?", bead.Draft).Order("seq"))
	}
	roots := make([]*Bead, len(ids))
	for i, id := range ids {
		var err error
		roots[i], err = t.resolve(id)
		if err != nil {
			return nil, err
		}
	}
	below, err := t.descendants(roots...)
	return append(roots, below...), err
}

// Finish ends a bead that no engine holds. With a commit it joins the merge
// queue; without, it is done. seen is the bead as it was when that commit was looked for.
func (s *Store) Finish(ctx context.Context, seen *Bead, summary string, work bead.Work, details ...Details) ([]*Bead, error) {
	return s.finish(ctx, seen, summary, func(t *tx, b *Bead) error {
		firstOf(details).describe(b)
		if err := t.apply(b, lifecycle.HandIn{Work: work}); err != nil {
			return err
		}
		return t.holdIfUnread(b)
	})
}

// FinishMerged is Finish for a bead whose work a person has merged into the base.
func (s *Store) FinishMerged(ctx context.Context, seen *Bead, summary string, work bead.Work) ([]*Bead, error) {
	return s.finish(ctx, seen, summary, func(t *tx, b *Bead) error {
		b.Flow.Onto = work.Base
		return t.land([]*Bead{b}, []string{work.Commit})
	})
}

func (s *Store) finish(ctx context.Context, seen *Bead, summary string, end func(*tx, *Bead) error) ([]*Bead, error) {
	return s.each(ctx, []string{seen.ID}, func(t *tx, b *Bead) error {
		if err := cmp.Or(CheckFinishable(b), bead.CheckText("summary", summary)); err != nil {
			return err
		}
		if b.Claims != seen.Claims {
			return fmt.Errorf("an engine worked on %s meanwhile; look at it and try again", b.ID)
		}
		b.Summary = cmp.Or(summary, b.Summary)
		return end(t, b)
	})
}

// CheckFinishable refuses to finish by hand a bead that is held, finished or has unfinished children.
func CheckFinishable(b *Bead) error {
	switch {
	case b.Token != "":
		return heldError(b)
	case b.Status.Finished() || b.Status == bead.Merging:
		return fmt.Errorf("%s is already %s", b.ID, b.Status)
	case b.OpenChildren > 0:
		return fmt.Errorf("%s has %d unfinished children; finish or cancel them first", b.ID, b.OpenChildren)
	}
	return nil
}

func heldError(b *Bead) error {
	return fmt.Errorf("%s is held by %s; send it a message, or take the bead away with `ry bead reassign %[1]s`", b.ID, b.Assignee)
}
