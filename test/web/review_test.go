package web

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/require"

	"railyard/internal/rules/bead"
	"railyard/internal/store"
	"railyard/test/modelserver"
	"railyard/test/rig"
)

// How far from a line's left edge its number and its code are.
const (
	onNumber = 30
	onCode   = 130
)

func file(path string) string { return fmt.Sprintf(".file[data-path='%s']", path) }

func newLine(path string, n int) string { return fmt.Sprintf("%s .line[data-new='%d']", file(path), n) }

func (t *tab) click(selector string, inset float64, options ...chromedp.MouseOption) {
	t.T.Helper()
	x, y := t.point(selector, inset)
	t.do(chromedp.MouseClickXY(x, y, options...))
}

func (t *tab) drag(from, to string) {
	t.T.Helper()
	x, y := t.point(from, onNumber)
	t.do(chromedp.MouseEvent(chromedp.MousePressed, x, y, chromedp.ButtonLeft, chromedp.ClickCount(1)))
	x, y = t.point(to, onNumber)
	t.do(chromedp.MouseEvent(chromedp.MouseMoved, x, y, chromedp.ButtonLeft), chromedp.MouseEvent(chromedp.MouseReleased, x, y, chromedp.ButtonLeft, chromedp.ClickCount(1)))
}

// comment fills in the form that is open, and waits for the comment to show under a line.
func (t *tab) comment(text, under string) {
	t.T.Helper()
	t.typeInto(".composer textarea", text)
	t.submit()
	t.see(under+" + .comment", text)
}

func TestFiveCommentsOnThreeFilesReachOneResumedRunOfClaudeCode(t *testing.T) {
	t.Parallel()
	claude := modelserver.Claude(t)
	model := modelserver.Start(t,
		modelserver.Step{Text: "My first thought.", Shell: `seq -f 'api line %g' 30 > api.go; seq -f 'page line %g' 9 > page.js; echo 'a changed repository' > README
			ry complete "$RY_BEAD" "Add login"`},
		modelserver.Step{Text: "Done."},
		modelserver.Step{Text: "My second thought.", Shell: `{ echo header; sed 's/line 3$/line three/' api.go; } > new; mv new api.go; ry complete "$RY_BEAD" "Address the review"`},
		modelserver.Step{Text: "Done."},
		modelserver.Step{Shell: `echo more >> page.js; ry complete "$RY_BEAD" "Follow up"`},
		modelserver.Step{Text: "Done."})
	s := serve(t, rig.Options{Env: model.Env(), Config: fmt.Sprintf("agent: {runtime: claude, command: %q}\nmerge: {mode: manual}", claude)})
	id := s.Create("Add login")
	s.Exits(3, "work", "--engines", "1")

	tab := s.signIn()
	tab.see("#needs", "Add login")
	tab.shortcut("r")
	tab.see("h1", "Add login")
	tab.click(newLine("api.go", 3), onCode)
	tab.comment("Spell the number out", newLine("api.go", 3))
	tab.drag(newLine("api.go", 20), newLine("api.go", 22))
	tab.comment("Explain these three", newLine("api.go", 22))
	tab.click(newLine("page.js", 6), onNumber)
	tab.click(newLine("page.js", 5), onNumber, chromedp.ButtonModifiers(kb.ModifierShift))
	tab.comment("Join them", newLine("page.js", 6))
	tab.press(file("page.js") + " [data-comment]")
	tab.do(chromedp.KeyEvent("9"))
	tab.comment("A typo", newLine("page.js", 9))
	tab.click(file("README")+" .removed", onCode)
	tab.comment("Keep the old title", file("README")+" .removed")
	tab.click(newLine("README", 1), onCode)
	tab.comment("Never mind", newLine("README", 1))
	tab.choose(newLine("README", 1)+" + .comment", "Remove")
	tab.see("#unsent", "5 comments to send")
	tab.until("document.querySelectorAll('.comment.placed').length == 5")
	tab.choose(newLine("page.js", 9)+" + .comment", "Edit")
	tab.comment(" is here", newLine("page.js", 9))

	tab.see("#why", "5 line comments")
	tab.see("#why form", "Approve anyway")
	tab.click(newLine("api.go", 6), onCode)
	tab.fits("review")
	tab.typeInto(".composer textarea", "Wait")
	tab.choose("#why form", "Approve anyway")
	tab.see("#toasts", "A line comment is still open")
	tab.press(".composer [data-discard]")
	tab.typeInto(file("page.js")+" [data-viewed]", " ")
	tab.typeInto(file("api.go")+" summary", "")
	tab.shortcut("v")
	tab.visit("/beads/" + id)
	tab.see(".file", "README")
	require.Equal(t, "api.go|page.js", tab.text(".file:not([open]):has([data-viewed]:checked) .name"))

	tab.choose("#unsent", "Reject and send")
	tab.see("#reject", "5 line comments")
	tab.submit()
	tab.see("h1 .pill", "ready")
	s.Exits(3, "work", "--engines", "1")

	runs := rig.JSON[[]store.Run](s.Yard, "runs", id)
	require.Len(t, runs, 2)
	require.Equal(t, runs[0].SessionID, runs[1].SessionID)
	s.RequireBead(id, bead.Review, 0)
	resumed := model.Requests()[2]
	require.Contains(t, resumed.Text, "My first thought.")
	for _, comment := range []string{
		`api\.go:3,.*\s+api line 3\s+Spell the number out`,
		`api\.go:20-22,.*\s+api line 20\s+api line 21\s+api line 22\s+Explain these three`,
		`page\.js:5-6,.*\s+page line 5\s+page line 6\s+Join them`,
		`page\.js:9,.*\s+page line 9\s+A typo is here`,
		`README:1, as it was before.*\s+a test repository\s+Keep the old title`,
	} {
		require.Regexp(t, comment, withoutQuoting.Replace(resumed.Last))
	}
	require.NotContains(t, resumed.Text, "Never mind")

	tab.reviewAgain()
	tab.choose("#verdict", "Approve")
	tab.see("h1 .pill", "merging")
	s.Ry("switch", id)

	// A comment on a bead that has landed goes to a follow-up.
	tab.see("h1 .pill", "done")
	tab.until("document.querySelector('[data-commit=%q]')", s.Bead(id).MergeCommit)
	tab.click(newLine("api.go", 1), onCode)
	tab.comment("Add a licence", newLine("api.go", 1))
	tab.choose("#continue", "Continue with 1 comment")
	tab.see("h1", "Address the review of Add login")
	s.Exits(3, "work", "--engines", "1")
	require.Regexp(t, `(?s)My second thought.*api\.go:1,.*header.*Add a licence`, model.Requests()[4].Text)
}

var withoutQuoting = strings.NewReplacer("```", "", "\n>", "\n")

// reviewAgain finds what has changed since the rejection, with the earlier comments where their lines have gone.
func (t *tab) reviewAgain() {
	t.see("#which-changes", "Since your last review")
	t.see(newLine("api.go", 4)+" + .comment", "changed since")
	require.Equal(t.T, "api.go", t.text(".file .name"))
	require.Equal(t.T, "header|api line three", t.text(".line.added"))
	t.see(file("api.go")+" > .comment", "Explain these three")
	t.see(".unplaced .comment", "Join them")
	t.fits("review-again")
	t.click(file("api.go")+" .removed", onCode)
	require.Equal(t.T, "new 4", t.eval("(f => f.side.value + ' ' + f.line.value)(document.querySelector('.composer'))"), "the line that took its place")
	t.do(chromedp.KeyEvent(kb.Escape))

	t.pick("#which-changes select", "The whole change")
	t.see(newLine("api.go", 23)+" + .comment", "Explain these three")
	require.Equal(t.T, "page.js", t.text(".file:has([data-viewed]:checked) .name"), "a file that has changed again is no longer viewed")
}
