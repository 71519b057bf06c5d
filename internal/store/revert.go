package store

import (
	"context"
	"fmt"
	"slices"

	"gorm.io/gorm"

	"railyard/internal/bead"
	"railyard/internal/workflow"
)

// Reversion is a bead that undoes another, and the landed beads that built on what it undoes.
type Reversion struct {
	*Bead
	Reverts    string   `json:"reverts"`
	Dependents []string `json:"dependents"`
}

// RevertBranch is the branch of the bead that undoes id with commit. It is known
// before that bead exists, so that the commit can be pushed before it is queued.
func (n Naming) RevertBranch(id, commit string) string {
	return fmt.Sprintf("%s/revert/%s-%.8s", n.BranchPrefix, id, commit)
}

// Revert queues commit, which undoes a bead and all that landed below it.
func (s *Store) Revert(ctx context.Context, n Naming, id, commit string) (Reversion, error) {
	return write(ctx, s, func(t *tx) (Reversion, error) {
		target, undone, err := t.landedFamily(id)
		if err != nil {
			return Reversion{}, err
		}
		if len(undone) == 0 {
			return Reversion{}, fmt.Errorf("%s is %s, so there is nothing to revert; cancel it instead", id, target.Status)
		}
		if err := checkNotReverting(t.db, id); err != nil {
			return Reversion{}, err
		}
		first := 0
		created, err := t.create(n, []bead.Spec{{
			Title: clip("Revert: "+target.Title, bead.MaxTitle), Track: target.Track, Priority: &first,
			Description: fmt.Sprintf("Undo %s. The branch holds the inverse of what it landed; make that merge and pass the tests.", id),
			RelatesTo:   []string{id}, Workflow: bead.Direct,
		}})
		if err != nil {
			return Reversion{}, err
		}
		b := created[0]
		b.Reverts, b.Summary, b.Claims, b.Branch = id, "This reverts "+id+".", 1, n.RevertBranch(id, commit)
		dependents, err := t.landedAfter(undone)
		if err != nil {
			return Reversion{}, err
		}
		return Reversion{b, id, dependents}, t.handIn(b, commit)
	})
}

// CheckNotReverting fails if a revert of the bead is under way.
func (s *Store) CheckNotReverting(ctx context.Context, id string) error {
	_, err := read(ctx, s, func(db *gorm.DB, _ *struct{}) error { return checkNotReverting(db, id) })
	return err
}

func checkNotReverting(db *gorm.DB, id string) error {
	if twice, err := exists(db.Model(&Bead{}).Where("status IN ? AND reverts = ?", bead.Unfinished, id)); twice || err != nil {
		return orError(err, "%s is being reverted already; `ry queue` shows it", id)
	}
	return nil
}

func orError(err error, format string, args ...any) error {
	if err != nil {
		return err
	}
	return fmt.Errorf(format, args...)
}

// landedFamily returns a bead, and those among it and its descendants that are done.
func (t *tx) landedFamily(id string) (*Bead, []*Bead, error) {
	root, err := t.bead(id)
	if err != nil {
		return nil, nil, err
	}
	below, err := t.descendants(root)
	return root, slices.DeleteFunc(append(below, root), func(b *Bead) bool { return b.Status != bead.Done }), err
}

// landedAfter lists the done beads that depended on these, directly or through others.
func (t *tx) landedAfter(undone []*Bead) ([]string, error) {
	found := []string{}
	seen := slices.Clone(undone)
	for level := undone; len(level) > 0; {
		next, err := t.dependents(idsOf(level)...)
		if err != nil {
			return nil, err
		}
		level = slices.DeleteFunc(next, func(b *Bead) bool { return b.Status != bead.Done || slices.Contains(seen, b) })
		seen, found = append(seen, level...), append(found, idsOf(level)...)
	}
	return found, nil
}

// reopenReverted makes drafts, on fresh branches, of what a landed revert has undone.
func (t *tx) reopenReverted(target, revert string) error {
	if target == "" {
		return nil
	}
	_, undone, err := t.landedFamily(target)
	if err != nil {
		return err
	}
	slices.Reverse(undone)
	for _, b := range undone {
		b.Branch = fmt.Sprintf("%s-%d", b.Branch, t.yard.Seq)
		b.Commit, b.MergeCommit, b.Approved, b.Summary = "", "", "", ""
		b.Attempts, b.Triage, b.Flow.Returns = 0, "", bead.Returns{}
		b.Flow.Reviewed, b.Flow.Route, b.Flow.Onto = false, "", ""
		t.enter(b, workflow.First(b))
		if err := t.undoSteps(b); err != nil {
			return err
		}
		if err := t.move(b, bead.Draft, "reverted by "+revert); err != nil {
			return err
		}
	}
	return t.oweReopening(undone)
}
