package claim

import (
	"flag"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"railyard/internal/rules/alert"
	"railyard/internal/rules/bead"
	"railyard/internal/rules/budget"
)

// Properties are seeded; -rapid.seed tries other cases.
func TestMain(m *testing.M) {
	_, _ = flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "2000")
	os.Exit(m.Run())
}

var (
	now        = time.Unix(1000, 0)
	developer  = AgentSpec{Role: "developer", Runtime: "claude", Program: "claude"}
	researcher = AgentSpec{Role: "researcher", Runtime: "codex", Program: "codex"}
)

func one[T any](t *rapid.T, values ...T) T { return rapid.SampledFrom(values).Draw(t, "choice") }

func conditions(alerts ...alert.Alert) Conditions {
	c := Conditions{Track: "api", Now: now, Alerts: map[alert.Scope]alert.Alert{}}
	c.AgentSpec, c.ByPhase = developer, map[bead.Phase]AgentSpec{bead.Research: researcher}
	for _, a := range alerts {
		c.Alerts[a.Scope] = a
	}
	return c
}

func kinds(reasons []Reason) (all []Kind) {
	for _, r := range reasons {
		all = append(all, r.Kind)
	}
	return all
}

func TestAHoldKeepsBackOnlyTheBeadsWhoseNextRunNeedsThatAgent(t *testing.T) {
	c := conditions(alert.Alert{Scope: alert.RuntimeScope("codex"), Kind: alert.ProviderDown, RetryAt: new(now.Add(time.Second))})
	reasons := c.Against(&bead.Bead{Phase: bead.Research})
	require.Equal(t, []Kind{Held}, kinds(reasons))
	require.True(t, Eventually.Allows(reasons))
	require.Empty(t, c.Against(&bead.Bead{Phase: bead.Implement}))

	c.Now = now.Add(time.Second)
	require.Empty(t, c.Against(&bead.Bead{Phase: bead.Research}), "one run may probe once the wait is over")
}

func TestEveryReasonIsGiven(t *testing.T) {
	c := conditions(alert.Alert{Scope: alert.TrackScope("api"), Kind: alert.SetupFailed, Probe: "run"})
	c.Paused, c.UnknownTrack, c.NoRoom, c.MaxReview, c.InReview = true, true, "1 MB left", 1, 1
	c.Budget, c.Today.USD, c.Quota = budget.Limits{BeadUSD: 1, DayUSD: 2}, 2, Quota{Places: 1, Admitted: []string{"other"}}
	b := &bead.Bead{Inner: bead.Inner{SpentOut: 1, NotBefore: new(now.Add(time.Second))}}
	require.Equal(t, []Kind{Paused, UnknownTrack, NoRoom, Held, DaySpent, BeadSpent, BackingOff, ReviewFull, NoPlace}, kinds(c.Against(b)))
}

func TestANewBeadFollowsItsTracksWorkflow(t *testing.T) {
	b := bead.Bead{Workflow: bead.Direct, Phase: bead.Implement, Inner: bead.Inner{Flow: bead.Flow{Inherited: true}}}
	_, phase := RunRequest{Workflow: bead.Simple}.Start(b)
	require.Equal(t, bead.Research, phase)
	b.Claims = 1
	_, phase = RunRequest{Workflow: bead.Simple}.Start(b)
	require.Equal(t, bead.Implement, phase)
}

func TestTheCandidatesAreTheEligibleBeads(t *testing.T) {
	times := []*time.Time{nil, new(now.Add(-time.Second)), new(now.Add(time.Second))}
	rapid.Check(t, func(t *rapid.T) {
		c := conditions(alert.Alert{
			Scope: one(t, alert.RuntimeScope("codex"), alert.RuntimeScope("claude"), alert.TrackScope("web"), alert.DayScope),
			Kind:  one(t, alert.RateLimit, alert.LoggedOut), Strikes: 1, RetryAt: one(t, times...),
		})
		c.MaxReview, c.InReview, c.Budget.BeadUSD = one(t, 0, 1), one(t, 0, 1), one(t, 0.0, 1, 2)
		c.Quota = Quota{Places: one(t, 0, 1, 2), Admitted: []string{"a"}}
		b := &bead.Bead{ID: one(t, "a", "b"), Phase: one(t, bead.Phases...)}
		b.Claims, b.SpentOut, b.NotBefore = one(t, 0, 1), one(t, 0.0, 1), one(t, times...)
		horizon := one(t, Now, Eventually)

		set := c.Candidates(horizon)
		isCandidate := slices.Contains(set.Phases, b.Phase) && (!set.Begun || b.Claims > 0) &&
			(set.Among == nil || slices.Contains(set.Among, b.ID)) && (set.SpentBelow == 0 || b.SpentOut < set.SpentBelow) &&
			(set.DueBy.IsZero() || b.NotBefore == nil || !b.NotBefore.After(set.DueBy))
		require.Equal(t, horizon.Allows(c.Against(b)), isCandidate)
	})
}
