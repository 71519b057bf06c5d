package lifecycle

import (
	"flag"
	"maps"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"railyard/internal/rules/bead"
	"railyard/internal/rules/workflow"
)

// Properties are seeded; -rapid.seed tries other cases.
func TestMain(m *testing.M) {
	_, _ = flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "250")
	os.Exit(m.Run())
}

var policy = bead.Policy{Attempts: 2, Cycles: 2, Gates: []bead.Gate{bead.GatePlan}}

func one[T any](t *rapid.T, values ...T) T { return rapid.SampledFrom(values).Draw(t, "choice") }

func drawBead(t *rapid.T) bead.Bead {
	b := bead.Bead{ID: "be-1", Status: bead.Open, Workflow: one(t, bead.Direct, bead.Simple)}
	b.Phase = workflow.First(&b)
	return b
}

func drawEnding(t *rapid.T, b *bead.Bead) RunEnded {
	return RunEnded{
		Run: b.Token, Iteration: b.Iterations, Policy: policy, Work: bead.Work{Commit: one(t, "", "c1", "c2")},
		Status: one(t, bead.RunCompleted, bead.RunUnfinished, bead.RunFailed, bead.RunStalled, bead.RunInterrupted),
		Worked: one(t, true, false), Refused: one(t, true, false), Trouble: one(t, true, false), Unsaved: one(t, false, false, true),
		Unfit: one(t, "", "", "it has conflict markers"), Unusable: one(t, "", "", "", "/workspace"),
	}
}

// actAsAgent sets what an agent's own commands set on its bead.
func actAsAgent(t *rapid.T, b *bead.Bead) {
	b.Completed = one(t, true, false)
	b.Verdict = one(t, workflow.Approve, workflow.Approve, workflow.ToPlan, workflow.Escalate)
	b.Flow.Next = one(t, "", "", "", "", bead.AskUser, bead.Stop, bead.Replan)
}

// drawEvent returns an event, which may well be out of place. Half of the time it is the one that usually comes next.
func drawEvent(t *rapid.T, b *bead.Bead) Event {
	claim := Claim{Run: "run", Engine: "engine", Workflow: b.Workflow, Phase: b.Phase}
	usual := map[State]Event{
		Open: claim, Claimed: Launch{Iteration: b.Iterations + 1}, Running: drawEnding(t, b),
		AtGate: Approve{}, Queued: one[Event](t, Push{Candidate: "m"}, Move{On: Delayed}, Move{On: Proposed}), Pushing: one[Event](t, Land{Commit: "m"}, Move{On: Delayed}),
		ClaimedByHand: ByHand{To: bead.InProgress}, InPull: Move{On: one(t, PullWasClosed, Landed)},
	}[StateOf(b)]
	if usual != nil && one(t, true, false) {
		return usual
	}
	return one[Event](t,
		claim, Launch{Iteration: b.Iterations + 1}, drawEnding(t, b), EngineLost{Losses: one(t, 1, mostLosses)}, TriageEnded{},
		ByHand{To: one(t, bead.Statuses...), HasBlockers: one(t, true, false), Claimable: one(t, true, false)},
		Retry{Note: "again"}, Reassign{}, Continue{bead.Implement}, Restart{Phase: one(t, bead.Phases...)}, Answer{}, Approve{}, Reject{}, TakeOver{}, Reopen{},
		HandIn{bead.Work{Commit: one(t, "", "c3")}}, AskApproval{}, SendBack{Policy: policy}, Conflict{Policy: bead.Policy{Conflicts: 1}}, RequestChanges{Comments: []string{"no"}},
		Push{Candidate: "m"}, Land{Commit: "m"}, Revert{}, LandingMissing{To: one(t, bead.Merging, bead.Review, bead.Blocked)},
		Imported(one(t, bead.Statuses...), ""), Move{On: one(t, Table...).On},
	)
}

func TestNoSequenceOfEventsBreaksAPromise(t *testing.T) {
	reached := map[State]bool{}
	rapid.Check(t, func(t *rapid.T) {
		b := drawBead(t)
		for range 60 {
			if StateOf(&b) == Running {
				actAsAgent(t, &b)
			}
			event := drawEvent(t, &b)
			next, effects, err := Apply(b, event, Context{Now: time.Unix(1, 0), Actor: one(t, "human", "run")})
			if err != nil {
				require.Equal(t, b, next, "a refused event changes nothing")
				require.Empty(t, effects)
				continue
			}
			checkStep(t, &b, &next, event, effects)
			b, reached[StateOf(&next)] = next, true
		}
	})
	require.ElementsMatch(t, slices.Collect(maps.Keys(stored)), slices.Collect(maps.Keys(reached)), "the events reach every state")
}

func checkStep(t *rapid.T, was, is *bead.Bead, event Event, effects []Effect) {
	require.NotEmpty(t, StateOf(is), "the columns make up a state")
	require.Equal(t, is.Status.Finished(), is.FinishedAt != nil)
	require.LessOrEqual(t, is.Attempts, was.Attempts+1, "one event spends at most one attempt")
	if was.Token != "" && is.Token != "" {
		require.Equal(t, was.Token, is.Token, "a claim is never passed to another run")
	}
	logged := was.Status
	for _, effect := range effects {
		if moved, ok := effect.(Moved); ok {
			require.Equal(t, logged, moved.From)
			logged = moved.To
		}
	}
	require.Equal(t, is.Status, logged, "every change of status is logged")

	switch event.(type) {
	case Move, Land: // the merge queue's own
	case EngineLost:
		require.Equal(t, was.Attempts, is.Attempts, "a lost engine is not the bead's fault")
	default:
		if was.Candidate != "" {
			require.NotEmpty(t, is.Candidate, "nobody takes a bead away while it is being pushed")
		}
		if was.Status != bead.Done && is.Status == bead.Done {
			require.Empty(t, is.Commit, "a bead with work is done only by landing")
		}
	}
	if _, byMachine := event.(RunEnded); byMachine && is.Status == bead.Blocked && StateOf(is) != Asking {
		told := slices.ContainsFunc(effects, func(e Effect) bool { m, ok := e.(Message); return ok && m.Topic == TopicBlocked })
		require.True(t, told, "a person hears of a bead that the yard gives up on")
	}
}

func TestNoSequenceOfEndingsSpendsWithoutEnd(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		b := bead.Bead{ID: "be-1", Status: bead.Open, Workflow: bead.Direct, Phase: bead.Implement}
		for runs := 0; b.Status == bead.Open; runs++ {
			require.Less(t, runs, 20)
			b = through(t, b, Claim{Run: "run", Workflow: b.Workflow, Phase: b.Phase}, Launch{Iteration: b.Iterations + 1})
			ending := drawEnding(t, &b)
			ending.Worked, ending.Unusable = true, ""
			b = through(t, b, ending)
		}
		require.Equal(t, bead.Blocked, b.Status)
	})
}
