package bead

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzWords(f *testing.F) {
	for _, word := range []string{"In-Progress", " P1", "high", "canceled", "p-1"} {
		f.Add(word)
	}
	f.Fuzz(func(t *testing.T, word string) {
		if status, err := ParseStatus(word); err == nil {
			require.Contains(t, Statuses, status)
		} else {
			require.ErrorAs(t, err, new(Invalid))
		}
		priority, _ := ParsePriority(word)
		require.NoError(t, (&Bead{Title: "any", Priority: priority}).Check())
	})
}
