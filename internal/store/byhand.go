package store

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"railyard/internal/bead"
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
	return s.each(ctx, ids, func(t *tx, b *Bead) error {
		if b.Status != bead.Blocked {
			return fmt.Errorf("%s is %s; only a blocked bead can be retried", b.ID, b.Status)
		}
		return t.retry(b, note)
	})
}

func (t *tx) retry(b *Bead, note string) error {
	b.Attempts, b.Cycles, b.NotBefore = 0, 0, nil
	b.Flow.Returns, b.Flow.Forgiven = bead.Returns{}, b.Iterations
	b.Flow.Cutoffs, b.Flow.Unusable = 0, 0
	// The supervisor retries a bead once; a person's retry earns it another look.
	if b.Triage = ""; t.actor != Human {
		b.Triage = bead.TriageDone
	}
	if note != "" {
		if err := t.note(b, BeadProgress{Note: note}); err != nil {
			return err
		}
	}
	return t.move(b, bead.Open, "")
}

// Reassign takes a bead from whoever holds it and reopens it. Nothing is charged.
func (s *Store) Reassign(ctx context.Context, id, reason string) ([]*Bead, error) {
	return s.each(ctx, []string{id}, func(t *tx, b *Bead) error {
		if err := checkNotLanding(b); err != nil {
			return err
		}
		if !b.Status.Taken() {
			return fmt.Errorf("%s is %s, so nobody holds it; only a claimed or in_progress bead can be reassigned", b.ID, b.Status)
		}
		b.Completed = false
		return t.giveBack(b, fmt.Sprintf("%s took it from %s%s", t.actor, b.Assignee, after(": ", reason)))
	})
}

// giveBack reopens a held bead, and tells its next run and everyone else why.
func (t *tx) giveBack(b *Bead, why string) error {
	if err := t.note(b, BeadProgress{Note: "Reassigned: " + why + "."}); err != nil {
		return err
	}
	if _, err := t.send(Message{To: Broadcast, Subject: "reassigned", Body: b.ID + " is open again: " + why, Bead: b.ID, Priority: bead.DefaultPriority}); err != nil {
		return err
	}
	return t.move(b, bead.Open, "")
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
			if err := t.move(b, bead.Open, ""); err != nil {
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
		if roots[i], err = t.resolve(id); err != nil {
			return nil, err
		}
	}
	below, err := t.descendants(roots...)
	return append(roots, below...), err
}

// Finish ends a bead that no engine holds. With a commit it joins the merge
// queue; without, it is done. seen is the bead as it was when that commit was looked for.
func (s *Store) Finish(ctx context.Context, seen *Bead, summary string, work Work) ([]*Bead, error) {
	return s.each(ctx, []string{seen.ID}, func(t *tx, b *Bead) error {
		if err := cmp.Or(CheckFinishable(b), bead.CheckText("summary", summary)); err != nil {
			return err
		}
		if b.Claims != seen.Claims {
			return fmt.Errorf("an engine worked on %s meanwhile; look at it and try again", b.ID)
		}
		b.Summary = cmp.Or(summary, b.Summary)
		work.recordOn(b)
		return t.handIn(b, b.Commit)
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

// handIn queues finished work for merging, or closes a bead that has none to land.
func (t *tx) handIn(b *Bead, commit string) error {
	b.Commit, b.Completed, b.Evidence, b.Session = commit, false, "", ""
	switch {
	case commit != "":
		return t.move(b, bead.Merging, "")
	case b.Reverts != "":
		return t.stallRevert(b)
	}
	return t.move(b, bead.Done, "")
}

func heldError(b *Bead) error {
	return fmt.Errorf("%s is held by %s; send it a message, or take the bead away with `ry bead reassign %[1]s`", b.ID, b.Assignee)
}
