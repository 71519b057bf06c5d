package ops

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"railyard/internal/git/repo"
	"railyard/internal/rules/bead"
)

// Landed is what a bead added to the base.
func Landed(b *bead.Bead) repo.Span {
	return repo.Span{Onto: repo.Commit(b.Flow.Onto), Tip: repo.Commit(b.MergeCommit)}
}

// diff returns the patch of a bead: what it landed, or what its recorded commit would add to the base. For a parent it
// includes the patches of all descendants, in landing order.
func (d *Service) diff(ctx context.Context, id string) (string, error) {
	family, err := d.store.Family(ctx, id)
	if err != nil {
		return "", err
	}
	root := family[0]
	family = slices.DeleteFunc(family, func(b *bead.Bead) bool { return b.Commit == "" || b != root && b.Status == bead.Cancelled })
	if len(family) == 0 {
		return "", nil
	}
	slices.SortStableFunc(family, func(a, b *bead.Bead) int { return cmp.Compare(a.QueueSeq, b.QueueSeq) })
	tip, err := d.fetchFor(ctx, family)
	if err != nil {
		return "", err
	}
	var out strings.Builder
	for _, b := range family {
		span := Landed(b)
		if span.Tip == "" {
			span = repo.Span{Onto: tip, Tip: repo.Commit(b.Commit)}
			d.Yard.Repo.Adopt(ctx, b.ID, span.Tip)
			if span.Onto, err = d.startOf(ctx, b, tip); err != nil {
				return "", fmt.Errorf("read the change of %s: %w", b.ID, err)
			}
		}
		patch, err := d.Yard.Repo.Diff(ctx, span)
		if err != nil {
			return "", fmt.Errorf("read the change of %s: %w", b.ID, err)
		}
		if b != root {
			fmt.Fprintf(&out, "# %s (%s)\n", b.ID, b.Status)
		}
		out.WriteString(patch)
	}
	return out.String(), nil
}

// startOf returns the commit against which a bead's recorded commit shows only its own changes. That is the base's tip, unless
// the work was built on something that the base lacks, such as the queued work of other beads.
func (d *Service) startOf(ctx context.Context, b *bead.Bead, tip repo.Commit) (repo.Commit, error) {
	start, err := d.Yard.Repo.RemovedBase(ctx, repo.Commit(b.Commit), repo.Commit(b.Flow.Base), tip)
	return cmp.Or(start, tip), err
}

// fetchFor brings the base and the branches of unlanded beads into the mirror, and returns the base's tip.
func (d *Service) fetchFor(ctx context.Context, beads []*bead.Bead) (repo.Commit, error) {
	base, err := d.Yard.CurrentBase(ctx)
	if err != nil {
		return "", err
	}
	var branches []string
	for _, b := range beads {
		if b.MergeCommit == "" {
			branches = append(branches, b.Branch)
		}
	}
	return d.Yard.Repo.Fetch(ctx, base, branches...)
}
