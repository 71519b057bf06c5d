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
	"railyard/internal/store"
	"railyard/internal/yard"
)

func TestOnlyTheTasksOwnEndingsSpendAnAttempt(t *testing.T) {
	t.Setenv("RY_HOME", t.TempDir())
	t.Setenv("RY_MIN_FREE_MB", "0")
	path := filepath.Join(t.TempDir(), config.FileName)
	require.NoError(t, os.WriteFile(path, []byte("{owner: alice, repo: ., tracks: [{name: main, test: none}]}"), 0o600))
	y, err := yard.Locate(path)
	require.NoError(t, err)
	s := &Session{yard: y, run: &store.Run{Runtime: string(agent.Claude)}, clock: awake.Start()}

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
