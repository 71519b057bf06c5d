package web

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/internal/rules/bead"
	"railyard/test/rig"
)

// twoFailures is a suite whose hunts wait for a signal. Two of its tests fail with the file "bad", or once the signal "red" is given.
var twoFailures = `echo 'the first line'; echo; seq 1500
[ -z "$RY_TESTS" ] || { ` + rig.Await("hunt") + `}
echo '<testsuite><testcase classname="sums" name="adds"/><testcase classname="sums" name="carries"/></testsuite>' > results.xml
[ -e bad ] || [ -e "$SHARED/red" ] || exit 0
echo '<testsuite><testcase classname="sums" name="adds"><failure>want *4*
  got &lt;5&gt;</failure></testcase><testcase classname="sums" name="carries"><failure>lost the one</failure></testcase></testsuite>' > results.xml
exit 1
`

func TestThePagesShowHuntsStacksAndFailedTests(t *testing.T) {
	t.Parallel()
	s := serve(t, rig.Options{
		Tracks: `[{name: main, test: sh suite.sh, retest: sh suite.sh, results: results.xml}]`,
		Config: "limits: {attempts: 1}\nmerge: {slots: 2, stack: true}", Files: map[string]string{"suite.sh": twoFailures},
	})
	good, bad := s.HandIn("good", "touch good"), s.HandIn("bad", "touch bad")
	onTop := s.Create("on top", "--blocked-by", good)
	s.Signal("red")
	s.Spawn("yardmaster")
	s.Spawn("engine", "start")

	tab := s.signIn()
	tab.shortcut("g", "q")
	tab.see("#slots", "of 2 in use")
	tab.see("#slots", "hunt with 2 tests")
	tab.see("#slots code", "sums > adds")
	tab.see("#queued-"+onTop, "stacked on "+good)
	tab.fits("queue")
	tab.visit("/beads/" + onTop)
	tab.see("#details", good)

	s.Signal("hunt")
	tab.visit("/")
	tab.see("#needs b", "fails its own tests")
	tab.see("#needs pre", "got <5>")
	require.NotContains(t, tab.text("#needs b"), "got <5>")
	tab.fits("red-base")
	tab.choose("#needs", "Failed tests")
	tab.see("#failure", "2 tests failed")
	tab.see(".strip", "The base alone")
	tab.visit("/messages")
	tab.see(".message pre", "want *4*")

	require.NoError(t, os.Remove(filepath.Join(s.Shared, "red")))
	s.Ry("resume")
	tab.visit("/beads/" + bad)
	tab.see("h1 .pill", "blocked")
	tab.see("#failure", "2 tests failed")
	require.Equal(t, "sums > adds|sums > carries", tab.text("#failure summary code"))
	tab.see("#failure pre", "want *4*\n  got <5>")
	tab.fits("blocked")
	tab.choose("#failure", "Whole log")
	tab.see("body > pre", "the first line\n\n1\n2\n")
	tab.see("body > pre", "\n1500\n")

	// The names outlast the log.
	s.AwaitStatus(onTop, bead.Done)
	s.SQL("DELETE FROM test_runs")
	tab.visit("/beads/" + bad)
	tab.see("#failure pre", "sums > carries")
	tab.forgive("favicon|status of 404")
}
