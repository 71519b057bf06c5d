package store

import (
	"context"
	"fmt"
	"slices"

	"gorm.io/gorm"

	"railyard/internal/rules/bead"
	"railyard/internal/rules/lifecycle"
)

// Reversion is a bead that undoes another, and the landed beads that built on what it undoes.
type Reversion struct {
	*Bead
	Reverts    string   `json:"reverts"`
	Undoes     []string `json:"undoes"` // the beads that become drafts when it lands
	Dependents []string `json:"dependents"`
	UnderWay   []string `json:"under_way"` // dependents that were begun on it, and may still land
	Base       string   `json:"base"`
}

// RevertBranch is the branch of the bead that undoes id with commit. It is known
// before that bead exists, so that the commit can be pushed before it is queued.
func (n Naming) RevertBranch(id, commit string) string {
	return fmt.Sprintf("%s/revert/%s-%.8s", n.BranchPrefix, id, commit)
}

// Revert queues an inverse commit that undoes these done beads: the named bead and its descendants.
func (s *Store) Revert(ctx context.Context, n Naming, id string, undoes []string, inverse bead.Work) (Reversion, error) {
	return write(ctx, s, func(t *tx) (Reversion, error) {
		target, err := t.bead(id)
		if err != nil {
			return Reversion{}, err
		}
		undone, err := t.revertible(undoes)
		if err != nil {
			return Reversion{}, err
		}
		created, err := t.create(n, []bead.Spec{{
			Title: clip("Revert: "+target.Title, bead.MaxTitle), Track: target.Track, Priority: new(0),
			Description: fmt.Sprintf("Undo %s. The branch holds the inverse of what it landed; make that merge and pass the tests.", id),
			RelatesTo:   []string{id}, Workflow: bead.Direct,
		}})
		if err != nil {
			return Reversion{}, err
		}
		b := created[0]
		b.Reverts, b.Flow.Undoes = id, undoes
		b.Summary, b.Claims, b.Branch = "This reverts "+id+".", 1, n.RevertBranch(id, inverse.Commit)
		if landedAs := target.Flow.Subject; landedAs != "" {
			b.Flow.Subject = `Revert "` + landedAs + `"` // git's own form, which commit linters let through
		}
		dependents, err := t.landedAfter(undone)
		if err != nil {
			return Reversion{}, err
		}
		begun, err := t.dependents(undoes...)
		if err != nil {
			return Reversion{}, err
		}
		begun = slices.DeleteFunc(begun, func(b *Bead) bool { return b.Claims == 0 || b.Status.Finished() || b.Status == bead.Draft })
		return Reversion{Bead: b, Reverts: id, Undoes: undoes, Dependents: dependents, UnderWay: orEmpty(idsOf(begun))}, t.apply(b, lifecycle.HandIn{Work: inverse})
	})
}

// CheckRevertible fails if one of the beads is not done, or a revert of it is under way.
func (s *Store) CheckRevertible(ctx context.Context, ids []string) error {
	_, err := read(ctx, s, func(db *gorm.DB, _ *struct{}) error {
		_, err := newGraph(db).revertible(ids)
		return err
	})
	return err
}

func (g *graph) revertible(ids []string) ([]*Bead, error) {
	beads, err := g.all(ids)
	if err != nil {
		return nil, err
	}
	for _, b := range beads {
		if b.Reverts != "" {
			return nil, fmt.Errorf("%s is a revert itself; `ry bead publish %s` has that work done again, and `git revert -m 1 %.8s` brings it back as it was", b.ID, b.Reverts, b.MergeCommit)
		}
		if b.Status != bead.Done {
			return nil, fmt.Errorf("%s is %s, so there is nothing to revert", b.ID, b.Status)
		}
	}
	pending, err := g.revertsOf(ids)
	if len(pending) > 0 {
		return nil, fmt.Errorf("%s is being reverted already; `ry why %s` shows how that stands", pending[0].Reverts, pending[0].ID)
	}
	return beads, err
}

// revertsOf lists the unfinished reverts that would undo any of these beads.
func (g *graph) revertsOf(ids []string) ([]*Bead, error) {
	reverts, err := g.find(g.db.Where("status IN ? AND reverts <> ''", bead.Unfinished))
	return slices.DeleteFunc(reverts, func(r *Bead) bool {
		return r.Status.Finished() || !slices.ContainsFunc(r.Flow.Undoes, func(id string) bool { return slices.Contains(ids, id) })
	}), err
}

func orError(err error, format string, args ...any) error {
	if err != nil {
		return err
	}
	return fmt.Errorf(format, args...)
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

// reopenReverted turns the beads that a landed revert has undone into drafts, on fresh branches.
func (t *tx) reopenReverted(ids []string, revert string) error {
	if err := t.load(ids...); err != nil || len(ids) == 0 {
		return err
	}
	var undone []*Bead
	for _, id := range ids {
		if b := t.Beads[id]; b != nil && b.Status == bead.Done {
			undone = append(undone, b)
		}
	}
	for _, b := range undone {
		if err := t.apply(b, lifecycle.Revert{By: revert, Branch: fmt.Sprintf("%s-%d", b.Branch, t.yard.Seq)}); err != nil {
			return err
		}
	}
	return t.oweReopening(undone)
}
