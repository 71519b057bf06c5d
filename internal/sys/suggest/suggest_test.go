package suggest

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestClosest(t *testing.T) {
	known := []string{"test", "engine_slots", "backend", "day_usd", "day_minutes", "Web"}
	for word, want := range map[string]string{
		"tset": "test", "tests": "test", "BACKEND": "backend", "bakend": "backend", "web": "Web",
		"slots": "engine_slots", "test_command": "test", "back": "backend",
		"day": "", "frontend": "", "": "", "tiny": "", "txsx": "", strings.Repeat("test", 50): "",
	} {
		require.Equal(t, want, Closest(word, known), word)
	}
}

func TestHint(t *testing.T) {
	require.Equal(t, `did you mean "push"?`, Hint("psuh", []string{"push", "manual"}))
	require.Equal(t, "use one of: push, manual", Hint("rebase", []string{"push", "manual"}))
	require.Equal(t, "there are none to choose from", Hint("x", nil))
}
