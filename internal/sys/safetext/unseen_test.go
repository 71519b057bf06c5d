package safetext

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestCharactersThatCannotBeSeenAreNamed(t *testing.T) {
	var parts []string
	for seen, name := range SplitUnseen("naïve\t\u200b\x1b[2J\xff日本\r") {
		parts = append(parts, seen, name)
	}
	require.Equal(t, []string{"naïve\t", "U+200B", "", "U+001B", "[2J", "0xFF", "日本", "CR", "", ""}, parts)
	for seen := range SplitUnseen("first\rsecond") {
		require.Equal(t, "first", seen)
		break
	}
}
