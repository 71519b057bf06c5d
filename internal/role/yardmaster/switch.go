package yardmaster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"railyard/internal/role/mergequeue"
	"railyard/internal/rules/bead"
	"railyard/internal/yard"
	"railyard/internal/yard/ops"
)

// Switch merges, tests and lands one bead, and returns it as it then is. A
// running yardmaster does the work; without one, this process holds the lease meanwhile.
func Switch(ctx context.Context, y *yard.Yard, id string, terminal io.Writer) (*bead.Bead, error) {
	b, err := y.Store.Bead(ctx, id)
	if err != nil || b.Status == bead.Done {
		return b, err
	}
	if b.Status == bead.Review {
		return b, outcome(b)
	}
	if b.Status != bead.Merging {
		return b, fmt.Errorf("%s is %s, not in the merge queue; `ry why %[1]s` explains, and `ry complete %[1]s \"summary\"` queues work done by hand", b.ID, b.Status)
	}
	if landable, err := y.Store.Landable(ctx); err == nil && !slices.ContainsFunc(landable, func(l *bead.Bead) bool { return l.ID == b.ID }) {
		b, err = y.Store.Bead(ctx, id)
		if err == nil && b.Status == bead.Merging {
			return b, fmt.Errorf("%s waits for a blocker; `ry why %[1]s` names it: %w", b.ID, ops.ErrWorkLeft)
		}
		return Switch(ctx, y, id, terminal)
	}
	if err := y.Store.Delay(ctx, []*bead.Bead{b}, "", false); err != nil {
		return b, err
	}
	for ; ; time.Sleep(ops.WatchInterval) {
		err := lead(ctx, y, terminal, func(m *master) error { return m.switchOne(ctx, b.ID) })
		if _, taken := errors.AsType[*Taken](err); err != nil && !taken {
			return b, err
		}
		b, err = y.Store.Bead(ctx, b.ID)
		if err != nil {
			return nil, err
		}
		if b.Status != bead.Merging || b.Held {
			return b, outcome(b)
		}
		if row, err := y.Store.Yard(ctx); err != nil || row.Paused {
			return b, cmp.Or(err, fmt.Errorf("%w; `ry resume` lets %s land", mergequeue.ErrPaused, b.ID))
		}
	}
}

// outcome says why a bead that was in the queue has not landed, or nil if it has.
func outcome(b *bead.Bead) error {
	switch b.Status {
	case bead.Done:
		return nil
	case bead.Review:
		if b.AwaitsPull() {
			return fmt.Errorf("%s waits for its pull request, %s: %w", b.ID, b.PullRequest, ops.ErrWorkLeft)
		}
		return fmt.Errorf("%s waits for `ry approve %[1]s`: %s: %w", b.ID, b.Reason, ops.ErrWorkLeft)
	}
	return fmt.Errorf("%s did not land, and is %s: %s", b.ID, b.Status, b.Reason)
}

// switchOne runs trains of one bead until it has left the queue or is held.
func (m *master) switchOne(ctx context.Context, id string) error {
	defer m.forge.SettleLastIssues(ctx)
	queue := m.queue(id)
	for {
		wait, err := queue.Drain(ctx)
		if err != nil || wait == 0 {
			return err
		}
		if b, err := m.store.Bead(ctx, id); err != nil || b.Held {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(wait):
		}
	}
}
