package store

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/anishathalye/porcupine"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"railyard/internal/rules/bead"
	"railyard/internal/rules/budget"
)

// unqueued connects without the hostLock, as processes on different machines would.
func (y rig) unqueued() rig { return y.reopen(func(o *Options) { o.HostLock = "" }) }

func together(n int, fn func(i int) error) error {
	var group errgroup.Group
	for i := range n {
		group.Go(func() error { return fn(i) })
	}
	return group.Wait()
}

func (y rig) tasks(n int) []string {
	specs := make([]bead.Spec, n)
	for i := range specs {
		specs[i] = bead.Spec{Title: "Some work", Track: "api"}
	}
	return idsOf(must(y.Create(ctx, naming, specs...)))
}

func TestClaimersNeverShareABead(t *testing.T) {
	for name, connect := range map[string]func(rig) rig{"queued": func(y rig) rig { return y }, "colliding": rig.unqueued} {
		t.Run(name, func(t *testing.T) {
			y := connect(newRig(t))
			ids := y.tasks(48)
			claimed := make(chan string, 2*len(ids))
			y.ok(together(12, func(int) error {
				e := y.engine()
				for claim := e.offer(request).Claim; claim != nil; claim = e.offer(request).Claim {
					claimed <- e.deliverWork(claim.Run).ID
				}
				return nil
			}))
			var got []string
			for len(claimed) > 0 {
				got = append(got, <-claimed)
			}
			require.ElementsMatch(t, ids, got)
			require.Len(t, must(y.Runs(ctx, RunFilter{})), len(ids))
		})
	}
}

func TestRacingDependenciesNeverCloseACycle(t *testing.T) {
	y := newRig(t).unqueued()
	for range 5 {
		ring := y.tasks(4)
		var refused atomic.Int32
		_ = together(len(ring), func(i int) error {
			if y.AddDep(ctx, ring[i], ring[(i+1)%len(ring)], bead.Blocks) != nil {
				refused.Add(1)
			}
			return nil
		})
		require.EqualValues(t, 1, refused.Load())
	}
}

func TestManyEnginesNeverReserveMoreThanTheBudget(t *testing.T) {
	y := newRig(t).unqueued()
	y.tasks(30)
	limit := within(budget.Limits{DayUSD: 5.5, DayMinutes: 100})
	y.ok(together(10, func(int) error {
		e := y.engine()
		for claim := e.offer(limit).Claim; claim != nil; claim = e.offer(limit).Claim {
			if s := must(y.Spend(ctx, limit.Day)); s.USD+s.ReservedUSD > 5.5+1e-6 || claim.Run.ChargedUSD <= 0 {
				return fmt.Errorf("%+v after reserving %v", s, claim.Run.ChargedUSD)
			}
			e.settle(claim.Run, Result{Status: bead.RunInterrupted, CostUSD: new(min(claim.Run.ChargedUSD, 0.7))})
		}
		return nil
	}))
	require.InDelta(t, 5.5, must(y.Spend(ctx, limit.Day)).USD, 1e-6)
	require.Equal(t, []string{"alert: budget"}, y.subjects(Human))
}

func TestHistoryCommitsAndHeartbeatsLoseNoWrite(t *testing.T) {
	y := newOwnRig(t).unqueued()
	y.ok(together(4, func(i int) (err error) {
		for range 15 {
			if i == 0 {
				err = errors.Join(err, y.CommitHistory(ctx, "tick"))
			} else {
				y.task()
				err = errors.Join(err, y.As(fmt.Sprint(i)).Beat(ctx, 0))
			}
		}
		return err
	}))
	require.Len(t, must(y.Beads(ctx, Filter{})), 45)
	y.checkDerivedState(t)
}

// call is an operation on one bead. For a claim, run is its answer; for a completion, who asks.
type call struct{ verb, run string }

// ownership is the model of a bead: "open", "cancelled", or the run that holds it.
var ownership = porcupine.Model{
	Init: func() any { return "open" },
	Step: func(state, input, succeeded any) (bool, any) {
		c := input.(call)
		var allowed bool
		next := state
		switch c.verb {
		case "claim":
			allowed, next = state == "open", c.run
		case "complete":
			allowed = state == c.run
		case "reassign":
			allowed, next = state != "open" && state != "cancelled", "open"
		case "cancel":
			allowed, next = state != "cancelled", "cancelled"
		}
		if !allowed {
			next = state
		}
		return succeeded == allowed, next
	},
}

func TestClaimCancelCompleteAndReassignAreLinearizable(t *testing.T) {
	y := newRig(t).unqueued()
	for range 8 {
		id := y.task()
		var clock atomic.Int64
		var mu sync.Mutex
		var history []porcupine.Operation
		record := func(do func() (call, bool)) {
			began := clock.Add(1)
			c, succeeded := do()
			ended := clock.Add(1)
			mu.Lock()
			defer mu.Unlock()
			history = append(history, porcupine.Operation{Input: c, Output: succeeded, Call: began, Return: ended})
		}
		y.ok(together(4, func(client int) error {
			var run *Run
			for step := range 8 {
				switch dice := rand.N(3); {
				case client == 0 && step == 5:
					record(func() (call, bool) {
						return call{verb: "cancel"}, errOf(y.Update(ctx, naming, id, Edit{Status: bead.Cancelled})) == nil
					})
				case dice == 0:
					record(func() (call, bool) { return call{verb: "reassign"}, errOf(y.Reassign(ctx, id, "")) == nil })
				case dice == 1 && run != nil:
					record(func() (call, bool) { return call{"complete", run.ID}, errOf(y.Complete(ctx, run, "did it")) == nil })
				default:
					e := y.engine()
					record(func() (call, bool) {
						claim := e.offer(request).Claim
						if claim == nil {
							return call{verb: "claim"}, false
						}
						run = claim.Run
						return call{"claim", run.ID}, true
					})
				}
			}
			return nil
		}))
		require.True(t, porcupine.CheckOperations(ownership, history), "%+v", history)
	}
}
