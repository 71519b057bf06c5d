package ops

import (
	"context"

	"railyard/internal/store"
)

// Delete removes beads that never ran, all or none. withChildren deletes their descendants too.
func (d *Service) Delete(ctx context.Context, ids []string, withChildren bool) (store.Deletion, error) {
	return d.store.Delete(ctx, ids, withChildren)
}
