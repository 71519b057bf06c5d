package e2e

import (
	"encoding/json"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"railyard/internal/rules/bead"
	"railyard/test/rig"
)

// longSuite prints more than a prompt or a page holds, and fails two tests while the file "bug" exists.
const longSuite = `echo THE START; echo; seq -f 'ok   a test that passes and is number %g' 1200
[ -e bug ] || exit 0
echo '<testsuite><testcase classname="cart" name="sums"><failure>wanted 2</failure></testcase>
<testcase classname="cart" name="rounds"><failure>wanted 3</failure></testcase></testsuite>' > out.xml
echo THE END; exit 1
`

func TestAReturnedBeadIsShownItsFailedTestsAndCanReadTheWholeLog(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{
		Agent: rig.ByTitle, Files: map[string]string{"suite.sh": longSuite, ".gitignore": "out.xml\n"},
		Tracks: `[{name: main, test: sh suite.sh, results: out.xml}]`,
	})
	id := y.Task("cart", `if [ $N = 1 ]; then touch bug cart; ry complete $RY_BEAD "THE FIRST SUMMARY"; exit; fi
		ry logs $RY_BEAD --tests > "$SHARED/log"; touch "$SHARED/back"
		`+rig.Await("go")+`rm bug; finish`)
	assert.Contains(t, y.Exits(1, "logs", id, "--tests"), "has failed no merge test")
	work := y.Spawn("work")
	y.AwaitFile("back")

	prompt := y.Starts(id)[1].Prompt
	assert.True(t, strings.HasPrefix(prompt, "## Why the last attempt failed\n\n    2 tests failed:\n    - cart > sums\n    - cart > rounds\n"), prompt)
	assert.Regexp(t, `(?s)=== cart > sums\s+wanted 2.*=== cart > rounds\s+wanted 3.*ry logs `+id+` --tests.*THE FIRST SUMMARY.*describe the whole change`, prompt)
	assert.NotContains(t, prompt, "a test that passes")
	assert.Equal(t, 1, strings.Count(prompt, "2 tests failed"))

	log := y.Ry("logs", id, "--tests")
	assert.True(t, strings.HasPrefix(log, "THE START\n\nok "))
	assert.True(t, strings.HasSuffix(log, "1200\nTHE END\n"))
	assert.Equal(t, log, y.Read(y.Shared+"/log"), "the agent reads the same")
	assert.Contains(t, y.Ry("bead", "show", id), "Failed tests\n  cart > sums\n  cart > rounds\n")

	a := connect(t, y, func(*exec.Cmd) {})
	var page struct {
		Log  string
		Last int `json:"last_line"`
		More bool
	}
	var pages []string
	for page.More = true; page.More; pages = append(pages, page.Log) {
		require.NoError(t, json.Unmarshal([]byte(a.use("read_test_log", `{"id": %q, "after": %d}`, id, page.Last)), &page))
	}
	assert.Len(t, pages, 2)
	assert.Equal(t, log, strings.Join(pages, ""))
	a.refused("read_test_log", `{"id": "nothing"}`)

	y.Signal("go")
	require.Zero(t, work.Exit())
	y.RequireBead(id, bead.Done, 1)
	y.SQL("DELETE FROM test_runs")
	assert.Contains(t, y.Exits(1, "logs", id, "--tests"), "older than logs.retention")
}
