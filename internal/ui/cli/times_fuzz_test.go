package cli

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func FuzzParseTime(f *testing.F) {
	for _, text := range []string{"07:00", "12:00:00", "1.5d3h", "-2h", "1d-30h", "2030-01-31 09:00"} {
		f.Add(text)
	}
	now := time.Date(2030, time.March, 1, 12, 0, 0, 0, time.UTC)
	f.Fuzz(func(t *testing.T, text string) {
		for _, side := range []direction{past, future} {
			// Only a date may lie on either side.
			if at, ok := parseTime(text, now, side); ok && strings.Count(text, "-") < 2 {
				require.NotEqual(t, -int(side), at.Compare(now))
			}
		}
	})
}
