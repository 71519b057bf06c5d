package store

import (
	"context"
	"errors"
	"fmt"
	"slices"
)

// BeadDeleted is the kind of event that removes a bead.
const BeadDeleted EventKind = "deleted"

// Deletion names the beads that were deleted, and those that can run now that they are gone.
type Deletion struct {
	Deleted []string `json:"deleted"`
	Freed   []string `json:"freed"`
}

// Delete removes beads that never ran, all or none. Their descendants must be named too, unless withChildren is set.
// The events about them stay.
func (s *Store) Delete(ctx context.Context, ids []string, withChildren bool) (Deletion, error) {
	return write(ctx, s, func(t *tx) (Deletion, error) {
		doomed, err := t.deletable(ids, withChildren)
		if err != nil {
			return Deletion{}, err
		}
		if err := t.detach(doomed); err != nil {
			return Deletion{}, err
		}
		if err := t.erase(doomed); err != nil {
			return Deletion{}, err
		}
		err = t.propagate()
		return Deletion{idsOf(doomed), orEmpty(t.became(func(b *Bead) bool { return b.Ready }))}, err
	})
}

func (t *tx) deletable(ids []string, withChildren bool) ([]*Bead, error) {
	var all []string
	for _, id := range ids {
		b, err := t.resolve(id)
		if err != nil {
			return nil, err
		}
		all = append(all, b.ID)
	}
	named, err := t.all(sorted(all))
	if err != nil {
		return nil, err
	}
	below, err := t.descendants(named...)
	if err != nil {
		return nil, err
	}
	doomed, err := t.all(sorted(slices.Concat(idsOf(named), idsOf(below))))
	for _, b := range doomed {
		switch {
		case b.Claims > 0 || b.Commit != "" || b.MergeCommit != "":
			return nil, fmt.Errorf("%s has been worked on, so its record stays and nothing was deleted; `ry bead cancel %[1]s` drops an unfinished bead", b.ID)
		case !withChildren && !slices.Contains(named, b):
			return nil, fmt.Errorf("%s has children, such as %s, so nothing was deleted; add --children to delete them too", b.Parent, b.ID)
		}
	}
	return doomed, err
}

// detach has the dependents, blockers and parents of beads carry on without them.
func (t *tx) detach(doomed []*Bead) error {
	gone := map[string]bool{}
	for _, b := range doomed {
		gone[b.ID] = true
	}
	dependents, err := t.dependents(idsOf(doomed)...)
	if err != nil {
		return err
	}
	for _, b := range dependents {
		if !gone[b.ID] {
			t.stale[b.ID], t.moved = true, append(t.moved, b)
		}
	}
	deps, err := depsOf(t.db, idsOf(doomed))
	if err != nil {
		return err
	}
	var awaited []string
	for _, dep := range deps {
		if !gone[dep.BlockedBy] {
			awaited = append(awaited, dep.BlockedBy)
		}
	}
	t.unchained, err = t.all(sorted(awaited))
	if err != nil {
		return err
	}
	for _, b := range doomed {
		if gone[b.Parent] {
			continue
		}
		if err := t.leaveParent(b); err != nil {
			return err
		}
	}
	return nil
}

// rowsOfBeads lists the columns by which a row belongs to a bead that never ran.
var rowsOfBeads = []struct{ table, column string }{
	{"beads", "id"}, {"bead_deps", "bead"}, {"bead_deps", "blocked_by"}, {"bead_sources", "bead"}, {"bead_progress", "bead"},
	{"documents", "bead"}, {"plan_views", "bead"}, {"messages", "bead"}, {"messages", "recipient"},
}

func (t *tx) erase(doomed []*Bead) (err error) {
	deltas := map[Tally]int{}
	for _, b := range doomed {
		t.log(BeadDeleted, b.ID, "%s", b.Title)
		deltas[Tally{Track: b.Track, Status: b.Counted()}]--
		delete(t.Beads, b.ID)
		delete(t.stored, b.ID)
	}
	for batch := range slices.Chunk(idsOf(doomed), batchIDs) {
		for _, rows := range rowsOfBeads {
			err = errors.Join(err, t.db.Exec("DELETE FROM "+rows.table+" WHERE "+rows.column+" IN ?", batch).Error)
		}
		// The comments that a deleted follow-up was to address can be sent again.
		err = errors.Join(err, t.db.Exec("UPDATE comments SET sent_to = '' WHERE sent_to IN ?", batch).Error)
	}
	return errors.Join(err, t.tally(deltas))
}
