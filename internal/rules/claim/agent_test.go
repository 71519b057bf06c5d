package claim

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"railyard/internal/rules/alert"
	"railyard/internal/rules/bead"
)

func TestTheFirstAgentThatIsFreeIsChosen(t *testing.T) {
	first := AgentSpec{Role: "developer", Runtime: "claude", Program: "claude", Model: "opus", Fallbacks: []AgentSpec{
		{Role: "developer", Runtime: "claude", Program: "claude", Model: "sonnet", Place: 1},
		{Role: "developer", Runtime: "claude", Program: "claude", Model: "opus", Account: "key", Place: 2},
	}}
	later := new(now.Add(time.Hour))
	limit := func(scope alert.Scope) alert.Alert {
		return alert.Alert{Scope: scope, Kind: alert.RateLimit, RetryAt: later}
	}
	logout := func(scope alert.Scope) alert.Alert {
		return alert.Alert{Scope: scope, Kind: alert.LoggedOut, RetryAt: later, Strikes: 1}
	}
	opus, claude, key := alert.ModelScope("claude", "opus"), alert.RuntimeScope("claude"), alert.RuntimeScope("claude/key")
	for name, want := range map[string]struct {
		alerts         []alert.Alert
		place, reasons int
		eventually     bool
	}{
		"none is held":           {nil, 0, 0, true},
		"a fallback is held":     {[]alert.Alert{logout(key)}, 0, 0, true},
		"its model is held":      {[]alert.Alert{limit(opus)}, 1, 0, true},
		"its account is held":    {[]alert.Alert{limit(claude)}, 2, 0, true},
		"its hold is over":       {[]alert.Alert{{Scope: claude, Kind: alert.RateLimit, RetryAt: &now}}, 0, 0, true},
		"another run probes it":  {[]alert.Alert{{Scope: claude, Kind: alert.RateLimit, RetryAt: &now, Probe: "run"}}, 2, 0, true},
		"it refuses to start":    {[]alert.Alert{limit(alert.AgentScope("api", "developer"))}, 1, 0, true},
		"the track is held":      {[]alert.Alert{limit(alert.TrackScope("api"))}, 0, 1, true},
		"one will be free again": {[]alert.Alert{logout(claude), limit(key)}, 0, 2, true},
		"all need a person":      {[]alert.Alert{logout(claude), logout(key), limit(opus)}, 0, 3, false},
	} {
		c := conditions(want.alerts...)
		c.AgentSpec = first
		reasons := c.Against(&bead.Bead{Phase: bead.Implement})
		require.Equal(t, want.place, c.Choose(first).Place, name)
		require.Len(t, reasons, want.reasons, name)
		require.Equal(t, want.eventually, Eventually.Allows(reasons), name)
		require.Equal(t, want.reasons == 0, len(c.Candidates(Now).Phases) == len(bead.Phases), name)
	}
}
