package web

import (
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/internal/rules/bead"
	"railyard/test/rig"
)

func TestARemarkIsRefusedOrReadOrHoldsTheBeadBack(t *testing.T) {
	t.Parallel()
	s := serve(t, rig.Options{Agent: rig.Await("finish") + rig.Finish})
	id := s.Create("job")
	tab := s.signIn()
	tab.visit("/beads/" + id)
	say := func(text string) {
		tab.eval("document.getElementById('say').reset()")
		tab.typeInto("#remark", text)
		tab.submit()
	}
	awaitStart := func(n int) string {
		s.Until("the agent has started", func() bool { return len(s.Starts(id)) == n })
		return s.Starts(id)[n-1].Prompt
	}
	say("@planner keep it small")
	tab.see("#say .refusal", "no agent would read it")
	say("Use tabs")
	tab.see("#remarks .pill", "unread")
	s.Tell(id, "guidance", "Use the old client")

	// What one run was given, the run that replaces it is given too.
	s.Spawn("yardmaster")
	s.Spawn("engine", "start")
	require.Regexp(t, "(?s)Use tabs.*Use the old client|Use the old client.*Use tabs", awaitStart(1))
	tab.until("!document.querySelector('#remarks .pill')")
	s.Ry("bead", "reassign", id)
	require.Regexp(t, "(?s)Use tabs.*Use the old client|Use the old client.*Use tabs", awaitStart(2))

	say("Too late for this run")
	tab.see("#remarks .pill", "unread")
	s.Signal("finish")
	tab.see("#why #unread", "Too late for this run")
	s.RequireBead(id, bead.Review, 0)
	tab.choose("#why", "Reject")
	tab.submit()
	require.Contains(t, awaitStart(3), "Too late for this run")
	tab.see("h1 .pill", "done")
	tab.forgive("status of 409")
}
