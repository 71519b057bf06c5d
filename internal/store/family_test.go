package store

import (
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/internal/rules/bead"
)

func TestAContainerHoldsBackItsDescendantsAndClosesAfterThem(t *testing.T) {
	y := newRig(t)
	blocker := y.task()
	epic := y.epic(blocker)
	middle := y.child(epic)
	a, b, after := y.child(middle), y.child(middle), y.task(epic)
	y.is(bead.Open, epic, middle, a, b)
	y.finish(blocker, "")
	y.is(bead.Ready, a, b)
	y.set(epic, bead.Blocked)
	y.is(bead.Open, a, b)
	y.set(epic, bead.Open)
	require.ErrorContains(t, errOf(y.Finish(ctx, y.get(epic), "", bead.Work{})), "unfinished children")

	y.finish(a, "")
	require.Equal(t, []string{after}, y.set(b, bead.Cancelled).Freed)
	y.is(bead.Done, middle, epic)

	y.child(middle)
	y.is(bead.Open, middle, epic, after)
}

func TestAContainerOfCancelledChildrenIsCancelled(t *testing.T) {
	y := newRig(t)
	epic := y.epic()
	y.is(bead.Open, epic)
	y.set(y.child(epic), bead.Cancelled)
	y.is(bead.Cancelled, epic)
}

func TestImportedStatusesAreCountedOnceInAnyOrder(t *testing.T) {
	y := newRig(t)
	beads := must(y.Create(ctx, naming,
		bead.Spec{Title: "leaf", Parent: "middle", Status: bead.InProgress},
		bead.Spec{Key: "middle", Title: "middle", Parent: "top", Status: bead.Done},
		bead.Spec{Key: "top", Title: "top", Track: "web", Status: bead.Done},
		bead.Spec{Title: "stuck", Track: "web", Status: bead.Blocked}))
	y.is(bead.Open, beads[1].ID, beads[2].ID)
	y.finish(beads[0].ID, "")
	y.is(bead.Done, beads[2].ID)
}

func TestASplitBeadWaitsForItsChildrenAndRunsAgain(t *testing.T) {
	y := newRig(t)
	id, e := y.task(), y.engine()
	r := e.start()
	child := must(y.During(r, r.ID).Create(ctx, naming, bead.Spec{Title: "part", Parent: id}))[0].ID
	e.deliverWork(r)
	y.is(bead.Open, id)
	require.Equal(t, child, e.deliverWork(e.start()).ID)
	y.land(child)
	b := e.deliverWork(e.start())
	require.Equal(t, []any{id, bead.Merging, 0}, []any{b.ID, b.Status, b.Attempts})
	require.ErrorContains(t, errOf(y.Create(ctx, naming, bead.Spec{Title: "late", Parent: id})), "takes no more children")
}

func TestASplitBeadRunsAgainEvenIfItsEngineDiedAfterComplete(t *testing.T) {
	y := newRig(t)
	id, e := y.task(), y.engine()
	r := e.start()
	child := y.child(id)
	must(e.Complete(ctx, r, "split"))
	y.ok(y.Retire(ctx, e.actor, "died"))
	y.finish(child, "")
	require.False(t, y.engine().offer(request).Claim.Bead.Completed)
}

func TestABeadBlockedBehindBlockersReopensAfterTheLast(t *testing.T) {
	y := newRig(t)
	a, b := y.task(), y.task()
	snoozed, stopped := y.task(a, b), y.task()
	y.set(snoozed, bead.Blocked)
	y.set(stopped, bead.Blocked)
	y.ok(y.AddDep(ctx, stopped, a, bead.Blocks))
	y.finish(a, "")
	y.is(bead.Blocked, snoozed)
	y.finish(b, "")
	y.is(bead.Ready, snoozed)
	y.is(bead.Blocked, stopped)
}

func TestCascadeCancelsOnlyWhatWaitedForCancelledWork(t *testing.T) {
	y := newRig(t)
	epic, other := y.epic(), y.epic()
	landed, open := y.child(epic), y.child(epic)
	y.finish(landed, "")
	innocent, onlyChild := y.task(landed), y.child(other, open)
	afterOther := y.task(other)

	edited := must(y.Update(ctx, naming, epic, Edit{Status: bead.Cancelled, Cascade: true}))
	require.ElementsMatch(t, []string{open, onlyChild, other, afterOther}, edited.Cancelled)
	require.Empty(t, edited.Freed)
	y.is(bead.Ready, innocent)
	y.is(bead.Done, landed)
}

func TestPublishingTakesDescendantsAlong(t *testing.T) {
	y := newRig(t)
	epic := y.add(bead.Spec{Type: bead.Epic, Status: bead.Draft})
	draft, open := y.add(bead.Spec{Parent: epic, Status: bead.Draft}), y.child(epic)
	other := y.add(bead.Spec{Status: bead.Draft})
	y.is(bead.Open, open)
	require.Equal(t, []string{epic, draft}, idsOf(must(y.Publish(ctx, epic, draft))))
	y.is(bead.Ready, draft, open)
	require.ErrorContains(t, errOf(y.Publish(ctx, epic)), "not a draft")
	require.ErrorIs(t, errOf(y.Publish(ctx, "be-zz")), ErrNotFound)
	require.Equal(t, []string{other}, idsOf(must(y.Publish(ctx))))
}

func TestCyclesAreRefusedWithTheirPath(t *testing.T) {
	y := newRig(t)
	a := y.task()
	b := y.task(a)
	c := y.task(b)
	require.ErrorContains(t, y.AddDep(ctx, a, c, bead.Blocks), "("+a+" → "+c+" → "+b+" → "+a+")")
	require.ErrorContains(t, y.AddDep(ctx, a, a, bead.Blocks), "cycle")
	y.ok(y.AddDep(ctx, a, c, bead.RelatesTo))

	epic := y.epic()
	child, after := y.child(epic), y.task(epic)
	for _, pair := range [][2]string{{child, epic}, {epic, child}, {child, after}} {
		require.ErrorContains(t, y.AddDep(ctx, pair[0], pair[1], bead.Blocks), "cycle")
	}
	closing := bead.Spec{Title: "new", Parent: epic, BlockedBy: []string{after}}
	require.ErrorContains(t, errOf(y.Create(ctx, naming, closing)), `("new" → `+after+" → "+epic+` → "new")`)
	y.finish(child, "")
	require.ErrorContains(t, errOf(y.Create(ctx, naming, closing)), "cycle", "the child would reopen the epic")
}

func TestALongCycleIsRefused(t *testing.T) {
	y := newRig(t)
	chain := []bead.Spec{{Key: "k", Title: "t", Track: "api"}}
	for range 60 {
		last := chain[len(chain)-1].Key
		chain = append(chain, bead.Spec{Key: last + "k", Title: "t", Track: "api", BlockedBy: []string{last}})
	}
	beads := must(y.Create(ctx, naming, chain...))
	require.ErrorContains(t, y.AddDep(ctx, beads[0].ID, beads[60].ID, bead.Blocks), "cycle")
	y.ok(y.AddDep(ctx, beads[60].ID, beads[0].ID, bead.Blocks))
}

func TestOutlookTellsWhetherWorkCanMove(t *testing.T) {
	y := newRig(t)
	look := func(ids ...string) []any {
		o := must(y.Outlook(ctx, ids, always(request)))
		return []any{o.Unfinished, o.Busy, len(o.Claimable)}
	}
	epic := y.epic()
	y.add(bead.Spec{Status: bead.Draft})
	require.Equal(t, []any{false, false, 0}, look())
	blocker := y.task()
	y.child(epic, blocker)
	stuck := y.add(bead.Spec{Status: bead.Blocked})
	require.Equal(t, []any{true, false, 1}, look())
	require.Equal(t, []any{true, false, 1}, look(epic))
	y.engine().start()
	require.Equal(t, []any{true, true, 0}, look())
	require.Equal(t, []any{true, true, 0}, look(epic))
	require.Equal(t, []any{true, false, 0}, look(stuck))
}
