package embedded_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/internal/store/embedded"
)

func hold(t *testing.T) (embedded.Server, *embedded.Hold) {
	s := embedded.Server{Dir: filepath.Join(t.TempDir(), "dolt")}
	h, err := s.Hold()
	require.NoError(t, err)
	t.Cleanup(h.Release)
	return s, h
}

func TestOnlyAHeldAnnouncementCounts(t *testing.T) {
	s, h := hold(t)
	_, err := s.Hold()
	require.ErrorIs(t, err, embedded.ErrHeld)
	_, running := s.Running()
	require.False(t, running, "still starting")

	require.NoError(t, h.Announce(embedded.Serving, embedded.Info{Port: 4000}))
	info, running := s.Running()
	require.True(t, running)
	require.Equal(t, embedded.Info{PID: os.Getpid(), Port: 4000}, info)

	h.Release()
	_, running = s.Running()
	require.False(t, running)
}

func TestProbingNeverFailsAStart(t *testing.T) {
	s := embedded.Server{Dir: t.TempDir()}
	go func() {
		for t.Context().Err() == nil {
			s.Running()
		}
	}()
	for range 200 {
		h, err := s.Hold()
		require.NoError(t, err)
		h.Release()
	}
}

func TestPasswordIsGeneratedOnceAndPrivate(t *testing.T) {
	s, h := hold(t)
	require.Empty(t, s.StoredPassword())
	first, err := h.Password()
	require.NoError(t, err)
	require.Greater(t, len(first), 20)
	second, err := h.Password()
	require.NoError(t, err)
	require.Equal(t, first, second)
	file, err := os.Stat(filepath.Join(s.Dir, "password"))
	require.NoError(t, err)
	require.Equal(t, os.FileMode(0o600), file.Mode())
}

func TestHoldSeesClientsAndRemoval(t *testing.T) {
	s, h := hold(t)
	require.NoError(t, h.Announce(embedded.Serving, embedded.Info{}))
	before, _ := h.LastWanted()
	ensure(t, s)
	after, ok := h.LastWanted()
	require.True(t, ok)
	require.NotEqual(t, before, after)

	require.NoError(t, os.RemoveAll(s.Dir))
	require.Error(t, h.Announce(embedded.Stopping, embedded.Info{}))
	successor, err := s.Hold()
	require.NoError(t, err)
	defer successor.Release()
	_, ok = h.LastWanted()
	require.False(t, ok)
}

func TestUnusableFolderIsReported(t *testing.T) {
	s, h := hold(t)
	require.NoError(t, os.Mkdir(filepath.Join(s.Dir, "password"), 0o700))
	_, err := h.Password()
	require.ErrorContains(t, err, "store the database password")

	s.Dir = filepath.Join(s.Dir, "server.lock", "below a file")
	_, err = s.Hold()
	require.ErrorContains(t, err, "not a directory")
	_, err = s.Ensure(t.Context())
	require.ErrorContains(t, err, "not a directory")
}
