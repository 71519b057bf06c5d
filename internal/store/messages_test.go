package store

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestInboxIsByPriorityThenAge(t *testing.T) {
	y := newRig(t)
	var last Message
	for _, m := range []Message{{Subject: "old", Priority: 2}, {Subject: "new", Priority: 2}, {Subject: "urgent"}} {
		m.To = " Yardmaster"
		last = must(y.Send(ctx, m))
	}
	require.Equal(t, []string{"urgent", "old", "new"}, y.subjects(Yardmaster))
	require.ErrorContains(t, errOf(y.Ack(ctx, last.ID, Human)), "is addressed to yardmaster")
	for range 2 {
		require.True(t, must(y.Ack(ctx, last.ID[4:11], "")).Acknowledged)
	}
	require.Equal(t, map[string]int{Yardmaster: 2}, must(y.MessageDepth(ctx)))
	require.Equal(t, []string{Yardmaster}, must(y.Inbox(ctx, Yardmaster, true))[0].ReadBy)
}

func TestBadMessagesAreRefused(t *testing.T) {
	y := newRig(t)
	dead := y.engine().actor
	y.ok(y.Retire(ctx, dead, "left"))
	for want, m := range map[string]Message{
		`"yardmaster"`:    {To: "yardmastr", Subject: "s"},
		"sender":          {From: "me", To: Human, Subject: "s"},
		"needs a subject": {To: Human},
		"UTF-8":           {To: Human, Subject: "s", Body: "\xff"},
		"is dead":         {To: dead, Subject: "s"},
		`bead "be-x"`:     {To: "be-x", Subject: "s"},
		`bead "be-y"`:     {To: Human, Bead: "be-y", Subject: "s"},
		`message "msg-z"`: {Thread: "msg-z"},
	} {
		require.ErrorContains(t, errOf(y.Send(ctx, m)), want)
	}
	require.Empty(t, must(y.MessageDepth(ctx)))
}

func TestRepliesGoToTheOtherSideOfAThread(t *testing.T) {
	y := newRig(t)
	id := y.task()
	first := must(y.Send(ctx, Message{To: Yardmaster, Subject: "why?", Bead: id[:6]}))
	answer := must(y.As(Yardmaster).Send(ctx, Message{Thread: first.ID, Body: "because"}))
	more := must(y.As(Yardmaster).Send(ctx, Message{Thread: answer.ID, Body: "and"}))
	require.Equal(t, []string{Human, "Re: why?", id}, []string{more.To, more.Subject, more.Bead})
	require.Equal(t, []Message{first, answer, more}, must(y.Thread(ctx, more.ID)))
}

func TestABroadcastReachesEachEngineAliveThenOnce(t *testing.T) {
	y := newRig(t)
	a, b := y.engine(), y.engine()
	m := must(y.Send(ctx, Message{To: Broadcast, Subject: "drain"}))
	later := y.engine()
	y.ok(a.Deliver(ctx, m))
	require.Empty(t, y.subjects(a.actor))
	require.Empty(t, y.subjects(later.actor))
	require.Equal(t, []string{a.actor}, must(y.Inbox(ctx, b.actor, false))[0].ReadBy)
	require.False(t, must(y.Ack(ctx, m.ID, "")).Acknowledged)
	require.Empty(t, y.subjects(Human))
	require.Len(t, must(b.Duty(ctx)).Unread, 1)
}

func TestAMessageToABeadReachesWhoeverWorksOnItNext(t *testing.T) {
	y := newRig(t)
	id, e := y.task(), y.engine()
	must(y.Send(ctx, Message{To: id, Subject: "guidance", Body: "Use tabs"}))
	require.Empty(t, must(e.Duty(ctx)).Unread)
	r := e.offer(request).Claim.Run
	y.ok(e.Launch(ctx, r, must(e.Duty(ctx)).Unread, ""))
	require.Empty(t, must(e.Duty(ctx)).Unread)
	require.Equal(t, []string{e.actor}, must(y.Inbox(ctx, id, true))[0].ReadBy)
	require.Equal(t, "Guidance from human: Use tabs", must(y.Progress(ctx, id, 0))[0].Note, "a restarted run is told again")
}
