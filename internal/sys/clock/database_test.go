package clock

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestTheEstimateFollowsOnlyWhatAReadingProves(t *testing.T) {
	var e estimate
	noon := time.Date(2030, 1, 31, 12, 0, 0, 0, time.UTC)
	require.Equal(t, noon, e.of(noon))
	read := func(ahead, delay time.Duration) string {
		there := noon.Add(ahead)
		e.observe(Reading{Asked: noon.Add(-delay), Answered: noon.Add(delay), UTC: there, Wall: there.Add(13 * time.Hour)})
		return e.of(noon).Format(time.DateTime)
	}
	require.Equal(t, "2030-02-01 01:00:00", read(0, time.Minute))
	require.Equal(t, "2030-02-01 01:09:59", read(10*time.Minute, time.Second))
	require.Equal(t, "2030-02-01 01:09:59", read(10*time.Minute, time.Hour))
	require.Equal(t, "2030-02-01 00:55:00", read(-5*time.Minute, 0))
	require.Zero(t, e.of(time.Time{}))
}
