package lifecycle

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/internal/rules/bead"
)

// through applies events that must all be accepted.
func through(t require.TestingT, b bead.Bead, events ...Event) bead.Bead {
	for _, event := range events {
		var err error
		b, _, err = Apply(b, event, Context{Actor: "human", ByPerson: true})
		require.NoError(t, err)
	}
	return b
}

var (
	fresh  = bead.Bead{ID: "be-1", Status: bead.Open, Workflow: bead.Direct, Phase: bead.Implement}
	aClaim = Claim{Run: "run", Engine: "engine", Workflow: bead.Direct, Phase: bead.Implement}
)

func TestTheTableHasOneRowForEachCauseAndState(t *testing.T) {
	type key struct {
		on   Cause
		from State
	}
	seen := map[key]bool{}
	for _, row := range Table {
		require.Contains(t, stored, row.To)
		for _, from := range row.From {
			require.False(t, seen[key{row.On, from}], "%s from %s", row.On, from)
			seen[key{row.On, from}] = true
		}
	}
}

func TestARefusedMoveListsTheAllowedOnes(t *testing.T) {
	move := func(from, to bead.Status) error { return CheckByHand(&bead.Bead{ID: "be-1", Status: from}, to) }
	path := []bead.Status{bead.Blocked, bead.Open, bead.Ready, bead.Claimed, bead.InProgress, bead.Done}
	for i := range path[1:] {
		require.NoError(t, move(path[i], path[i+1]))
	}
	require.EqualError(t, move(bead.Open, bead.Done), "be-1 cannot go from open to done; allowed: ready, claimed, blocked, cancelled")
	require.ErrorContains(t, move(bead.Draft, bead.Open), "ry bead publish")
	require.ErrorContains(t, move(bead.Done, bead.Open), "no move is allowed")
}

func TestAttemptsRunOutAndEarnOneTriage(t *testing.T) {
	failure := RunEnded{Status: bead.RunFailed, Policy: bead.Policy{Attempts: 2, Cycles: 2, Supervised: true}}
	b := through(t, fresh, aClaim, failure)
	require.Equal(t, Open, StateOf(&b))
	b = through(t, b, aClaim, failure)
	require.Equal(t, Blocked, StateOf(&b))
	require.True(t, Moving(&b), "the supervisor will look at it")

	b, _, err := Apply(through(t, b, TriageEnded{}), Retry{}, Context{Actor: "supervisor"})
	require.NoError(t, err)
	b = through(t, b, aClaim, failure, aClaim, failure)
	require.Equal(t, Blocked, StateOf(&b))
	require.False(t, Moving(&b), "the supervisor looks only once")
}

func TestAnAnsweredQuestionIsNotAskedAgain(t *testing.T) {
	for _, answer := range []Event{Answer{}, Retry{Note: "blue"}, ByHand{To: bead.Open}} {
		b := through(t, fresh, aClaim, Launch{Iteration: 1})
		b.Flow.Next = bead.AskUser
		b = through(t, b, RunEnded{Status: bead.RunUnfinished, Policy: policy})
		require.Equal(t, Asking, StateOf(&b))
		b = through(t, b, answer, aClaim, RunEnded{Status: bead.RunInterrupted, Stopped: true, Policy: policy})
		require.Equal(t, Open, StateOf(&b))
	}
}

func TestAStateCannotBeEnteredWithoutWhatGoesWithIt(t *testing.T) {
	_, _, err := Apply(fresh, Move{On: ClaimedByEngine}, Context{})
	require.ErrorContains(t, err, "cannot be claimed without the run")
	_, _, err = Apply(fresh, Approve{}, Context{})
	require.ErrorContains(t, err, `be-1 is open, so the move "approved" is not allowed`)
}

func TestARequestForHelpStaysUnreadUntilAPersonDealsWithTheBead(t *testing.T) {
	b := through(t, fresh, aClaim, Move{On: HelpWantedLater})
	for event, settled := range map[Event]bool{Answer{}: false, Move{On: BlockersFinished}: false, Retry{}: true} {
		_, effects, err := Apply(b, event, Context{})
		require.NoError(t, err)
		require.Equal(t, settled, slices.Contains(effects, Effect(Resolved{})), "%T", event)
	}
}
