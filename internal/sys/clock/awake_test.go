package clock

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

func TestClockLeavesOutSleepAndPauses(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		clock := Start()
		after := func(d time.Duration) time.Duration { time.Sleep(d); return clock.Elapsed() }
		require.Equal(t, time.Second, after(time.Second))
		require.Equal(t, time.Second+longestGap, after(8*time.Hour))
		clock.Pause(true)
		require.Equal(t, time.Second+longestGap, after(time.Second))
		clock.Pause(false)
		require.Equal(t, 2*time.Second+longestGap, after(time.Second))
	})
}

func TestWithTimeoutEndsAtItsLimitOrWhenCancelled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		started := time.Now()
		ctx, cancel := WithTimeout(t.Context(), time.Minute)
		defer cancel()
		<-ctx.Done()
		require.Equal(t, time.Minute, time.Since(started))

		ctx, cancel = WithTimeout(t.Context(), time.Minute)
		cancel()
		require.ErrorIs(t, ctx.Err(), context.Canceled)
	})
}
