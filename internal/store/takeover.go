package store

import (
	"context"

	"railyard/internal/rules/lifecycle"
)

// TakeOver gives a bead to this store's actor. A run that holds it loses its claim, and its engine then stops it and saves.
func (s *Store) TakeOver(ctx context.Context, id string) (*Bead, error) {
	return write(ctx, s, func(t *tx) (*Bead, error) {
		b, err := t.resolve(id)
		if err != nil {
			return nil, err
		}
		if err := t.load(b.Flow.Stack.IDs()...); err != nil {
			return nil, err
		}
		b.Flow.Stack = t.Current(b.Flow.Stack)
		return b, t.apply(b, lifecycle.TakeOver{})
	})
}
