package yard

import (
	"cmp"
	"context"

	"railyard/internal/git/repo"
	"railyard/internal/store"
)

// Trial says how the branch that `--base` named stands to the real base.
type Trial struct {
	Base   string `json:"base"`   // the real one
	Ahead  int    `json:"ahead"`  // commits that `ry base promote` would land
	Behind int    `json:"behind"` // commits that `ry base sync` would bring in
}

// Trial returns nil if the yard lands on its real base, or if the two cannot be compared now.
func (y *Yard) Trial(ctx context.Context, row store.Yard) *Trial {
	base := cmp.Or(y.Settings.Started.BaseBranch, row.DefaultBase)
	if row.BaseOverride == "" || row.BaseOverride == base {
		return nil
	}
	d, err := y.Repo.LastDivergence(ctx, row.BaseOverride, base)
	if err != nil || d.Trial == "" {
		return nil
	}
	return &Trial{Base: base, Ahead: repo.Changes(d.Ahead), Behind: repo.Changes(d.Behind)}
}

// EndTrial follows a promotion. A stopped yard goes back to its real base, unless the trial branch has got more work
// meanwhile. It returns the branch that work now lands on.
func (y *Yard) EndTrial(ctx context.Context, branch string) (string, error) {
	row, err := y.Store.Yard(ctx)
	if err != nil {
		return "", err
	}
	base, err := y.DefaultBase(ctx)
	if err != nil {
		return "", err
	}
	if row.BaseOverride != branch {
		return y.Settings.Base(row), y.followPromotions(ctx, branch, base)
	}
	running, err := y.Fleet().Running(ctx)
	if trial := y.Trial(ctx, row); err != nil || running || row.Started || trial == nil || trial.Ahead > 0 {
		return branch, err
	}
	return y.dropBase(ctx, branch)
}

// followPromotions tells the beads whose landings were copied from a trial branch to base.
func (y *Yard) followPromotions(ctx context.Context, branch, base string) error {
	d, err := y.Repo.LastDivergence(ctx, branch, base)
	if err != nil {
		return err
	}
	var promotions []store.Promotion
	for _, c := range d.Copies {
		p := store.Promotion{Bead: c.Bead, Commit: string(c.Commit)}
		for _, original := range c.From {
			p.From = append(p.From, string(original))
		}
		promotions = append(promotions, p)
	}
	return y.Store.FollowPromotions(ctx, promotions)
}
