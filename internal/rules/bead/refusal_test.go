package bead

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestWhoPaysForARefusal(t *testing.T) {
	for refusal, pays := range map[Refusal]bool{
		{}:                                   false,
		{AnsweredEver: true}:                 false,
		{Repeated: true}:                     false,
		{Repeated: true, AnsweredEver: true}: true,
		{Repeated: true, AnsweredEver: true, OthersFail: true}:                      false,
		{Repeated: true, AnsweredEver: true, OthersFail: true, AnsweredSince: true}: true,
		{Command: true}:                   true,
		{Command: true, OthersFail: true}: false,
	} {
		require.Equal(t, pays, refusal.BeadPays(), "%+v", refusal)
	}
}

func TestFailuresAreComparedWithoutTheirIDs(t *testing.T) {
	require.True(t, SameWords("bad request req_81f", "bad request req_07c"))
	require.False(t, SameWords("bad request", "bad prompt"))
}
