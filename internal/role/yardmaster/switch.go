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
	if err := checkBlockers(ctx, y, b.ID); err != nil {
		return b, err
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
		if err := checkBlockers(ctx, y, b.ID); err != nil {
			return b, err
		}
		if row, err := y.Store.Yard(ctx); err != nil || row.Paused {
			return b, cmp.Or(err, fmt.Errorf("%w; `ry resume` lets %s land", mergequeue.ErrPaused, b.ID))
		}
	}
}

// checkBlockers refuses a queued bead that must land after another.
func checkBlockers(ctx context.Context, y *yard.Yard, id string) error {
	b, waits, err := y.Store.Waits(ctx, id)
	i := slices.IndexFunc(waits, func(w bead.Wait) bool { return w.Kind == bead.ForBlocker })
	if err != nil || i < 0 || b.Status != bead.Merging || b.Candidate != "" {
		return err
	}
	return fmt.Errorf("%s waits for a blocker, %s, which is %s: %w", id, waits[i].On.ID, waits[i].On.Status, ops.ErrWorkLeft)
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
	news := make(chan struct{}, 1)
	queue := m.queue(id, news)
	defer queue.Close()
	for {
		wait, err := queue.Advance(ctx)
		if err != nil || wait == 0 {
			return err
		}
		if b, err := m.store.Bead(ctx, id); err != nil || b.Held {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-news:
		case <-time.After(wait):
		}
	}
}
