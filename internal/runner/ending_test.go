package runner

import (
	"cmp"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/internal/agent"
	"railyard/internal/awake"
	"railyard/internal/config"
	"railyard/internal/ops"
	"railyard/internal/store"
	"railyard/internal/yard"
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
	job := Job{Desk: &ops.Desk{Yard: y, Scope: &ops.Scope{Run: &store.Run{ID: "run-1", Role: string(config.RoleDeveloper)}}}}
	require.NoError(t, os.WriteFile(y.Path("links"), nil, 0o600))
	_, err := Start(t.Context(), job)
	require.ErrorContains(t, err, "links")

	require.NoError(t, os.Remove(y.Config().File("persona.md")))
	result, err := Converse(t.Context(), job, "")
	require.ErrorContains(t, err, "persona.md")
	require.Equal(t, store.Interrupted, result.Status)
}

func TestOnlyTheTasksOwnEndingsSpendAnAttempt(t *testing.T) {
	s := &Session{yard: locate(t), run: &store.Run{Runtime: string(agent.Claude)}, clock: awake.Start()}

	for ending, want := range map[agent.Ending]struct {
		status store.RunStatus
		alert  store.AlertKind
	}{
		agent.Failed:       {store.Failed, ""},
		agent.Stalled:      {store.RunStalled, ""},
		agent.OverBudget:   {store.Interrupted, ""},
		agent.SessionGone:  {store.Interrupted, ""},
		agent.Stopped:      {store.Interrupted, ""},
		agent.RateLimited:  {store.Interrupted, store.RateLimit},
		agent.ProviderDown: {store.Interrupted, store.ProviderDown},
		agent.LoggedOut:    {store.Interrupted, store.LoggedOut},
		agent.Missing:      {store.Interrupted, store.NoProgram},
	} {
		e := s.judge(agent.Outcome{Ending: ending}, nil)
		require.Equal(t, want.status, e.Status, ending)
		require.Equal(t, want.alert, cmp.Or(e.Trouble, &store.Trouble{}).Kind, ending)
	}

	t.Setenv("RY_MIN_FREE_MB", "1000000000000")
	e := s.judge(agent.Outcome{Ending: agent.Failed, Cause: "cannot write"}, nil)
	require.Equal(t, store.Interrupted, e.Status)
	require.Contains(t, e.Cause, "free some space")
}
