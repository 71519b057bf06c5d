package store

import (
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/internal/rules/bead"
)

func TestReopeningUndoesOneCancel(t *testing.T) {
	y := newRig(t)
	epic := y.epic()
	earlier, open, draft := y.child(epic), y.child(epic), y.add(bead.Spec{Parent: epic, Status: bead.Draft})
	dependent := y.task(open)
	require.ErrorContains(t, errOf(y.Reopen(ctx, open)), "only a cancelled bead")
	y.set(earlier, bead.Cancelled)
	must(y.Update(ctx, naming, epic, Edit{Status: bead.Cancelled, Cascade: true}))

	require.ElementsMatch(t, []string{epic, open, draft, dependent}, idsOf(must(y.Reopen(ctx, epic))))
	y.is(bead.Cancelled, earlier)
	y.is(bead.Ready, open)
	y.is(bead.Draft, draft)
	y.is(bead.Open, epic, dependent)

	y.set(epic, bead.Cancelled)
	y.is(bead.Ready, dependent)
	require.Equal(t, []string{open}, idsOf(must(y.Reopen(ctx, open))))
	y.is(bead.Open, epic, dependent)
	y.is(bead.Cancelled, draft)
}

func TestReopeningIsRefusedWhereTheBeadCouldNotFinish(t *testing.T) {
	y := newRig(t)
	split := y.task()
	e := y.engine()
	r := e.start()
	part := y.child(split)
	y.set(part, bead.Cancelled)
	e.settle(r, Result{Status: bead.RunInterrupted})
	y.finish(split, "work")
	require.ErrorContains(t, errOf(y.Reopen(ctx, part)), "no longer waits for it")

	first := y.task()
	second := y.task(first)
	y.set(first, bead.Cancelled)
	y.ok(y.AddDep(ctx, first, second, bead.Blocks))
	require.ErrorContains(t, errOf(y.Reopen(ctx, first)), "makes a cycle")
}
