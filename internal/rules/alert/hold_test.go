package alert

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestOnlyTheProbeLengthensAHold(t *testing.T) {
	now, trouble := time.Unix(1000, 0), Trouble{Scope: TrackScope("api"), Kind: AgentRefuses}
	hold := Alert{}.After(trouble, "first", now)
	require.Equal(t, now.Add(2*time.Second), *hold.RetryAt)
	require.Equal(t, hold, hold.After(trouble, "already running", now))
	for range Strikes - 1 {
		require.False(t, hold.NeedsPerson())
		hold.Probe = "probe"
		hold = hold.After(trouble, "probe", now)
	}
	require.Equal(t, now.Add(8*time.Second), *hold.RetryAt)
	require.True(t, hold.NeedsPerson())

	trouble.ResetAt = now.Add(time.Hour)
	require.Equal(t, trouble.ResetAt, *hold.After(trouble, "already running", now).RetryAt)
}
