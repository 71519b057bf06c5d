package guard

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/internal/rules/testreport"
)

func tests(names ...string) (all []testreport.Test) {
	for _, name := range names {
		class, name, _ := strings.Cut(name, ":")
		all = append(all, testreport.Test{Class: class, Name: name})
	}
	return all
}

func TestATestHasVanishedUnlessAnotherTakesItsPlace(t *testing.T) {
	before := tests("a:kept", "a:moved", "a:test_x[1]", "a:test_x[2]", "a:TestGo/one", "a:doc (line 3)", "a:hidden")
	after := tests("a:kept", "b:moved", "a:test_x[one]", "a:TestGo/first", "a:doc (line 9)", "a:unrelated")
	require.Equal(t, tests("a:test_x[2]", "a:hidden"), Vanished(before, after))
}

func TestAVanishedTestIsExplainedByItsNameLeavingTheCode(t *testing.T) {
	change := Change{Files: []File{
		edit{tsFile, "'taxes %d'", "'adds tax to %d'", ""}.apply(t, "\n"),
		edit{jsFile, "'app'", "'server'", ""}.apply(t, "\n"),
		edit{pyFile, "test_total", "test_sum", ""}.apply(t, "\n"),
	}}
	left := Unexplained(tests("cart:taxes 100", ":app greets", "tests.test_cart:test_total", "tests.test_cart:test_total_again", "cart:adds prices"), change)
	require.Equal(t, "tests of track web ran without this change, and do not run with it: tests.test_cart > test_total_again, cart > adds prices",
		NoLongerRun("web", left).String())
}
