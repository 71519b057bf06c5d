package keeper

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"railyard/internal/config"
	"railyard/internal/rules/alert"
	"railyard/internal/rules/bead"
	"railyard/internal/store"
)

func TestEnginesAreSharedByWorkAndThenBySlots(t *testing.T) {
	tracks := []config.Track{{Name: "api", EngineSlots: 6}, {Name: "web", EngineSlots: 2}, {Name: "off"}}
	counts := store.Counts{"web": {bead.Ready: 3}, "off": {bead.Ready: 9}}
	for n, want := range map[int][2]int{0: {0, 0}, 1: {0, 1}, 2: {1, 1}, 4: {3, 1}, 8: {6, 2}, 16: {12, 4}} {
		engines, roaming := share(tracks, counts, n)
		require.Equal(t, map[string]int{"api": want[0], "web": want[1], "off": 0}, engines, n)
		require.Equal(t, n < 2, roaming, n)
	}
}

func TestCrashesInARowBackOffAndAreForgottenAfterACalm(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var c crashes
		var last time.Duration
		for burst := 1; burst <= alert.Strikes; burst++ {
			require.Equal(t, burst == alert.Strikes, c.add(), "a person is told at the last strike")
			require.False(t, c.add(), "a second crash at the same time is of the same burst")
			wait := time.Until(c.retry)
			require.Greater(t, wait, last)
			last = wait
			time.Sleep(wait)
			require.False(t, c.backingOff())
			require.False(t, c.over())
		}
		time.Sleep(calm)
		require.True(t, c.over())
		require.False(t, c.over())
		require.False(t, c.add())
	})
}
