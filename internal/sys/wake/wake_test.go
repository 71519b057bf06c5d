package wake

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func listen(t *testing.T, path string) *Listener {
	t.Helper()
	l, err := Listen(path)
	require.NoError(t, err)
	t.Cleanup(l.Close)
	return l
}

func TestSendReachesOnlyALiveListener(t *testing.T) {
	path := filepath.Join(t.TempDir(), "deep", "bell")
	require.False(t, Send(path))

	l, err := Listen(path)
	require.NoError(t, err)
	require.True(t, Send(path))
	<-l.C

	l.Close()
	require.False(t, Send(path))
	require.NoFileExists(t, path)
}

func TestClosingLeavesASuccessorsPipe(t *testing.T) {
	path := filepath.Join(t.TempDir(), "bell")
	old, err := Listen(path)
	require.NoError(t, err)
	successor := listen(t, path)

	old.Close()
	require.True(t, Send(path))
	<-successor.C
}

func TestAnUnusablePathIsNamed(t *testing.T) {
	dir := t.TempDir()
	file := filepath.Join(dir, "file")
	require.NoError(t, os.WriteFile(file, nil, 0o600))
	for _, path := range []string{filepath.Join(file, "bell"), dir} {
		_, err := Listen(path)
		require.ErrorContains(t, err, dir)
	}
}

func TestWorkWakesOnlyAsManyEnginesAsItNeeds(t *testing.T) {
	board := Board(t.TempDir())
	board.Idle("api", "a-dead")
	engines := map[string]*Listener{}
	for id, track := range map[string]string{"b": "api", "c": "api", "d": "api", "e": "web"} {
		engines[id] = listen(t, board.Engine(id))
		board.Idle(track, id)
	}

	require.Equal(t, 2, board.WakeIdle("api", 2), "a dead engine uses up no wake")
	<-engines["b"].C
	<-engines["c"].C
	require.Equal(t, 1, board.WakeIdle("api", 9), "the third was still idle")
	require.Zero(t, board.WakeIdle("api", 9))
	require.Equal(t, 1, board.WakeIdle("web", 9))
}

func TestAWakeThatComesTooLateIsPassedOn(t *testing.T) {
	board := Board(t.TempDir())
	listen(t, board.Engine("busy"))
	other := listen(t, board.Engine("other"))
	takeDown := board.Idle("api", "busy")
	board.Idle("api", "other")

	require.Equal(t, 1, board.WakeIdle("api", 1))
	takeDown()
	require.Zero(t, board.WakeIdle("api", 1))
	<-other.C
}
