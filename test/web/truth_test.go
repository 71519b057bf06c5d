package web

import (
	"net/url"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/require"

	"railyard/internal/rules/bead"
	"railyard/internal/yard/ops"
	"railyard/test/rig"
)

// restart ends the server, and after a while starts another at the same address.
func (s *site) restart(meanwhile func()) {
	s.T.Helper()
	require.NoError(s.T, s.server.Process.Signal(syscall.SIGTERM))
	s.server.Exit()
	meanwhile()
	s.listen(must(url.Parse(s.URL)).Port())
}

func TestThePagesClaimOnlyWhatHappened(t *testing.T) {
	t.Parallel()
	s := serve(t, rig.Options{Agent: rig.ByTitle, Config: "merge: {mode: manual}", Files: map[string]string{".gitignore": ".env\n"}})
	outer := s.Create("outer", "--type", "epic")
	inner := s.Create("inner", "--type", "epic", "--parent", outer)
	cheap := s.Task("cheap", `echo '{"type":"usage","cost_usd":0.004}'; echo secret > .env; touch cheap; finish`, "--parent", inner)
	unpriced := s.Task("unpriced", `echo $N > unpriced; finish`, "--parent", outer)
	s.Exits(3, "work", "--engines", "2")

	tab := s.signIn()
	tab.costsAreHonest(outer, cheap)
	tab.rejectIsBoundToTheCommitShown(unpriced)
	tab.unreadWordsStandBesideApprove(cheap, unpriced)
	tab.cleanUpRemovesWhatItShowed(cheap, unpriced)
	tab.aLostAnswerMakesNoSecondBead()
	tab.theOverviewListsWhatTheReportDoes()
	tab.aPageWithoutItsServerSaysSo()
}

func (t *tab) costsAreHonest(outer, cheap string) {
	t.visit("/costs?by=epic")
	require.Regexp(t.T, `\$0\.004$`, t.text("tr:has([href$="+t.Bead(cheap).Parent+"]) td:last-child"))
	require.Equal(t.T, "$0.004 + unknown", t.text("tr:has([href$="+outer+"]) td:last-child"))
	t.see(".stats", "$0.004 + unknown")
	t.see(".chart", "$0.004 + unknown")
	t.fits("costs")
	t.visit("/beads/" + outer)
	t.see("#details", "$0.004 + unknown")
	t.visit("/board?q=unpriced")
	t.see("tbody", "unknown")
}

func (t *tab) rejectIsBoundToTheCommitShown(id string) {
	t.visit("/beads/" + id)
	t.choose("#why", "Reject")
	t.typeInto("#reject textarea", "Too small")
	t.Ry("reject", id, "--reason", "Someone else was quicker")
	t.Exits(3, "work", "--engines", "1")
	t.see("#which-changes", "You last reviewed")
	t.submit()
	t.see("#reject .refusal", "look again before rejecting")
	t.RequireBead(id, bead.Review, 0)
	t.do(chromedp.KeyEvent(kb.Escape))
	t.until("document.querySelector('#reject [name=shown]').value == %q", t.Bead(id).Commit)
	require.Equal(t.T, "Too small", t.eval("document.querySelector('#reject textarea').value"))
	t.forgive("status of 409")
}

func (t *tab) unreadWordsStandBesideApprove(id, other string) {
	t.shortcut("r")
	t.see("h1", "cheap")
	t.typeInto("#remark", "Mind the gap")
	t.submit()
	t.see("#why #unread", "Mind the gap")
	t.see("#remarks .pill", "unread")
	t.fits("unread")
	t.choose("#why", "Approve anyway")
	t.see("h1 .pill", "merging")

	// What is being typed outlasts the landing, which takes its form away.
	t.typeInto("#remark", "half a thought")
	t.Ry("switch", id)
	t.see("h1 .pill", "done")
	require.Equal(t.T, "follow-up: half a thought", t.eval("document.activeElement.id + ': ' + document.activeElement.value"))

	t.choose(".top", "Next to review")
	t.see("h1", "unpriced")
	t.pick("#which-changes select", "The whole change")
	t.see(".file .pill", "added")
	t.click(newLine("unpriced", 1), onCode)
	t.typeInto(".composer textarea", "half a comment")
	t.Ry("approve", other)
	t.Ry("switch", other)
	t.see("#rescued", "The comment on unpriced:1")
	require.Equal(t.T, "half a comment", t.eval("document.activeElement.value"))
	t.fits("rescued")
	t.visit("/review")
	t.see("main", "No bead matches")
	t.forgive("status of 409") // the page may have asked for a diff just as it was replaced
}

func (t *tab) cleanUpRemovesWhatItShowed(first, second string) {
	path := func(id string) string { return rig.JSON[ops.Workspace](t.Yard, "workspace", "path", id).Path }
	firstPath, secondPath := path(first), path(second)
	t.Ry("workspace", "policy", second, "manual")
	t.Configure(rig.Options{Agent: rig.ByTitle, Config: "workspaces: {finished: 1ms}"})
	t.visit("/workspaces")
	t.fits("workspaces")
	t.press("#clean")
	t.see("#viewer", "Remove 1 workspace?")
	t.see("#viewer", "saved nowhere: .env")
	t.fits("clean-up")
	t.Ry("workspace", "policy", second, "auto")
	t.choose("#viewer", "Remove, and free")
	t.see("#toasts", "Removed 1 workspace")
	require.NoDirExists(t.T, firstPath)
	require.DirExists(t.T, secondPath, "it fell due after the preview")

	t.choose("#workspace-"+second, "Remove…")
	t.see("#viewer", "unpriced")
	t.Ry("workspace", "policy", second, "pinned")
	t.choose("#viewer", "Remove, and free")
	t.see("#toasts", "Removed nothing. Kept "+second+": it is pinned")
	t.fits("toast")

	// The dialog can be closed even where it has nothing to show.
	t.eval("document.getElementById('clean').search = '?bead=" + first + "', document.getElementById('clean').click()")
	t.see("#viewer .refusal", "has no workspace")
	t.fits("viewer-refusal")
	t.press("#viewer [data-close]")
	t.until("!document.querySelector('dialog[open]')")
	t.forgive("status of 404")
}

// loseNextAnswer lets the next change reach the server, and then fails as a broken connection does.
const loseNextAnswer = `(real => window.fetch = async (address, options) => {
	const response = await real(address, options);
	if (options?.method != "POST") return response;
	window.fetch = real;
	throw new TypeError("Failed to fetch");
})(window.fetch.bind(window))`

func (t *tab) aLostAnswerMakesNoSecondBead() {
	t.visit("/board")
	t.resize(phone)
	t.eval(loseNextAnswer)
	t.shortcut("n")
	t.do(chromedp.KeyEvent("Only once\r"))
	t.see("#new-bead .refusal", "safe to send it again")
	t.fitsOn(phone, "lost-answer")
	t.resize(laptop)
	t.restart(func() {})
	t.submit()
	t.see("h1", "Only once")
	require.Equal(t.T, []string{t.beadShown()}, t.listed("/api/beads?q=once"))

	// Nor does a form act on a bead that has moved on since it was opened.
	id := t.beadShown()
	t.choose(".top", "Cancel bead")
	t.see("#cancel", id)
	t.Ry("bead", "update", id, "--status", "blocked", "--reason", "wanted after all")
	t.submit()
	t.see("#cancel .refusal", "is now blocked")
	t.Ry("bead", "update", id, "--status", "cancelled")
	t.forgive("net::ERR_|status of 409")
}

func (t *tab) theOverviewListsWhatTheReportDoes() {
	t.SQL("UPDATE messages SET acknowledged = 1")
	t.visit("/")
	t.see("#needs", "Nothing needs you")
	t.Ry("pause")
	t.Tell("human", "A note", "for later")
	t.see("#needs", "The yard is paused")
	t.see("#needs", "1 unread message")
	require.NotContains(t.T, t.text("#needs"), "Nothing needs you")
	require.Equal(t.T, "stopped", t.text(".state .pill"))
	t.fits("overview-paused")
	t.choose(".state", "Unpause")
	t.see("#toasts", "the yard is stopped")
}

func (t *tab) aPageWithoutItsServerSaysSo() {
	t.Spawn("engine", "start")
	t.visit("/engines")
	t.see(".state .pill", "running")
	t.see("tbody", "Restart")
	t.fits("engines")
	t.restart(func() {
		t.see(".state .pill", "unknown")
		require.Equal(t.T, "unknown", t.text(".state .pill, .state form"))
		require.NoError(t.T, os.Remove(filepath.Join(t.Status().State, "web.token")))
	})
	t.see("#signed-out", "token has been replaced")
	require.Empty(t.T, t.text("#offline"))
	t.fits("signed-out")

	t.visit("/board?status=done#search")
	t.typeInto("[name=token]", "wrong\r")
	t.see(".refusal", "That is not this yard's token")
	t.fits("sign-in")
	t.typeInto("[name=token]", "Dashboard: "+t.Link()+" \r")
	t.see("h1", "Board")
	require.Equal(t.T, t.URL+"/board?status=done#search", t.eval("location.href"))
	t.do(chromedp.Navigate("about:blank"))
	t.forgive("net::ERR_|status of 401")
}
