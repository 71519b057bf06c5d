package store

import (
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/internal/rules/bead"
)

func TestABeadThatKeepsLosingItsEngineWaitsForAPerson(t *testing.T) {
	y := newRig(t)
	id := y.task()
	lose := func() {
		y.is(bead.Ready, id)
		e := y.engine()
		e.start()
		y.ok(y.Retire(ctx, e.actor, "ended without warning"))
	}
	for range 20 {
		lose()
	}
	b := y.get(id)
	require.Equal(t, []any{bead.Blocked, 0, b.Iterations}, []any{b.Status, b.Attempts, b.Flow.Forgiven})
	require.Contains(t, y.subjects(Human), "blocked: "+id)

	must(y.Retry(ctx, "", id))
	lose()
	y.is(bead.Ready, id)
}
