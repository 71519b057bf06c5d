package budget

import (
	"flag"
	"math"
	"os"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// Properties are seeded; -rapid.seed tries other cases.
func TestMain(m *testing.M) {
	_, _ = flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "1000")
	os.Exit(m.Run())
}

func TestRunsTogetherNeverReserveMoreThanIsLeft(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d := Day{Engines: rapid.IntRange(0, 100).Draw(t, "engines")}
		d.DayUSD, d.DayMinutes = rapid.Float64Range(0.01, 50).Draw(t, "dollars"), rapid.Float64Range(0.01, 50).Draw(t, "minutes")
		d.USD = d.DayUSD * rapid.Float64Range(0, 1).Draw(t, "spent")
		for {
			r, ok := d.Reserve(LeastUSD, math.Inf(1))
			if !ok {
				return
			}
			require.Positive(t, r.USD, "a reservation of zero would mean no limit")
			d.ReservedUSD, d.ReservedMinutes = d.ReservedUSD+r.USD, d.ReservedMinutes+r.Minutes
			require.LessOrEqual(t, d.USD+d.ReservedUSD, d.DayUSD+roundingUSD)
			require.LessOrEqual(t, d.ReservedMinutes, d.DayMinutes+roundingMinutes)
		}
	})
}

func TestARunGetsAnotherShareOrIsToldWhetherToWait(t *testing.T) {
	run := TopUp{Used: 1, Reserved: 1, BeadLeft: math.Inf(1)}
	day := func(reserved float64) Day { return Day{Limits{DayUSD: 8}, Spend{ReservedUSD: reserved}, 3} }
	require.Equal(t, Cap{USD: 3}, day(1).NextCap(run))
	require.Equal(t, Cap{USD: 1, Wait: true}, day(8).NextCap(run))
	run.OthersUsed = 7
	require.Equal(t, Cap{USD: 1}, day(8).NextCap(run))
	run.BeadLeft = 1
	require.Equal(t, Cap{USD: 1}, day(1).NextCap(run))
}

func TestLimitsOfZeroAreNone(t *testing.T) {
	require.Empty(t, Spend{USD: 1e9, Minutes: 1e9}.Exhausted(Limits{}))
	require.Contains(t, Spend{USD: 2}.Exhausted(Limits{DayUSD: 2}), "budget.day_usd")
	require.Contains(t, Spend{Minutes: 2}.Exhausted(Limits{DayMinutes: 2}), "budget.day_minutes")
	require.True(t, Limits{BeadUSD: 100}.Tighter(Limits{}))
	require.False(t, Limits{}.Tighter(Limits{DayUSD: 1}))
	require.Equal(t, []float64{math.Inf(1), 1, 0}, []float64{Limits{}.BeadLeft(5), Limits{BeadUSD: 6}.BeadLeft(5), Limits{BeadUSD: 4}.BeadLeft(5)})
}

func TestPricesArePerMillionTokens(t *testing.T) {
	require.InDelta(t, 3.3, Price{Input: 1, Output: 10, Cached: 0.1}.Of(1e6, 2e5, 3e6), 1e-9)
}
