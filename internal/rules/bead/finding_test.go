package bead

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestFindingsAreChosenAndWorded(t *testing.T) {
	skip, env, more := Finding{Guard: GuardTests, Path: "a_test.go", Message: "skips"}, Finding{GuardFiles, ".env", "secret", true}, Finding{Guard: GuardFiles, Message: "more"}
	all := Findings{skip, env, more}
	require.Equal(t, Findings{skip}, all.Of([]Guard{GuardTests}))
	require.Empty(t, all.Of(nil))
	require.Equal(t, Findings{env}, all.Secrets())
	require.Equal(t, Findings{env, more}, all.Without(Findings{skip}))
	require.Equal(t, "- [tests] a_test.go: skips\n- [files] .env: secret\n- [files] more", all.List())
	require.Equal(t, []string{"", "a_test.go: skips", "a_test.go: skips (and 2 more)"}, []string{all[:0].Brief(), all[:1].Brief(), all.Brief()})
}

func TestASubjectIsOneLine(t *testing.T) {
	require.NoError(t, CheckSubject(""))
	require.NoError(t, CheckSubject("fix(cart): round cents, ünd so"))
	for _, bad := range []string{"one\ntwo", "red \x1b[31m", strings.Repeat("x", MaxText)} {
		require.ErrorAs(t, CheckSubject(bad), new(Invalid))
	}
}
