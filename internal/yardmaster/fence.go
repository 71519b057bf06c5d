package yardmaster

import (
	"context"

	"railyard/internal/repo"
	"railyard/internal/store"
)

// raiseFence shuts out every push that began earlier: a predecessor's, or one of this yardmaster's that got no answer.
func (m *merger) raiseFence(ctx context.Context) error {
	if !m.yard.Config().Merge.Fence {
		return nil
	}
	return m.fence.Raise(ctx, m.leads)
}

// takeOver raises the fence as soon as the lease is won. If that fails, the first landing tries again and says why.
func (m *merger) takeOver(ctx context.Context) {
	if !m.tookOver && !m.proposes() {
		_ = m.raiseFence(ctx)
	}
	m.tookOver = true
}

// lander returns the way to move the base, which is behind the fence unless the config says otherwise.
func (m *merger) lander(ctx context.Context) (func(ctx context.Context, base string, expected, tip repo.Commit) error, error) {
	switch {
	case !m.yard.Config().Merge.Fence:
		return m.yard.Repo.Land, nil
	case m.fence.Up():
		return m.fence.Land, nil
	}
	return m.fence.Land, m.fence.Raise(ctx, m.leads)
}

// leads asks the database whether this yardmaster still holds the lease.
func (m *master) leads(ctx context.Context) error {
	row, err := m.store.Yard(ctx)
	if err == nil && row.MasterID != m.store.Lease() {
		return store.ErrDeposed
	}
	return err
}
