package web

import (
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/require"

	"railyard/internal/rules/bead"
	"railyard/internal/store"
	"railyard/internal/yard/ops"
	"railyard/test/rig"
)

var loginPlanner = `echo reading the repository
grep -q 'never ends' "$PROMPT" && { ` + rig.Await("never") + `}
` + rig.Await("plan") + `ry bead import - <<'END'
beads:
  - {key: login, title: Login, type: epic}
  - {key: jwt, parent: login, title: Issue tokens, acceptance: A token verifies, description: "\nUse RS256"}
  - {key: page, title: Login page, acceptance: It logs in}
END`

func TestARequestIsPlannedEditedAndPublishedInTheBrowser(t *testing.T) {
	t.Parallel()
	s := serve(t, rig.Options{Agent: loginPlanner})
	tab := s.signIn()
	tab.shortcut("g", "p")
	tab.typeInto("#request", "This never ends")
	tab.submit()
	tab.see("[data-busy]", "reading the repository")
	require.Contains(t, s.expect(409, "POST /api/plan", `{"request": "another"}`), "still at work")
	require.Contains(t, s.expect(409, "POST /api/plan/publish", ""), "still at work")
	tab.fits("planning")
	tab.choose("#stop-planner", "Stop")
	tab.see("main summary .pill", "stopped")
	require.NotNil(t, call[[]store.Run](s, "GET /api/runs", "")[0].EndedAt)

	tab.typeInto("#request", "Add login")
	tab.submit()
	tab.see("[data-busy]", "Add login")
	s.Signal("plan")
	tab.see("main summary .pill", "done")
	tab.see(".drafts .drafts", "Issue tokens")
	id := map[string]string{}
	for _, b := range call[ops.Plan](s, "GET /api/plan", "").Beads {
		id[b.Title] = b.ID
	}
	epic, tokens, page := id["Login"], id["Issue tokens"], id["Login page"]

	tab.choose("#draft-"+page, "Edit")
	tab.typeInto("#viewer [name=title]", kb.End+" in React")
	tab.pick("#viewer [name=parent]", "Login")
	tab.typeInto("#viewer [type=checkbox][value="+tokens+"]", " ")
	tab.fits("draft-editor")
	tab.choose("#viewer", "Save")
	tab.see("#draft-"+epic+" #draft-"+page, "After Issue tokens")

	// A cycle is refused whole, and what was typed stays.
	tab.choose("#draft-"+tokens, "Edit")
	tab.see("#viewer", "Login page in React")
	tab.typeInto("#viewer [type=checkbox][value="+page+"]", " ")
	tab.typeInto("#viewer [name=title]", kb.End+" quickly\r")
	tab.see("#viewer .refusal", "cycle")
	require.Equal(t, "Issue tokens", s.Bead(tokens).Title)
	description := s.Bead(tokens).Description
	tab.typeInto("#viewer [type=checkbox][value="+page+"]", " ")
	tab.choose("#viewer", "Save")
	tab.see("#draft-"+tokens, "Issue tokens quickly")
	require.Equal(t, description, s.Bead(tokens).Description)

	tab.choose("#draft-"+epic, "Add child")
	tab.do(chromedp.KeyEvent("A whim\r"))
	tab.see("#draft-"+epic+" .drafts", "A whim")
	tab.see("#faults", "has no acceptance criteria")
	tab.fits("plan")
	tab.choose("#draft-"+epic+" li:last-child", "Edit")
	tab.choose("#viewer", "Drop")

	tab.choose("#drafts > header", "Publish 3 drafts")
	tab.see("#toasts", "Published 3 beads")
	tab.see("#drafts", "No drafts")
	b := s.Bead(page)
	require.Equal(t, []any{"Login page in React", bead.Open, epic, []string{tokens}}, []any{b.Title, b.Status, b.Parent, b.BlockedBy})

	// An epic that is published takes children too.
	tab.visit("/beads/" + epic)
	tab.choose(".top", "Add child")
	tab.do(chromedp.KeyEvent("Log out\r"))
	tab.see("h1", "Log out")
	b = s.Bead(tab.beadShown())
	require.Equal(t, []any{epic, true}, []any{b.Parent, b.Ready})
	tab.forgive("status of 409")
}
