package web

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"railyard/internal/rules/bead"
	"railyard/internal/store"
	"railyard/test/rig"
)

const untidyChange = `printf 'first\n\nthird\n'
seq 6000 > a.lock; seq 600 > long.txt; git mv before.txt after.txt; rm gone.txt; sed 1d old.txt > new.txt; rm old.txt
printf 'one\r\ntwo\r\n' > windows.txt; printf 'is\342\200\213admin\n' > zero.txt
mkdir 'plan b'; echo note > 'plan b/notes.txt'; : > 'plan b/empty.txt'; echo 'KEY=1' > .env; git add -f .env
{ echo '| Name | Responsibility | Considerations | Recommendation | Implementation |'; echo '|-|-|-|-|-|'
  echo '| a | a long sentence that has to wrap somewhere in this narrow column | b | c | d |'; echo; seq -f '- item %g' 80; } | ry doc put $RY_BEAD scratchpad
finish --explain 'The key is made up'`

func TestADiffAndALogHideNothing(t *testing.T) {
	t.Parallel()
	s := serve(t, rig.Options{Agent: rig.ByTitle, Config: "merge: {mode: manual}", Files: map[string]string{
		"before.txt": "it keeps its content\n", "gone.txt": "farewell\n", "windows.txt": "one\ntwo\n",
		"old.txt": "dropped\n" + strings.Repeat("kept\n", 9),
	}})
	epic := s.Create("everything", "--type", "epic")
	id := s.Task("untidy", untidyChange, "--parent", epic)
	s.Exits(3, "work", "--engines", "1")
	s.Git("config", "--global", "diff.noprefix", "true")

	tab := s.signIn()
	tab.visit("/beads/" + id)
	tab.see(file("zero.txt")+" .added", "isU+200Badmin")
	tab.see(file("plan b/notes.txt"), "note")
	tab.see(file("plan b/empty.txt"), "added")
	tab.see(file("after.txt"), "before.txt → after.txt")
	tab.see(file("after.txt")+" .pill", "renamed")
	tab.see(file("gone.txt")+" .pill", "deleted")
	tab.see(file("windows.txt")+" .pill", "LF → CRLF")
	require.Equal(t, "oneCR|twoCR", tab.text(file("windows.txt")+" .added"))
	require.Equal(t, "a.lock|long.txt", tab.text(".file:has([data-src]) .name"))
	tab.click(file("new.txt")+" .removed", onCode)
	tab.comment("A removed line of a renamed file", file("new.txt")+" .removed")
	tab.see(".comment.placed", "old.txt:1, before the change")
	tab.see("#findings", "The key is made up")
	tab.see("#findings li", ".env")
	tab.fits("diff")
	tab.press(file("a.lock") + " summary")
	for _, left := range []string{"4001 more lines", "2001 more lines", "1 more line"} {
		tab.see(file("a.lock")+" .rest:not([open]) > summary", left)
		tab.press(file("a.lock") + " .rest:not([open]) > summary")
	}
	tab.see(newLine("a.lock", 6000), "6000")

	tab.visit("/beads/" + id)
	tab.press(".tree a")
	tab.see("#viewer th", "Responsibility")
	tab.fitsOn(phone, "document")
	const brokenWords = `[...document.querySelectorAll("#viewer th")].filter(th => (r => (r.selectNodeContents(th), r.getClientRects().length > 1))(new Range)).length`
	require.Equal(t, "0", tab.eval(brokenWords))
	tab.eval("document.getElementById('viewer').scrollTop = 1e6")
	tab.fits("document-end")

	tab.visit("/runs/" + call[[]store.Run](s, "GET /api/runs", "")[0].ID)
	const blankHeight = `(e => e.nextElementSibling.innerText == "" && e.nextElementSibling.offsetHeight == e.offsetHeight)([...document.querySelectorAll(".plain")].find(e => e.innerText == "first"))`
	require.Equal(t, "true", tab.eval(blankHeight))

	// An epic's diff, once open, follows its children.
	tab.visit("/beads/" + epic)
	tab.press("#changes summary")
	tab.see("#changes", "untidy")
	s.Task("later", "echo more > later.txt; finish", "--parent", epic)
	s.Exits(3, "work", "--engines", "1")
	tab.see(file("later.txt"), "more")
	require.Empty(t, tab.text("[data-comment]"))
}

// backlog has a chain whose first bead also blocks its last, then 25 beads that are done, and then 300 without links.
func backlog() string {
	var beads strings.Builder
	beads.WriteString(`beads:
- {key: line, title: Branch line, type: epic}
- {key: survey, title: Survey the ground, parent: line}
- {key: lay, title: Lay the track, parent: line, blocked_by: [survey]}
- {key: signal, title: Put up signals, parent: line, blocked_by: [survey]}
- {key: open, title: Open the line, parent: line, blocked_by: [survey, lay, signal]}
- {key: party, title: Hold a party when the whole line is open at last, blocked_by: [line, survey]}
- {key: old, title: An old wish}
`)
	for i := range 325 {
		fmt.Fprintf(&beads, "- {title: Chore %d, status: %s}\n", i, map[bool]bead.Status{true: bead.Done, false: bead.Open}[i < 25])
	}
	return beads.String()
}

// behindABead counts the points of arrows that lie within a bead's box.
const behindABead = `[...document.querySelectorAll(".edge")].flatMap(e => Array.from({length: 40}, (_, i) =>
	e.getPointAtLength(e.getTotalLength() * (i + 0.5) / 40).matrixTransform(e.getScreenCTM()))).filter(p =>
	[...document.querySelectorAll(".node rect")].map(n => n.getBoundingClientRect()).some(r => p.x > r.left + 2 && p.x < r.right - 2 && p.y > r.top && p.y < r.bottom)).length`

func TestListsLeaveNothingOut(t *testing.T) {
	t.Parallel()
	s := serve(t, rig.Options{})
	s.Write("backlog.yaml", backlog())
	s.Ry("bead", "import", "backlog.yaml")
	tab := s.signIn()
	tab.theGraphShowsEpicsAndNoFalseArrow()
	tab.theBoardFindsEveryBead()
	tab.everyMessageCanBeReached()
}

func (t *tab) theGraphShowsEpicsAndNoFalseArrow() {
	t.visit("/board?view=graph")
	t.see(".card > header", "without dependencies left out")
	require.Equal(t.T, "6 1 11", t.eval("['.node', '.node.container', '.edge[marker-end]'].map(s => document.querySelectorAll(s).length).join(' ')"))
	require.Equal(t.T, "0", t.eval(behindABead))
	require.Equal(t.T, "true", t.eval("[...document.querySelectorAll('.node')].every(n => n.getBBox().width == n.querySelector('rect').getBBox().width)"), "no title leaves its box")
	t.fits("graph")
}

func (t *tab) theBoardFindsEveryBead() {
	old := t.listed("/api/beads?q=wish")[0]
	t.Ry("complete", old, "granted")
	t.visit("/board")
	t.see(".columns > section:last-child .bead:first-of-type", "An old wish")
	require.Equal(t.T, "true", t.eval("(c => c.scrollWidth <= c.clientWidth && c.firstElementChild.offsetTop == c.lastElementChild.offsetTop)(document.querySelector('.columns'))"), "all columns fit")
	t.fits("board")
	t.choose(".columns", "All done")
	t.see("tbody tr:first-child", "An old wish")
	t.visit("/board?status=done&limit=13")
	t.choose("main", "Older beads")
	t.see("tbody tr:last-child", "Chore 0")
	require.Equal(t.T, "13", t.eval("document.querySelectorAll('tbody tr').length"))

	t.visit("/board?parent=" + t.listed("/api/beads?type=epic")[0])
	t.see("#parent-filter", "Branch line")
	t.pick("#filters [name=status]", "waiting")
	t.until("document.querySelectorAll('tbody tr').length == 3")
	require.Equal(t.T, "Open the line|Put up signals|Lay the track", t.text("tbody a"))
	t.fits("board-filtered")
	t.choose("#filters", "Columns")
	t.see(".columns h2", "Waiting 3")
	t.choose("#parent-filter", "Show all beads")
	t.see(".columns h2", "Waiting 5")
}

func (t *tab) everyMessageCanBeReached() {
	for i := range 101 {
		t.expect(200, "POST /api/messages", fmt.Sprintf(`{"to": "human", "subject": "Note %d."}`, i))
	}
	t.visit("/messages")
	t.choose("main", "More messages")
	t.see(".message", "Note 100.")
	t.Tell("yardmaster", "From me", "")
	t.choose(".top", "New message")
	t.eval("document.querySelector('#compose [name=to]').value = 'broadcast'")
	t.do(chromedp.KeyEvent("To all\r"))
	t.see("h1", "To all")
	t.choose(".message", "Mark read")
	t.until("!document.querySelector('.message.unread')")
	require.Len(t.T, t.Inbox(), 101)

	t.visit("/messages?all=true")
	t.see(".message:has(.is-unread)", "From me")
	t.choose("main", "Older messages")
	t.see(".message", "Note 0.")
	t.fits("messages")
}
