package cli

import (
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/require"

	"railyard/internal/yard/ops"
)

func TestEveryHelpHasAnExampleOfItself(t *testing.T) {
	var check func(*cobra.Command)
	check = func(cmd *cobra.Command) {
		if !cmd.Hidden {
			require.Contains(t, cmd.Example, cmd.CommandPath())
		}
		for _, sub := range cmd.Commands() {
			check(sub)
		}
	}
	check(New())
}

func TestTimesAreLocalAndOnTheRightSideOfNow(t *testing.T) {
	berlin, err := time.LoadLocation("Europe/Berlin")
	require.NoError(t, err)
	now := time.Date(2030, 3, 30, 22, 0, 0, 0, berlin) // the clocks go forward that night
	for _, c := range []struct {
		text string
		side direction
		want string
	}{
		{"07:00", future, "2030-03-31T07:00:00+02:00"},
		{"23:30", future, "2030-03-30T23:30:00+01:00"},
		{"22:00", future, "2030-03-31T22:00:00+02:00"},
		{"23:30", past, "2030-03-29T23:30:00+01:00"},
		{"90m", future, "2030-03-30T23:30:00+01:00"},
		{"7d", past, "2030-03-23T22:00:00+01:00"},
		{"2030-01-31", past, "2030-01-31T00:00:00+01:00"},
		{"2030-04-01T07:00:00Z", future, "2030-04-01T07:00:00Z"},
	} {
		got, ok := parseTime(c.text, now, c.side)
		require.True(t, ok, c.text)
		require.Equal(t, c.want, got.Format(time.RFC3339), c.text)
	}
	for _, text := range []string{"", "25:00", "-1h", "7", "HEAD~1"} {
		_, ok := parseTime(text, now, past)
		require.False(t, ok, text)
	}
}

func TestCostsSayWhatTheyStandFor(t *testing.T) {
	for want, cost := range map[markup]ops.Cost{
		"unknown":                        {Unknown: 2},
		"$0.0012":                        {CostUSD: new(0.0012)},
		"$1.50 API-equivalent":           {CostUSD: new(1.5), APIEquivalent: true},
		"$1.50 + 2 runs of unknown cost": {CostUSD: new(1.5), Unknown: 2},
	} {
		require.Equal(t, want, costOf(cost))
	}
}

func TestQuantitiesAreShort(t *testing.T) {
	require.Equal(t, []markup{"0s", "1m01s", "2h05m", "3d01h", "999", "1.5k", "2.0M"}, []markup{
		span(-time.Second), span(61 * time.Second), span(125 * time.Minute), span(73 * time.Hour), tokens(999), tokens(1500), tokens(2e6),
	})
}

func TestColumnsLineUpAcrossColoursAndWideLetters(t *testing.T) {
	var out strings.Builder
	columns := &table{}
	columns.row(red.of("日本"), "a")
	columns.row("x\x1b[2J\ny", "b")
	(&printer{out: &out}).table(columns)
	require.Equal(t, "日本  a\nx y   b\n", out.String())
}
