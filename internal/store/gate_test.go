package store

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"railyard/internal/bead"
)

func within(b Budget) Terms {
	limited := terms
	limited.Budget = b
	return limited
}

func troubled(scope Scope, kind AlertKind) Result {
	return Result{Status: Interrupted, Trouble: &Trouble{Scope: scope, Kind: kind, Message: "trouble", ResetAt: time.Now().Add(time.Hour).Truncate(time.Second)}}
}

func TestAnAlertSendsOneMessageHoweverOftenItIsRaised(t *testing.T) {
	y := newRig(t)
	for _, message := range []string{"1 MB left", "1 MB left", "0 MB left"} {
		y.ok(y.Raise(ctx, DiskScope, DiskFull, message))
	}
	require.Equal(t, []string{"alert: disk_full"}, y.subjects(Human))
	require.True(t, must(y.Alerts(ctx))[0].NeedsPerson())
	require.Equal(t, &Closed{Why: "0 MB left"}, errOf(y.Begin(ctx, bead.Dispatch, "", terms)))
	y.ok(y.Clear(ctx, DiskScope, BaseScope))
	require.Empty(t, must(y.Alerts(ctx)))

	y.ok(y.Flaked(ctx, "TestX"))
	y.ok(y.Flaked(ctx, "TestX"))
	require.Len(t, y.subjects(Human), 2)
	require.Len(t, must(y.Events(ctx, EventFilter{Kinds: []EventKind{TestFlaked}})), 2)
}

func TestARateLimitHoldsAllUntilOneProbeIsAnswered(t *testing.T) {
	y := newRig(t)
	y.task()
	y.task()
	a, b := y.engine(), y.engine()
	limited := troubled(RuntimeScope("claude"), RateLimit)
	first, second := a.start(), b.start()
	a.settle(first, limited)
	require.Zero(t, b.settle(second, limited).Attempts)
	alert := must(y.Alerts(ctx))[0]
	require.Equal(t, []any{1, false}, []any{alert.Strikes, alert.NeedsPerson()})
	require.InDelta(t, time.Hour, a.offer(terms).RetryIn, float64(time.Minute))
	must(y.Begin(ctx, bead.Dispatch, "", Terms{Runtime: "codex"}))

	y.skipWaits()
	probe := a.start()
	require.True(t, a.offer(terms).Claim.Run.Probing, "also when the claim is handed out again")
	require.Equal(t, Offer{Pending: true}, b.offer(terms))
	a.settle(probe, limited)
	require.Equal(t, 2, must(y.Alerts(ctx))[0].Strikes)

	y.skipWaits()
	a.start()
	y.ok(y.Retire(ctx, a.actor, "died while probing"))
	y.ok(b.Answered(ctx, b.start().ID))
	require.Empty(t, must(y.Alerts(ctx)))
	require.Equal(t, []string{"alert: rate_limit", "reassigned"}, y.subjects(Human))
}

func TestFailingSetupHoldsItsTrackAndChargesNobody(t *testing.T) {
	y := newRig(t)
	id, e := y.task(), y.engine()
	for range Strikes {
		y.skipWaits()
		e.settle(e.offer(terms).Claim.Run, troubled(TrackScope("api"), SetupFailed))
	}
	require.True(t, must(y.Alerts(ctx))[0].NeedsPerson())
	require.Zero(t, y.get(id).Attempts)
	y.ok(y.Start(ctx, Start{}))
	require.False(t, must(y.Alerts(ctx))[0].NeedsPerson())
	require.Equal(t, id, e.start().Bead, "a new start tries at once")
	require.Empty(t, must(y.Alerts(ctx)))
}

func TestABeadOutOfBudgetIsPassedOverUntilTheLimitRises(t *testing.T) {
	y := newRig(t)
	costly, cheap, e := y.task(), y.task(), y.engine()
	limit := within(Budget{BeadUSD: 2})
	e.settle(e.offer(limit).Claim.Run, Result{Status: Interrupted, CostUSD: new(1.5)})
	r := e.offer(limit).Claim.Run
	require.Equal(t, 0.5, r.ChargedUSD)
	e.settle(r, Result{Status: Interrupted, Unbilled: true, OutputTokens: 1e6})
	require.Equal(t, cheap, e.deliverWork(e.offer(limit).Claim.Run).ID)
	require.Equal(t, Offer{Pending: true}, e.offer(limit))
	require.ErrorContains(t, errOf(y.Begin(ctx, bead.Supervise, costly, limit)), "spent its budget")
	require.Empty(t, must(y.Outlook(ctx, nil, 2)).Claimable)
	require.Equal(t, []string{"alert: budget"}, y.subjects(Human))

	require.Equal(t, costly, e.offer(within(Budget{BeadUSD: 3})).Claim.Bead.ID)
	require.Empty(t, must(y.Alerts(ctx)))
}

func TestASpentDayEndsAtMidnight(t *testing.T) {
	y := newRig(t)
	y.task()
	e, limit := y.engine(), within(Budget{DayUSD: 2})
	e.settle(e.offer(limit).Claim.Run, Result{Status: Interrupted, CostUSD: new(2.0)})
	require.Nil(t, e.offer(limit).Claim)
	require.Contains(t, must(y.Alerts(ctx))[0].Message, "budget.day_usd")
	limit.Day = "2026-01-03"
	require.NotNil(t, e.offer(limit).Claim)
	require.Empty(t, must(y.Alerts(ctx)))
}

func TestMinutesAreReservedASliceAtATime(t *testing.T) {
	y := newRig(t)
	y.task()
	y.task()
	e, limit := y.engine(), within(Budget{DayMinutes: 1.5})
	r := e.offer(limit).Claim.Run
	require.Equal(t, 30*time.Second, must(e.Extend(ctx, r.ID, limit.Budget)))
	require.Zero(t, must(e.Extend(ctx, r.ID, limit.Budget)))
	require.Equal(t, Offer{Pending: true, RetryIn: time.Second}, y.engine().offer(limit))
	e.settle(r, Result{Status: Interrupted, Minutes: 1.5})
	require.Zero(t, must(e.Extend(ctx, r.ID, Budget{})), "the run has ended")
	spend := must(y.Spend(ctx, terms.Day))
	require.Equal(t, Spend{Minutes: 1.5}, spend)
	require.Contains(t, spend.Exhausted(limit.Budget), "budget.day_minutes")
}
