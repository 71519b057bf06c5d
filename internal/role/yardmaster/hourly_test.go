package yardmaster

import (
	"io"
	"math"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"railyard/internal/yard/ops"
	"railyard/test/rig"
)

func TestAfterAnHourHistoryIsCommittedAndTheMirrorPacked(t *testing.T) {
	allowance := new(atomic.Int64)
	allowance.Store(math.MaxInt64)
	r := rig.New(t, rig.Options{})
	r.Ry("switch", r.HandIn("change", "touch change"))
	r.SQL("CALL dolt_commit('--allow-empty', '--date', '2001-01-01T00:00:00Z', '--author', 'a <a@example.invalid>', '-m', 'Long ago')")
	since := r.Create("since")
	y := openRationed(t, r, allowance)
	stale := y.State.LogFile("stale")
	r.Write(stale, "an old log")
	require.NoError(t, os.Chtimes(stale, time.Time{}, time.Unix(1, 0)))

	require.NoError(t, lead(t.Context(), y, io.Discard, func(m *master) error {
		_, err := (&chores{master: m, tidied: time.Now().Add(-2 * ops.TidyEvery)}).round(t.Context())
		return err
	}))
	r.Ry("bead", "show", since, "--as-of", "HEAD")
	require.NoFileExists(t, stale)
	require.FileExists(t, filepath.Join(y.Repo.MirrorDir(), "packed-refs"))
}
