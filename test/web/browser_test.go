package web

import (
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/require"

	"railyard/internal/rules/bead"
	"railyard/internal/store"
	"railyard/internal/yard/ops"
	"railyard/test/rig"
)

func TestABeadIsTakenFromIdeaToFollowUpInTheBrowser(t *testing.T) {
	t.Parallel()
	s := serve(t, rig.Options{Agent: planning, Config: "workflow: {default: simple, gates: [plan]}"})
	s.Write(filepath.Join(s.Shared, "implement.sh"), "echo setting out\n"+rig.Await("watched")+"echo halfway there\n"+rig.Await("seen")+inTwoSteps)
	tab := s.signIn()
	s.Spawn("yardmaster")
	s.Spawn("engine", "start")

	tab.see("h1", "Overview")
	tab.shortcut("n")
	tab.do(chromedp.KeyEvent("Lay track\r"))
	tab.see("h1", "Lay track")
	id := tab.beadShown()
	tab.typeInto("#remark", "half a thought")
	tab.see("#gated", "Lay the track.")
	require.Equal(t, "half a thought", tab.eval("document.activeElement.value"), "an update keeps the focus and what was typed")

	tab.press("#why form button")
	tab.press("#why a[href^='/runs/']")
	tab.see("#log", "setting out")
	s.Signal("watched")
	tab.see("#log", "halfway there")
	tab.press("#log .kind-prompt summary")
	tab.see("#log .kind-prompt pre", "Lay the track.")
	s.Signal("seen")
	tab.see(".top .pill", "unfinished")
	require.Equal(t, "2", tab.eval("document.getElementById('log').innerText.split('halfway there').length"), "a line is shown once")

	tab.visit("/beads/" + id)
	tab.see("h1 .pill", "done")
	tab.see("#plan", "2 of 2 done")
	tab.typeInto("#plan select", "III") // each press picks the next iteration
	tab.see("#plan", "1 of 2 done")
	tab.see("#plan", "the building")
	tab.press(".tree .tree a")
	tab.see("#viewer", "The ground is firm.")
	tab.press("#viewer .tabs a")
	tab.see("#viewer", "The ground is soft.")
	tab.do(chromedp.KeyEvent(kb.Escape))
	tab.press("#changes summary")
	tab.see(".file .added", "a built repository")

	tab.visit("/workspaces")
	tab.press("#workspace-" + id + " .pin button")
	tab.see("#workspace-"+id, "Unpin")
	require.Equal(t, bead.KeepPinned, rig.JSON[[]ops.Workspace](s.Yard, "workspace", "list")[0].Policy)
	tab.press("#clean")
	tab.see("#viewer", "It is pinned")

	s.Write(filepath.Join(s.Shared, "implement.sh"), rig.Finish)
	tab.visit("/runs/" + call[[]store.Run](s, "GET /api/runs", "")[0].ID)
	tab.press("a[href$=follow-up]")
	tab.typeInto("#follow-up", "Add a siding")
	tab.submit()
	tab.see("h1", "Add a siding")
	tab.see("h1 .pill", "done")
	require.Equal(t, []string{id, tab.beadShown()}, s.Landings())
}

func TestPagesStayInertLiveAndWithinAPhonesWidth(t *testing.T) {
	t.Parallel()
	const markup = `<img src=/none onerror=document.title=1><script>document.title=1</script>`
	const document = markup + "\n\n[link](javascript:document.title=1) ![picture](/none) <b id=log>bold</b>"
	s := serve(t, rig.Options{Agent: `cat "$SHARED/text"; cp "$SHARED/text" '<img src=none>'; ry doc put $RY_BEAD scratchpad "$SHARED/text"
		ry progress $RY_BEAD "$(cat "$SHARED/text")" --next ask_user`})
	s.Write(filepath.Join(s.Shared, "text"), document)
	id := s.Create(markup, "--description", document)
	s.Create("waits", "--blocked-by", id)
	s.Create(markup, "--draft")
	s.Tell("human", markup, document)
	s.Exits(3, "work", "--engines", "1")
	run := call[[]store.Run](s, "GET /api/runs", "")[0].ID

	tab := s.signIn()
	tab.resize(phone)
	for _, path := range []string{"/", "/board", "/board?view=list", "/plan", "/runs", "/runs/" + run, "/messages", "/workspaces", "/costs?by=bead", "/beads/" + id} {
		tab.visit(path)
		tab.see("main", markup)
		require.Equal(t, "0", tab.eval(`document.querySelectorAll("main :is(img, script, b#log, [href^=javascript])").length`), path)
		require.Equal(t, "true", tab.eval("document.documentElement.scrollWidth <= innerWidth"), "%s is wider than a phone", path)
	}
	tab.press(".tree a")
	tab.see("#viewer", markup)
	tab.do(chromedp.KeyEvent(kb.Escape))
	tab.see("#why", "Its agent has a question")
	tab.typeInto("#remark", "Yes\t\r")
	tab.see("h1 .pill", "ready")

	tab.shortcut("g", "b")
	tab.see("h1", "Board")
	tab.shortcut("/", "w", "a", "i")
	tab.see("tbody tr:only-child", "waits")
	require.Empty(t, tab.takeComplaints())

	// The page says when its server is gone, and then catches up with what it missed.
	s.restart(func() {
		tab.see("#offline", "Not connected")
		s.Create("waits too")
	})
	tab.see("tbody", "waits too")
	tab.do(chromedp.Navigate("about:blank")) // or it would also see this server go, which ends before the browser
	tab.forgive("net::ERR_")
}
