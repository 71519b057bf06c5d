package chaos

import (
	"io/fs"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"railyard/internal/store"
	"railyard/internal/yard"
	"railyard/test/dolttest"
	"railyard/test/rig"
)

// BenchmarkIdleDay replays a day of 100 idle engines and a yardmaster, whose only writes are heartbeats.
func BenchmarkIdleDay(b *testing.B) {
	const engines, limitMB = 100, 200
	r := rig.New(b, rig.Options{})
	b.Setenv("RY_HOME", r.Home)
	b.Setenv("PATH", dolttest.Bin()+":/usr/bin:/bin")
	y, err := yard.Open(b.Context(), filepath.Join(r.Dir, "railyard.yaml"))
	require.NoError(b, err)
	defer y.Close()
	beating := []*store.Store{y.Store.As(store.NewID("ym"))}
	for range engines {
		s, err := y.Store.Register(b.Context(), store.Engine{ID: store.NewID("eng"), Track: "main"})
		require.NoError(b, err)
		beating = append(beating, s)
	}

	var size, peak float64
	for b.Loop() {
		for day := time.Duration(0); day < 24*time.Hour; day += y.Config().Heartbeat.Interval.Duration {
			for _, s := range beating {
				require.NoError(b, s.Beat(b.Context(), day))
			}
			size = megabytes(y.Server().Dir)
			peak = max(peak, size)
			if day%time.Hour == 0 {
				b.Logf("after %s: %.0f MB, at most %.0f MB", day, size, peak)
			}
		}
	}
	b.ReportMetric(size, "MB")
	b.ReportMetric(peak, "peak-MB")
	require.Less(b, peak, float64(limitMB))
}

func megabytes(dir string) (total float64) {
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil // collected meanwhile
		}
		if info, err := entry.Info(); err == nil {
			total += float64(info.Size()) / 1e6
		}
		return nil
	})
	return total
}
