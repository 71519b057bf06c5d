package runner

import (
	"cmp"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"railyard/internal/agent"
	"railyard/internal/config"
	"railyard/internal/rules/alert"
	"railyard/internal/rules/bead"
	"railyard/internal/store"
	"railyard/internal/sys/clock"
	"railyard/internal/yard"
	"railyard/internal/yard/ops"
	"railyard/internal/yard/settings"
)

// locate makes a yard without a database, whose developer has a persona.
func locate(t *testing.T) *yard.Yard {
	t.Setenv("RY_HOME", t.TempDir())
	t.Setenv("RY_MIN_FREE_MB", "0")
	dir := t.TempDir()
	for name, text := range map[string]string{
		config.FileName: "{owner: alice, repo: ., tracks: [{name: main, test: none}], roles: {developer: {persona_file: persona.md}}}",
		"persona.md":    "Be brief.",
	} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	y, err := yard.Locate(filepath.Join(dir, config.FileName))
	require.NoError(t, err)
	return y
}

func TestNoAgentStartsWithoutItsLinkOrItsPersona(t *testing.T) {
	y := locate(t)
	t.Setenv("PATH", t.TempDir())
	job := Job{Service: &ops.Service{Yard: y, Rights: &ops.Rights{Run: &store.Run{ID: "run-1", Role: string(config.RoleDeveloper), Runtime: string(agent.Claude)}}}}
	require.NoError(t, os.WriteFile(y.State.Path("links"), nil, 0o600))
	_, err := Start(t.Context(), job)
	require.ErrorContains(t, err, "links")

	require.NoError(t, os.Remove(y.Config().File("persona.md")))
	result, err := Converse(t.Context(), job, "")
	require.ErrorContains(t, err, "persona.md")
	require.Equal(t, bead.RunInterrupted, result.Status)
}

func TestOnlyTheTasksOwnEndingsSpendAnAttempt(t *testing.T) {
	s := &Session{yard: locate(t), run: &store.Run{Runtime: string(agent.Claude)}, stopwatch: clock.Start()}

	for ending, want := range map[agent.Ending]struct {
		status bead.RunStatus
		alert  alert.Kind
	}{
		agent.Failed:       {bead.RunFailed, ""},
		agent.Stalled:      {bead.RunStalled, ""},
		agent.OverBudget:   {bead.RunInterrupted, ""},
		agent.SessionGone:  {bead.RunInterrupted, ""},
		agent.Stopped:      {bead.RunInterrupted, ""},
		agent.RateLimited:  {bead.RunInterrupted, alert.RateLimit},
		agent.ProviderDown: {bead.RunInterrupted, alert.ProviderDown},
		agent.LoggedOut:    {bead.RunInterrupted, alert.LoggedOut},
		agent.Missing:      {bead.RunInterrupted, alert.NoProgram},
	} {
		e := s.judge(agent.Outcome{Ending: ending}, nil)
		require.Equal(t, want.status, e.Status, ending)
		require.Equal(t, want.alert, cmp.Or(e.Trouble, &alert.Trouble{}).Kind, ending)
	}

	t.Setenv("RY_MIN_FREE_MB", "1000000000000")
	e := s.judge(agent.Outcome{Ending: agent.Failed, Cause: "cannot write"}, nil)
	require.Equal(t, bead.RunInterrupted, e.Status)
	require.Contains(t, e.Cause, "free some space")
}

func TestARunThatTimesOutWaitingForOneAnswerSpendsNoAttempt(t *testing.T) {
	s := &Session{yard: locate(t), run: &store.Run{Runtime: string(agent.Codex)}, stopwatch: clock.Start()}
	hung := s.judge(agent.Outcome{Ending: agent.Stopped, Session: "s", Answered: true, Waited: time.Hour}, errTimedOut)
	require.Equal(t, []any{bead.RunInterrupted, alert.ProviderDown, "s"}, []any{hung.Status, hung.Trouble.Kind, hung.SessionID})
	require.Equal(t, bead.RunStalled, s.judge(agent.Outcome{Ending: agent.Stopped, Session: "s"}, errTimedOut).Status)
}

func TestARunIsNeverGivenAnotherAgentThanItWasAdmittedFor(t *testing.T) {
	run := &store.Run{ID: "run-1", Role: string(config.RoleDeveloper), Runtime: string(agent.Codex)}
	_, err := Start(t.Context(), Job{Service: &ops.Service{Yard: locate(t), Rights: &ops.Rights{Run: run}}})
	require.ErrorIs(t, err, settings.ErrAgentGone)
}

func TestOnlyACommandHasTheShortLimitOnSilence(t *testing.T) {
	y := locate(t)
	for runtime, want := range map[agent.Runtime]time.Duration{agent.Command: 2 * time.Minute, agent.Codex: 20 * time.Minute} {
		spec, err := specOf(y, config.Agent{Runtime: runtime}, "work", "link")
		require.NoError(t, err)
		require.Equal(t, want, spec.Limits.Silence)
	}
}
