package bead

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestClaimableBeadsCountAsReady(t *testing.T) {
	require.Equal(t, Ready, (&Bead{Status: Open, Ready: true}).Counted())
	require.Equal(t, Open, (&Bead{Status: Open}).Counted())
	require.True(t, InProgress.Taken())
	require.False(t, Merging.Taken())
}

func TestBackoffDoublesUpToItsBound(t *testing.T) {
	for failures, want := range map[int]time.Duration{0: 1, 1: 1, 3: 4, 1 << 30: 60} {
		require.Equal(t, want*time.Second, Backoff(failures, time.Second, time.Minute))
	}
}

func TestIDsGrowWhenCrowded(t *testing.T) {
	require.Regexp(t, `^be-[0-9a-f]{5}$`, NewID(10_000))
	require.Regexp(t, `^be-[0-9a-f]{6}$`, NewID(100_000))
	require.Equal(t, []string{"be-a1", "be-a1"}, []string{NormalID(" BE-A1"), NormalID("a1")})
	require.Equal(t, "ry/al/api/be-1", Branch("ry/al", "api", "be-1"))
}

func TestWordsAreReadInAnySpelling(t *testing.T) {
	for typed, want := range map[string]Status{"In-Progress": InProgress, "Canceled": Cancelled} {
		got, _ := ParseStatus(typed)
		require.Equal(t, want, got)
	}
	for typed, want := range map[string]int{"4": 4, "P1": 1, "Low": 3} {
		got, _ := ParsePriority(typed)
		require.Equal(t, want, got)
	}
	kind, _ := ParseDepType("relates-to")
	require.Equal(t, RelatesTo, kind)
	_, err := ParseType("story")
	require.EqualError(t, err, `unknown type "story"; use one of: epic, feature, task, bug, spike`)
	_, err = ParsePriority("5")
	require.ErrorAs(t, err, new(Invalid))
}

func TestWhatCannotBeStoredWholeIsRefused(t *testing.T) {
	require.NoError(t, (&Bead{Title: strings.Repeat("🚂", MaxTitle), Description: strings.Repeat("x", MaxText)}).Check())
	for want, b := range map[string]Bead{
		"needs a title":   {Title: " "},
		"priority -1":     {Title: "t", Priority: -1},
		"1001 characters": {Title: strings.Repeat("x", MaxTitle+1)},
		"1048577 bytes":   {Title: "t", Acceptance: strings.Repeat("x", MaxText+1)},
		"not valid UTF-8": {Title: "t", DesignNotes: "\xff"},
	} {
		require.ErrorContains(t, b.Check(), want)
	}
}

func TestAPlanNeedsAcceptanceAndChildren(t *testing.T) {
	require.Equal(t,
		[]string{"a (A) is an epic without children; give it some or cancel it", "b (B) has no acceptance criteria"},
		PlanFaults([]*Bead{{ID: "a", Title: "A", Container: true}, {ID: "b", Title: "B"}, {Acceptance: "works"}}))
}

func TestACancelledChildCountsAsNeitherOpenNorDone(t *testing.T) {
	var b Bead
	for _, status := range []Status{Cancelled, Done, Blocked, Merging} {
		b.CountChild(status, +1)
	}
	require.Equal(t, []int{2, 1}, []int{b.OpenChildren, b.DoneChildren})
}
