package store

import (
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/internal/rules/bead"
)

func TestAStatusCannotBeWrittenPastTheLifecycle(t *testing.T) {
	y := newRig(t)
	id := y.task()
	err := y.do(ctx, func(t *tx) error {
		b, err := t.bead(id)
		b.Status = bead.Done
		return err
	})
	require.ErrorContains(t, err, "without a move of the lifecycle")
	y.is(bead.Ready, id)
}

func TestAWriteThatLogsNoEventIsKept(t *testing.T) {
	y := newRig(t)
	id := y.task()
	y.ok(y.do(ctx, func(t *tx) error {
		b, err := t.bead(id)
		b.Summary = "kept"
		return err
	}))
	require.Equal(t, "kept", y.get(id).Summary)
}

func TestAnEngineThatAsksAgainDoesNotGetABeadThatWasTakenFromIt(t *testing.T) {
	y := newRig(t)
	id, e := y.task(), y.engine()
	first := e.offer(request).Claim.Run
	require.Equal(t, first.ID, e.offer(request).Claim.Run.ID, "the first reply may have been lost")
	y.set(id, bead.Blocked)
	require.Nil(t, e.offer(request).Claim)
	y.is(bead.Blocked, id)
}
