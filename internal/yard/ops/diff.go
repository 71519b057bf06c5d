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

// Patch is what one bead has landed, or what its recorded commit would add to the base.
type Patch struct {
	Bead *bead.Bead
	Text string
	Own  bool // it is that of the bead that was asked for, and not of one below it
}

// diff joins the patches of a bead's family. Each of those below it comes under a line that names it.
func (d *Service) diff(ctx context.Context, id string) (string, error) {
	patches, err := d.Patches(ctx, id)
	var out strings.Builder
	for _, p := range patches {
		if !p.Own {
			fmt.Fprintf(&out, "# %s (%s)\n", p.Bead.ID, p.Bead.Status)
		}
		out.WriteString(p.Text)
	}
	return out.String(), err
}

// Patches lists the patches of a bead and of all beads below it, in landing order.
func (d *Service) Patches(ctx context.Context, id string) ([]Patch, error) {
	family, err := d.store.Family(ctx, id)
	if err != nil {
		return nil, err
	}
	root := family[0]
	family = slices.DeleteFunc(family, func(b *bead.Bead) bool { return b.Commit == "" || b != root && b.Status == bead.Cancelled })
	if len(family) == 0 {
		return nil, nil
	}
	slices.SortStableFunc(family, func(a, b *bead.Bead) int { return cmp.Compare(a.QueueSeq, b.QueueSeq) })
	tip, err := d.fetchFor(ctx, family)
	if err != nil {
		return nil, err
	}
	patches := make([]Patch, len(family))
	for i, b := range family {
		text, err := d.patchOf(ctx, b, tip)
		if err != nil {
			return nil, fmt.Errorf("read the change of %s: %w", b.ID, err)
		}
		patches[i] = Patch{b, text, b == root}
	}
	return patches, nil
}

func (d *Service) patchOf(ctx context.Context, b *bead.Bead, tip repo.Commit) (string, error) {
	span, err := d.spanOf(ctx, b, tip)
	if err != nil {
		return "", err
	}
	return d.Yard.Repo.Diff(ctx, span)
}

// spanOf returns the commits between which a bead's own change lies, once it has been fetched.
func (d *Service) spanOf(ctx context.Context, b *bead.Bead, tip repo.Commit) (repo.Span, error) {
	if b.MergeCommit != "" {
		return Landed(b), nil
	}
	d.Yard.Repo.Adopt(ctx, b.ID, repo.Commit(b.Commit))
	start, err := d.startOf(ctx, b, tip)
	return repo.Span{Onto: start, Tip: repo.Commit(b.Commit)}, err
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
