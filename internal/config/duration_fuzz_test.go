package config

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzDuration(f *testing.F) {
	for _, text := range []string{"10s", "1h 30m", "1.5D", "1d1d", "1h0m10s", "36500d", "NaNd"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var read, again Duration
		if read.UnmarshalText([]byte(text)) == nil {
			require.NoError(t, again.UnmarshalText([]byte(read.String())))
			require.Equal(t, read, again)
		}
	})
}
