package store

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"railyard/internal/rules/bead"
)

func (y rig) seed() {
	y.ok(y.Seed(ctx, RailyardConfig{Owner: "alice"}, []Track{{Name: "api", FilePatterns: []string{"**"}, EngineSlots: 3}, {Name: "web"}}))
}

func (y rig) status() EngineStatus {
	for _, e := range must(y.Engines(ctx, true, time.Hour)) {
		if e.ID == y.actor {
			return e.Status
		}
	}
	return ""
}

func TestAnEnginesStatusFollowsItsOrdersAndHeartbeat(t *testing.T) {
	y := newRig(t)
	e := y.engine()
	require.Equal(t, Idle, e.status())
	y.ok(e.Beat(ctx, 10*time.Minute))
	listed := must(y.Engines(ctx, false, time.Hour))[0]
	require.Equal(t, Process{7, 8, "h", "m"}, listed.Process)
	require.WithinDuration(t, must(y.LastBeat(ctx, e.actor)).Add(-10*time.Minute), listed.LastActivity, time.Second)
	require.Zero(t, must(y.LastBeat(ctx, "nobody")))

	y.task()
	y.ok(y.Pause(ctx, true))
	require.Equal(t, Paused, e.status())
	require.Equal(t, Offer{Pending: true}, e.offer(request))
	require.Equal(t, []string{e.actor}, must(y.Tell(ctx, WantPause, e.actor[4:9])))
	require.Equal(t, Offer{}, e.offer(request))
	y.ok(y.Pause(ctx, false))
	e.start()
	require.Equal(t, Working, e.status())
	y.ok(y.Stop(ctx, WantDrain))
	require.Equal(t, Draining, e.status())
	y.exec("UPDATE heartbeats SET beat_at = '2000-01-01'")
	require.Equal(t, Stalled, e.status())
	y.ok(y.Retire(ctx, e.actor, "left"))
	require.Equal(t, Dead, e.status())
	require.Empty(t, must(y.Engines(ctx, false, time.Hour)))
	require.ErrorContains(t, errOf(y.Tell(ctx, WantStop, e.actor)), "is dead")
}

func TestAStopHoldsForEnginesAliveThenAndNotForALaterStart(t *testing.T) {
	y := newRig(t)
	y.seed()
	managed := func() *Store { return must(y.Register(ctx, Engine{ID: NewID("eng"), Track: "api", Managed: true})) }
	until := time.Now().Add(time.Hour).Truncate(time.Second)
	y.ok(y.Start(ctx, Start{Engines: map[string]int{"api": 2}, Roaming: true, Base: "next", DrainAt: &until}))
	yard := must(y.Yard(ctx))
	require.True(t, yard.Started && yard.Roaming && yard.DrainAt.Equal(until) && yard.BaseOverride == "next")
	early := managed()
	y.ok(y.Stop(ctx, WantStop))
	late := managed()
	must(y.Tell(ctx, WantDrain, early.actor))
	y.ok(y.Start(ctx, Start{Engines: map[string]int{"web": 1}}))
	for e, want := range map[*Store]Wanted{early: WantStop, late: WantStop, managed(): WantWork} {
		require.Equal(t, want, must(e.Duty(ctx)).Wanted)
	}
	fleet := must(y.Fleet(ctx))
	require.Equal(t, []any{true, 3, map[string]int{"api": 0, "web": 1}}, []any{fleet.Yard.Started, len(fleet.Engines), fleet.Wanted})
	y.ok(y.Scale(ctx, map[string]int{"api": 3}, false))
	y.seed()
	require.Equal(t, map[string]int{"api": 3, "web": 1}, must(y.Wanted(ctx)))
	y.ok(y.Seed(ctx, RailyardConfig{}, []Track{{Name: "web"}}))
	require.Equal(t, map[string]int{"web": 1}, must(y.Wanted(ctx)))
}

func TestAnEngineObeysEachOrderOnce(t *testing.T) {
	y := newRig(t)
	y.seed()
	y.ok(y.Start(ctx, Start{Engines: map[string]int{"api": 1}}))
	e := rig{must(y.Register(ctx, Engine{ID: NewID("eng"), Track: "api", Managed: true})), t}
	order := func(subject, body string) Duty {
		must(y.Send(ctx, Message{To: e.actor, Subject: subject, Body: body}))
		y.ok(e.Obey(ctx, must(e.Duty(ctx)).Unread[0]))
		duty := must(e.Duty(ctx))
		require.Empty(t, duty.Unread)
		return duty
	}
	id := y.task()
	order("abort", "too early")
	e.start()
	require.Empty(t, order("Abort", "wrong idea").Token)
	require.Equal(t, "aborted by human: wrong idea", y.get(id).Reason)
	y.is(bead.Blocked, id)
	require.Equal(t, WantPause, order("pause", "").Wanted)
	require.Equal(t, WantPause, order("hello", "").Wanted)
	require.Equal(t, WantWork, order("resume", "").Wanted)
	require.Equal(t, "web", order("switch-track", "web").Track)
	require.Equal(t, map[string]int{"api": 0, "web": 1}, must(y.Wanted(ctx)))
	y.ok(y.SwitchTrack(ctx, e.actor, "api"))
	require.Equal(t, WantDrain, order("drain", "").Wanted)
	require.Equal(t, WantDrain, order("resume", "").Wanted)
	y.ok(y.SwitchTrack(ctx, e.actor, "web"))
	require.Equal(t, map[string]int{"api": 0, "web": 0}, must(y.Wanted(ctx)))
}

func TestADeposedYardmasterCannotWrite(t *testing.T) {
	y := newRig(t)
	process := Process{PID: 1, PIDStart: 2, Host: "h", Machine: "m"}
	first := must(y.Lead(ctx, "", process))
	require.Equal(t, process, must(y.Yard(ctx)).Master)
	require.ErrorContains(t, errOf(y.Lead(ctx, "", Process{})), "pid 1 on h")
	second := must(y.Lead(ctx, first.Lease(), Process{PID: 2}))
	require.Equal(t, Yardmaster, second.Actor())
	require.ErrorIs(t, first.Resign(ctx), ErrDeposed)
	y.ok(second.Resign(ctx))
	require.Empty(t, must(y.Yard(ctx)).MasterID)
}

func TestTheFirstOriginStands(t *testing.T) {
	y := newRig(t)
	first := Origin{YardID: "a", Location: "/repo", Root: "abc", DefaultBase: "main"}
	must(y.SetOrigin(ctx, Origin{}, first))
	require.Equal(t, first, must(y.SetOrigin(ctx, Origin{}, Origin{YardID: "b"})))
}
