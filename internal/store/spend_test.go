package store

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/internal/rules/alert"
	"railyard/internal/rules/bead"
)

// Whatever its runs' endings, a bead that nobody touches stops being claimed after a number of paid runs that the limits fix.
func TestNoSequenceOfEndingsSpendsWithoutEnd(t *testing.T) {
	y := newRig(t)
	e, random := y.engine(), rand.New(rand.NewPCG(1, 0))
	limits := bead.Policy{Attempts: 2, Cycles: 2, Iterations: 1000}
	outage := &alert.Trouble{Scope: alert.RuntimeScope(request.Runtime), Kind: alert.ProviderDown, Message: "down"}
	endings := []Settlement{
		{Result: Result{Status: bead.RunUnfinished}},
		{Result: Result{Status: bead.RunFailed}},
		{Result: Result{Status: bead.RunStalled}},
		{Result: Result{Status: bead.RunInterrupted}},
		{Result: Result{Status: bead.RunInterrupted, Trouble: outage}},
		{Result: Result{Status: bead.RunInterrupted, Trouble: &alert.Trouble{Scope: alert.RepoScope, Kind: alert.GitFailed}}, Unsaved: true},
		{Result: Result{Status: bead.RunInterrupted}, Unsaved: true, Unusable: "there"},
	}
	for round := range 3 * len(endings) {
		id := y.add(bead.Spec{})
		for paid := 0; y.get(id).Status != bead.Blocked; paid++ {
			require.Less(t, paid, 2*limits.Attempts*limits.Cycles, "round %d", round)
			end := endings[random.IntN(len(endings))]
			if round < len(endings) {
				end = endings[round]
			}
			end.Worked, end.CostUSD, end.Policy = true, new(1.0), limits
			y.skipWaits()
			must(e.Settle(ctx, e.start(), end))
		}
	}
}

func TestAnOutageBeforeAnyWorkCountsTowardNoLimit(t *testing.T) {
	y := newRig(t)
	e, id := y.engine(), y.add(bead.Spec{})
	for range 4 {
		must(e.Settle(ctx, e.start(), Settlement{Result: Result{Status: bead.RunInterrupted}, Policy: bead.Policy{Attempts: 1, Cycles: 1, Iterations: 1}}))
		y.is(bead.Ready, id)
	}
}

func TestACascadeReachesTheEndOfALongChain(t *testing.T) {
	y := newRig(t)
	specs := []bead.Spec{{Key: "0", Title: "first", Track: "api"}}
	for i := range 3 * nearLevels {
		specs = append(specs, bead.Spec{Key: fmt.Sprint(i + 1), Title: "next", Track: "api", BlockedBy: []string{fmt.Sprint(i)}})
	}
	chain, apart := must(y.Create(ctx, naming, specs...)), y.add(bead.Spec{})
	require.ElementsMatch(t, idsOf(chain[1:]), must(y.Update(ctx, naming, chain[0].ID, Edit{Status: bead.Cancelled, Cascade: true})).Cancelled)
	y.is(bead.Ready, apart)
}
