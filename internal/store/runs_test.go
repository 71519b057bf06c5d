package store

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"railyard/internal/rules/bead"
)

func TestABeadGoesFromClaimToDone(t *testing.T) {
	y := newRig(t)
	var change Change
	y = y.reopen(func(o *Options) { o.OnChange = func(c Change) { change = c } })
	y.task()
	id := y.add(bead.Spec{Priority: new(1)})
	dependent, e := y.add(bead.Spec{Track: "web", BlockedBy: []string{id}}), y.engine()
	r := e.start()
	require.Equal(t, r.ID, e.offer(request).Claim.Run.ID, "an engine that asks again gets the same claim")
	y.is(bead.InProgress, id)
	require.True(t, IsRun(r.ID) && IsEngine(r.Engine) && !IsRun(r.Engine))
	require.Equal(t, r.ID, must(e.Duty(ctx)).Token)
	must(y.During(r, r.ID).Note(ctx, id, "half way"))
	require.Equal(t, e.actor, must(y.Progress(ctx, id, 0))[0].Engine)

	must(e.Complete(ctx, r, "did it"))
	result := Result{Status: bead.RunCompleted, ExitCode: new(0), SessionID: "s", Model: "m", InputTokens: 1, OutputTokens: 2, CachedTokens: 3, CostUSD: new(0.25), Minutes: 4}
	for range 2 {
		must(e.Settle(ctx, r, Settlement{Result: result, Work: bead.Work{Commit: "abc"}, Policy: policy}))
	}
	require.Equal(t, result, must(y.Run(ctx, r.ID[:8])).Result)
	require.Len(t, must(y.Runs(ctx, RunFilter{Bead: id, Since: r.StartedAt})), 1)

	queue := must(y.Queue(ctx))
	y.ok(y.RecordCandidates(ctx, queue, []string{"def"}))
	y.ok(y.Landed(ctx, queue, []string{"def"}))
	require.Equal(t, map[string]int{"web": 1}, change.Ready)
	b := y.get(id)
	require.Equal(t, []any{bead.Done, "abc", "def", "did it", 0.25}, []any{b.Status, b.Commit, b.MergeCommit, b.Summary, *b.CostUSD})
	y.is(bead.Ready, dependent)
	require.Equal(t, 1, y.number("SELECT COUNT(*) FROM reindex_jobs WHERE status = 'pending' AND `commit` = 'def'"))
}

func TestReplacedRunCannotCompleteOrNote(t *testing.T) {
	y := newRig(t)
	id, old := y.task(), y.engine()
	seen, stale := y.get(id), old.start()
	require.ErrorContains(t, errOf(y.Note(ctx, id, "mine")), "is held by")
	require.ErrorContains(t, errOf(y.Finish(ctx, y.get(id), "", bead.Work{})), "is held by")
	require.ErrorContains(t, errOf(y.Update(ctx, naming, id, Edit{Assignee: new("bob")})), "is held by")
	must(old.Complete(ctx, stale, "too early"))
	must(y.Reassign(ctx, id, "too slow"))
	require.ErrorContains(t, errOf(y.Finish(ctx, seen, "", bead.Work{})), "worked on")
	fresh := y.engine().start()

	require.ErrorIs(t, errOf(old.Complete(ctx, stale, "done")), ErrClaimLost)
	require.ErrorIs(t, errOf(y.During(stale, stale.ID).Note(ctx, id, "note")), ErrClaimLost)
	require.ErrorIs(t, old.Launch(ctx, stale, nil, ""), ErrClaimLost)
	b := must(old.Settle(ctx, stale, Settlement{Result: Result{Status: bead.RunCompleted, CostUSD: new(1.0)}, Work: bead.Work{Commit: "stale"}}))
	require.Equal(t, []any{fresh.ID, "", 1.0}, []any{b.Token, b.Commit, *y.get(id).CostUSD})
	require.Equal(t, []string{"reassigned"}, y.subjects(Human))
}

func TestFailuresBackOffAndThenBlockWithOneMessage(t *testing.T) {
	y := newRig(t)
	id, e := y.task(), y.engine()
	b := must(e.Settle(ctx, e.start(), Settlement{Result: Result{Status: bead.RunFailed, Cause: "exit 1"}, Evidence: "boom \xff", Policy: policy}))
	require.Equal(t, "The run failed: exit 1\n\nboom ", b.Evidence)
	require.NotNil(t, b.NotBefore)
	y.exec("UPDATE beads SET not_before = ?", time.Now().Add(time.Hour))
	offer := e.offer(request)
	require.True(t, offer.Pending)
	require.InDelta(t, time.Hour, offer.RetryIn, float64(time.Minute))

	y.skipWaits()
	require.Contains(t, e.settle(e.start(), Result{Status: bead.RunFailed}).Reason, "out of attempts (2)")
	require.Equal(t, []string{"blocked: " + id}, y.subjects(Human))
	require.Equal(t, Offer{}, e.offer(request))
	require.Zero(t, must(y.Retry(ctx, "try harder", id, id))[0].Attempts)
	require.Equal(t, "try harder", must(y.Progress(ctx, id, 1))[0].Note)
}

func TestRunsWithoutCompleteCycleAndThenStall(t *testing.T) {
	y := newRig(t)
	y.task()
	e := y.engine()
	b := e.settle(e.start(), Result{Status: bead.RunCompleted})
	require.Equal(t, [2]int{1, 0}, [2]int{b.Cycles, b.Attempts}, "only `ry complete` completes")
	r := e.start()
	b = e.settle(r, Result{Status: bead.RunUnfinished})
	require.Equal(t, [2]int{0, 1}, [2]int{b.Cycles, b.Attempts})
	require.Equal(t, bead.RunStalled, must(y.Run(ctx, r.ID)).Status)
	require.Equal(t, []string{"stall"}, y.subjects(Yardmaster))
}

func TestInterruptedAndLostRunsSpendNothing(t *testing.T) {
	y := newRig(t)
	id, e := y.task(), y.engine()
	require.Equal(t, "resume-me", e.settle(e.start(), Result{Status: bead.RunInterrupted, SessionID: "resume-me"}).Session)
	r := e.start()
	y.ok(e.Meter(ctx, r.ID, Result{SessionID: "under-way"}))
	for range 2 {
		y.ok(y.Retire(ctx, e.actor, "went silent"))
	}
	y.is(bead.Ready, id)
	require.Equal(t, "under-way", y.get(id).Session)
	e.settle(r, Result{Status: bead.RunFailed}) // it has thawed
	require.Zero(t, y.get(id).Attempts)
	require.Equal(t, bead.RunLost, must(y.Run(ctx, r.ID)).Status)
	require.Equal(t, "Reassigned: engine "+e.actor+" went silent.", must(y.Progress(ctx, id, 0))[0].Note)
	require.ErrorIs(t, errOf(e.Claim(ctx, "api", request)), ErrDead)
	require.ErrorIs(t, errOf(e.Duty(ctx)), ErrDead)
}

func TestUnfitWorkIsChargedAndNeverQueued(t *testing.T) {
	y := newRig(t)
	y.task()
	e := y.engine()
	r := e.start()
	must(e.Complete(ctx, r, "did it"))
	b := must(e.Settle(ctx, r, Settlement{Work: bead.Work{Commit: "abc"}, Unfit: "conflict markers remain", Policy: policy}))
	require.Equal(t, []any{bead.Open, 1, "conflict markers remain"}, []any{b.Status, b.Attempts, b.Evidence})
}

func TestTheSupervisorLooksOnce(t *testing.T) {
	y := newRig(t)
	e, master := y.engine(), y.As(Yardmaster)
	exhaust := func() string {
		return must(e.Settle(ctx, e.start(), Settlement{Result: Result{Status: bead.RunFailed}, Policy: bead.Policy{Attempts: 1, Supervised: true}})).ID
	}
	y.task()
	retried := exhaust()
	require.Equal(t, retried, must(y.NextTriage(ctx)).ID)
	r := must(master.Begin(ctx, bead.Supervise, retried, request))
	must(y.During(r, r.ID).Retry(ctx, "try this", retried))
	y.ok(master.End(ctx, r.ID, Result{Status: bead.RunCompleted}))
	require.ErrorIs(t, errOf(y.During(r, r.ID).Note(ctx, retried, "late")), ErrClaimLost)
	y.ok(master.EndTriage(ctx, retried, "", false))
	require.Empty(t, y.subjects(Human))
	exhaust()
	require.Nil(t, must(y.NextTriage(ctx)))
	require.Len(t, y.subjects(Human), 1)

	for told, messages := range map[bool]int{true: 0, false: 1} {
		before := len(y.subjects(Human))
		y.task()
		y.ok(master.EndTriage(ctx, exhaust(), "hopeless", told))
		require.Len(t, y.subjects(Human), before+messages)
	}
	y.task()
	split := exhaust()
	y.child(split)
	y.ok(master.EndTriage(ctx, split, "", false))
	y.is(bead.Open, split)
}

func TestRunsOfSilentPlannersAndOldYardmastersAreLost(t *testing.T) {
	y := newRig(t)
	silent := must(y.As("dis-1").Begin(ctx, bead.Dispatch, "", request))
	alive := must(y.As("dis-2").Begin(ctx, bead.Dispatch, "", request))
	supervisor := must(y.Begin(ctx, bead.Supervise, "", request))
	y.exec("UPDATE runs SET started_at = '2000-01-01'")
	y.ok(y.As("dis-2").Beat(ctx, 0))
	y.ok(y.LosePlanners(ctx, time.Hour))
	must(y.Lead(ctx, "", Process{}))
	for r, want := range map[*Run]bead.RunStatus{silent: bead.RunLost, alive: bead.RunRunning, supervisor: bead.RunLost} {
		require.Equal(t, want, must(y.Run(ctx, r.ID)).Status)
	}
}

func TestCompletedWorkWaitsUntilAnEngineHasSavedIt(t *testing.T) {
	y := newRig(t)
	id, lost, e := y.task(), y.engine(), y.engine()
	must(lost.Complete(ctx, lost.start(), "did it"))
	y.ok(y.Retire(ctx, lost.actor, "went silent"))
	stopped := Settlement{Result: Result{Status: bead.RunInterrupted}, Unsaved: true, Policy: policy}
	must(e.Settle(ctx, e.offer(request).Claim.Run, stopped))
	y.is(bead.Ready, id)

	b := must(e.Settle(ctx, e.offer(request).Claim.Run, Settlement{Result: stopped.Result, Work: bead.Work{Commit: "abc"}, Policy: policy}))
	require.Equal(t, []any{bead.Merging, "abc"}, []any{b.Status, b.Commit})
}
