package web

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/internal/rules/bead"
	"railyard/internal/yard/ops"
	"railyard/test/rig"
)

func TestTheAPIGivesTheLogOfAFailedMergeTest(t *testing.T) {
	t.Parallel()
	s := serve(t, rig.Options{
		Test:   `test ! -e bug || { printf -- '--- FAIL: TestSum (0.00s)\n    wanted 2\nFAIL\nFAIL\tshop\t0.1s\n'; exit 1; }`,
		Config: "limits: {attempts: 1}", Agent: `[ "$RY_PHASE" = implement ] || exit 0; if [ -e bug ]; then rm bug; else touch bug; fi; ` + rig.Finish,
	})
	id := s.Create("bad")
	route := "GET /api/beads/" + id + "/tests"
	s.expect(http.StatusNotFound, route, "")
	s.Try("work")

	page := call[ops.TestLogPage](s, route, "")
	require.Len(t, page.Lines, 4)
	require.Equal(t, "wanted 2", page.Run.Failed[0].Output)
	page = call[ops.TestLogPage](s, route+"?after=3", "")
	require.Len(t, page.Lines, 1)
	require.Empty(t, page.Run.Failed)
	s.expect(http.StatusBadRequest, route+"?after=x", "")

	// Once the work is done anew, those tests say nothing about it.
	s.shows("/beads/"+id, "1 test failed")
	s.Configure(rig.Options{Config: "merge: {mode: manual}"})
	s.Ry("bead", "retry", id)
	s.Exits(3, "work")
	require.Empty(t, s.RequireBead(id, bead.Review, 0).FailedTests)
	require.NotContains(t, s.shows("/beads/"+id), `id="failure"`)
}
