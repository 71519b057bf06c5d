package store

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"railyard/internal/rules/alert"
	"railyard/internal/rules/bead"
	"railyard/internal/rules/budget"
	"railyard/internal/rules/claim"
)

func within(b budget.Limits) claim.RunRequest {
	limited := request
	limited.Budget = b
	return limited
}

func troubled(scope alert.Scope, kind alert.Kind) Result {
	return Result{Status: bead.RunInterrupted, Trouble: &alert.Trouble{Scope: scope, Kind: kind, Message: "trouble", ResetAt: time.Now().Add(time.Hour).Truncate(time.Second)}}
}

func TestAnAlertSendsOneMessageHoweverOftenItIsRaised(t *testing.T) {
	y := newRig(t)
	for _, message := range []string{"1 MB left", "1 MB left", "0 MB left"} {
		y.ok(y.Raise(ctx, alert.DiskScope, alert.DiskFull, message))
	}
	require.Equal(t, []string{"alert: disk_full"}, y.subjects(Human))
	require.True(t, must(y.Alerts(ctx))[0].NeedsPerson())
	require.Equal(t, &NotAdmitted{Why: "0 MB left"}, errOf(y.Begin(ctx, bead.Dispatch, "", request)))
	y.ok(y.Clear(ctx, alert.DiskScope, alert.BaseScope))
	require.Empty(t, must(y.Alerts(ctx)))

	y.ok(y.Flaked(ctx, "TestX", "api", nil))
	y.ok(y.Flaked(ctx, "TestX", "api", nil))
	require.Len(t, y.subjects(Human), 2)
	require.Len(t, must(y.Events(ctx, EventFilter{Kinds: []EventKind{TestFlaked}})), 2)
}

func TestARateLimitHoldsAllUntilOneProbeIsAnswered(t *testing.T) {
	y := newRig(t)
	y.task()
	y.task()
	a, b := y.engine(), y.engine()
	limited := troubled(alert.RuntimeScope("claude"), alert.RateLimit)
	first, second := a.start(), b.start()
	a.settle(first, limited)
	require.Zero(t, b.settle(second, limited).Attempts)
	alert := must(y.Alerts(ctx))[0]
	require.Equal(t, []any{1, false}, []any{alert.Strikes, alert.NeedsPerson()})
	require.InDelta(t, time.Hour, a.offer(request).RetryIn, float64(time.Minute))
	must(y.Begin(ctx, bead.Dispatch, "", claim.RunRequest{AgentSpec: claim.AgentSpec{Runtime: "codex"}}))

	y.skipWaits()
	probe := a.start()
	require.True(t, a.offer(request).Claim.Run.Probing, "also when the claim is handed out again")
	require.Equal(t, Offer{Pending: true}, b.offer(request))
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
	for range alert.Strikes {
		y.skipWaits()
		e.settle(e.offer(request).Claim.Run, troubled(alert.TrackScope("api"), alert.SetupFailed))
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
	limit := within(budget.Limits{BeadUSD: 2})
	e.settle(e.offer(limit).Claim.Run, Result{Status: bead.RunInterrupted, CostUSD: new(1.5)})
	r := e.offer(limit).Claim.Run
	require.Equal(t, 0.5, r.ChargedUSD)
	e.settle(r, Result{Status: bead.RunInterrupted, Unbilled: true, OutputTokens: 1e6})
	require.Equal(t, cheap, e.deliverWork(e.offer(limit).Claim.Run).ID)
	require.Equal(t, Offer{Pending: true}, e.offer(limit))
	require.ErrorContains(t, errOf(y.Begin(ctx, bead.Supervise, costly, limit)), "spent its budget")
	require.Empty(t, must(y.Outlook(ctx, nil, always(limit))).Claimable)
	require.Equal(t, []string{"alert: budget"}, y.subjects(Human))

	require.Equal(t, costly, e.offer(within(budget.Limits{BeadUSD: 3})).Claim.Bead.ID)
	require.Empty(t, must(y.Alerts(ctx)))
}

func TestASpentDayEndsAtMidnight(t *testing.T) {
	y := newRig(t)
	y.task()
	e, limit := y.engine(), within(budget.Limits{DayUSD: 2})
	e.settle(e.offer(limit).Claim.Run, Result{Status: bead.RunInterrupted, CostUSD: new(2.0)})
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
	e, limit := y.engine(), within(budget.Limits{DayMinutes: 1.5})
	r := e.offer(limit).Claim.Run
	require.Equal(t, 0.5, r.SpareMinutes)
	require.Equal(t, budget.Grant{Minutes: 0.5}, must(e.Extend(ctx, r.ID, 1, limit.Budget)))
	require.Equal(t, budget.Grant{Minutes: 0.25}, must(e.Extend(ctx, r.ID, 1, budget.Limits{DayMinutes: 1.25})), "a lower limit shortens the slice")
	require.Zero(t, must(e.Extend(ctx, r.ID, 1.5, limit.Budget)))
	require.Equal(t, Offer{Pending: true, RetryIn: time.Second}, y.engine().offer(limit))
	e.settle(r, Result{Status: bead.RunInterrupted, Minutes: 1.5})
	require.Zero(t, must(e.Extend(ctx, r.ID, 1.5, budget.Limits{DayMinutes: 9})), "the run has ended")
	spend := must(y.Spend(ctx, request.Day))
	require.Equal(t, budget.Spend{Minutes: 1.5}, spend)
	require.Contains(t, spend.Exhausted(limit.Budget), "budget.day_minutes")
}

func TestARunIsToppedUpWhileMoneyIsFree(t *testing.T) {
	y := newRig(t)
	y.task()
	y.task()
	a, b, limit := y.engine(), y.engine(), within(budget.Limits{DayUSD: 10})
	y.engine()
	first, second := a.offer(limit).Claim.Run, b.offer(limit).Claim.Run
	require.Equal(t, []float64{2.5, 2.5}, []float64{first.ChargedUSD, second.ChargedUSD})
	require.Equal(t, budget.Cap{USD: 5.5}, must(a.TopUp(ctx, first.ID, 3, limit.Budget)))
	require.Equal(t, budget.Cap{USD: 7.5}, must(a.TopUp(ctx, first.ID, 6, limit.Budget)), "the other's reservation stays")
	require.Equal(t, budget.Cap{USD: 8, Wait: true}, must(a.TopUp(ctx, first.ID, 8, limit.Budget)), "the other may leave some")
	y.ok(b.Meter(ctx, second.ID, Result{CostUSD: new(2.0)}))
	require.Equal(t, budget.Cap{USD: 8}, must(a.TopUp(ctx, first.ID, 8, limit.Budget)))
	require.Equal(t, budget.Cap{USD: 2.25}, must(b.TopUp(ctx, second.ID, 2, budget.Limits{BeadUSD: 2.25})), "a lower limit lowers the cap")
	require.Equal(t, budget.Cap{USD: 2}, must(b.TopUp(ctx, second.ID, 2, budget.Limits{BeadUSD: 1})))
	require.Equal(t, budget.Cap{USD: math.Inf(1)}, must(b.TopUp(ctx, second.ID, 2, budget.Limits{})))
}

func TestBusyEnginesLeaveMoneyForLaterOnesAndThePlanner(t *testing.T) {
	y := newRig(t)
	y.task()
	y.task()
	require.Equal(t, 4.0, y.engine().offer(within(budget.Limits{DayUSD: 8})).Claim.Run.ChargedUSD)
	require.Equal(t, 2.0, must(y.Begin(ctx, bead.Dispatch, "", within(budget.Limits{DayUSD: 6}))).ChargedUSD)
	require.Equal(t, 5.0, y.engine().offer(within(budget.Limits{DayUSD: 200})).Claim.Run.ChargedUSD)
}

func TestAKilledRunCountsByItsTokens(t *testing.T) {
	y := newRig(t)
	y.task()
	e := y.engine()
	r := e.offer(within(budget.Limits{BeadUSD: 9})).Claim.Run
	y.ok(e.Meter(ctx, r.ID, Result{CostUSD: new(0.0)})) // before the model's first answer
	y.ok(e.Meter(ctx, r.ID, Result{InputTokens: 100_000}))
	y.ok(y.Retire(ctx, e.actor, "died"))
	r = must(y.Run(ctx, r.ID))
	require.Equal(t, []any{(*float64)(nil), 2.0, "opus"}, []any{r.CostUSD, r.ChargedUSD, r.Model})
}

func TestRunsThatCannotBeCappedReserveWhatTheDearestCost(t *testing.T) {
	y := newRig(t)
	limit := within(budget.Limits{DayUSD: 11})
	limit.Uncapped = true
	var engines []rig
	for range 6 {
		y.task()
		engines = append(engines, y.engine())
	}
	scout := engines[0].offer(limit).Claim.Run
	require.Nil(t, engines[1].offer(limit).Claim, "nobody knows yet what a run costs")
	engines[0].settle(scout, Result{Status: bead.RunUnfinished, CostUSD: new(3.0)})
	var caps []float64
	for _, e := range engines {
		if claim := e.offer(limit).Claim; claim != nil {
			caps = append(caps, claim.Run.ChargedUSD)
		}
	}
	require.Equal(t, []float64{3, 3}, caps)
}

func TestBeadsThatMetAHoldProbeItLast(t *testing.T) {
	y := newRig(t)
	ids, e := []string{y.task(), y.task(), y.task()}, y.engine()
	for _, id := range ids {
		r := e.start()
		require.Equal(t, id, r.Bead)
		e.settle(r, Result{Status: bead.RunInterrupted, Trouble: &alert.Trouble{Scope: alert.RuntimeScope("claude"), Kind: alert.ProviderDown, ResetAt: time.Now().Add(time.Hour)}})
		y.exec("UPDATE alerts SET retry_at = '2000-01-01'")
	}
	require.Nil(t, e.offer(request).Claim)
	y.ok(y.Start(ctx, Start{}))
	require.Nil(t, e.offer(request).Claim, "a provider's pause outlasts a restart")
	y.ok(y.Pause(ctx, false))
	require.Equal(t, ids[0], e.start().Bead, "`ry resume` tries at once")
}

func TestNothingIsClaimedAfterTheTimeToDrain(t *testing.T) {
	y := newRig(t)
	y.task()
	y.ok(y.Start(ctx, Start{DrainAt: new(time.Now().Add(-time.Hour))}))
	managed := rig{must(y.Register(ctx, Engine{ID: NewID("eng"), Track: "api", Managed: true})), t}
	require.Nil(t, managed.offer(request).Claim)
	require.NotNil(t, y.engine().offer(request).Claim, "an engine started by hand is its starter's to stop")
}
