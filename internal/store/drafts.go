package store

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	"gorm.io/gorm/clause"

	"railyard/internal/rules/bead"
	"railyard/internal/rules/lifecycle"
)

// DraftsVersion names the drafts among some annotated beads, as they are now. It changes when a draft is added, taken
// away or edited, so an action can be bound to the drafts that a person saw.
func DraftsVersion(beads ...*Bead) string {
	var lines []string
	for _, b := range beads {
		if b.Status == bead.Draft {
			lines = append(lines, fmt.Sprintf("%q %q", []string{b.ID, b.Title, b.Description, b.Acceptance, b.Track, b.Parent}, slices.Sorted(slices.Values(b.BlockedBy))))
		}
	}
	slices.Sort(lines)
	return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Append(nil, slices.Compact(lines))))
}

// PublishShown is Publish, unless the drafts that it would open no longer have the DraftsVersion that was shown.
func (s *Store) PublishShown(ctx context.Context, shown string, ids ...string) ([]*Bead, error) {
	return write(ctx, s, func(t *tx) ([]*Bead, error) {
		drafts, err := t.drafts(ids)
		if err != nil {
			return nil, err
		}
		drafts = slices.DeleteFunc(drafts, func(b *Bead) bool { return b.Status != bead.Draft })
		if err := t.checkShownDrafts(shown, drafts...); err != nil {
			return nil, err
		}
		for _, b := range drafts {
			if err := t.apply(b, lifecycle.Move{On: lifecycle.Published}); err != nil {
				return nil, err
			}
		}
		return orEmpty(drafts), nil
	})
}

func (t *tx) checkShownDrafts(shown string, drafts ...*Bead) error {
	if err := annotate(t.db, drafts); err != nil {
		return err
	}
	if shown != "" && shown != DraftsVersion(drafts...) {
		return errors.New("the drafts have changed since they were shown, so nothing was done; look again")
	}
	return nil
}

// Redraft is a draft's new text and its new place in the plan. Every field replaces the stored one.
type Redraft struct {
	Title       string   `json:"title"`
	Description string   `json:"description"`
	Acceptance  string   `json:"acceptance"`
	Parent      string   `json:"parent"`
	BlockedBy   []string `json:"blocked_by"`
	// Shown may hold the DraftsVersion of the draft as the person saw it.
	Shown string `json:"shown"`
}

// Redraft rewrites a draft, wholly or not at all.
func (s *Store) Redraft(ctx context.Context, id string, r Redraft) (*Bead, error) {
	return write(ctx, s, func(t *tx) (*Bead, error) {
		b, err := t.resolve(id)
		if err != nil {
			return nil, err
		}
		if b.Status != bead.Draft {
			return nil, fmt.Errorf("%s is %s, and only a draft can be rewritten; `ry bead update` and `ry bead dep` change other beads", b.ID, b.Status)
		}
		if err := t.checkShownDrafts(r.Shown, b); err != nil {
			return nil, err
		}
		t.log(BeadEdited, b.ID, "draft rewritten: %.60q", r.Title)
		b.Title, b.Description, b.Acceptance = r.Title, r.Description, r.Acceptance
		if err := b.Check(); err != nil {
			return nil, err
		}
		if err := t.setBlockers(b, r.BlockedBy); err != nil {
			return nil, err
		}
		if err := t.setParent(b, r.Parent); err != nil {
			return nil, err
		}
		t.stale[b.ID], t.moved = true, append(t.moved, b)
		cycle, err := t.cycleFrom(b)
		if cycle != nil {
			return nil, t.cycleOfTitles(cycle)
		}
		return b, err
	})
}

func (t *tx) cycleOfTitles(cycle []string) error {
	if err := t.load(cycle...); err != nil {
		return err
	}
	path := fmt.Sprintf("%q", t.Beads[cycle[0]].Title)
	for _, id := range cycle[1:] {
		path += fmt.Sprintf(" → %q", t.Beads[id].Title)
	}
	return fmt.Errorf("that makes a cycle, in which each would wait for the next: %s", path)
}

func (t *tx) setBlockers(b *Bead, typed []string) error {
	if err := t.db.Where("bead = ? AND type = ?", b.ID, bead.Blocks).Delete(&BeadDep{}).Error; err != nil {
		return err
	}
	b.BlockedBy = []string{}
	for _, name := range typed {
		blocker, err := t.resolve(name)
		if err != nil {
			return err
		}
		if err := t.db.Clauses(clause.OnConflict{UpdateAll: true}).Create(&BeadDep{b.ID, blocker.ID, bead.Blocks}).Error; err != nil {
			return err
		}
		b.BlockedBy = append(b.BlockedBy, blocker.ID)
	}
	return nil
}

// setParent moves a draft below another bead, or with "" to the top.
func (t *tx) setParent(b *Bead, typed string) error {
	var parent string
	if typed != "" {
		found, err := t.resolve(typed)
		if err != nil {
			return fmt.Errorf("parent: %w", err)
		}
		parent = found.ID
	}
	if parent == b.Parent {
		return nil
	}
	below, err := t.descendants(b)
	if err != nil {
		return err
	}
	if err := t.leaveParent(b); err != nil {
		return err
	}
	b.Parent = parent
	for _, moved := range append([]*Bead{b}, below...) {
		if err := t.checkAncestors(moved); err != nil {
			return err
		}
	}
	c := &creation{tx: t}
	if err := c.adoptChild(b, bead.Spec{}); err != nil {
		return err
	}
	return c.settleParent(b, bead.Spec{})
}

// leaveParent does not close a parent that is left with no child at all, since nothing of it was done or cancelled.
// An epic then waits for new children, and any other bead is work of its own again.
func (t *tx) leaveParent(b *Bead) error {
	if b.Parent == "" {
		return nil
	}
	parent, err := t.bead(b.Parent)
	if err != nil {
		return err
	}
	parent.CountChild(b.Status, -1)
	if parent.OpenChildren+parent.DoneChildren > 0 {
		return t.followChildren(parent)
	}
	parent.Container, t.stale[parent.ID] = parent.Type == bead.Epic, true
	return nil
}
