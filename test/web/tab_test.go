package web

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/require"

	"railyard/test/browser"
	"railyard/test/rig"
)

// tab is a page in Chromium, which a test uses as a person would.
type tab struct {
	*site
	ctx context.Context

	mu         sync.Mutex
	complaints []string // the console's errors and warnings
}

// chromium is the one browser of all tests. Each has a window of its own in it, with its own cookies.
var chromium = sync.OnceValues(func() (context.Context, error) {
	dir, err := os.MkdirTemp("", "chromium")
	if err != nil {
		return nil, err
	}
	ctx, stop, err := browser.Start(context.Background(), dir)
	stopChromium = func() {
		if err == nil {
			stop()
		}
		_ = os.RemoveAll(dir) // the browser's helpers may write here for a moment after it has ended
	}
	return ctx, err
})

var stopChromium = func() {}

func TestMain(m *testing.M) {
	defer func() { stopChromium() }()
	m.Run()
}

// signIn opens the printed link.
func (s *site) signIn() *tab {
	s.T.Helper()
	t := s.newTab()
	t.visit("/?token=" + s.Token)
	return t
}

// newTab opens a window. The test fails if the console has a complaint that it has not taken.
func (s *site) newTab() *tab {
	s.T.Helper()
	shared, err := chromium()
	if errors.Is(err, browser.ErrMissing) {
		s.T.Skip(err)
	}
	require.NoError(s.T, err)
	ctx, stop := chromedp.NewContext(shared, chromedp.WithNewBrowserContext())
	require.NoError(s.T, chromedp.Do(ctx))
	t := &tab{site: s, ctx: ctx}
	// Only one window can have the real focus.
	_, err = chromedp.Call(ctx, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
	require.NoError(s.T, err)
	t.resize(laptop)
	console := chromedp.Console(ctx)
	go func() {
		for m, err := range console {
			if err != nil {
				return
			}
			if m.Type == chromedp.ConsoleError || m.Type == chromedp.ConsoleWarning || m.IsException() {
				t.mu.Lock()
				t.complaints = append(t.complaints, m.String())
				t.mu.Unlock()
			}
		}
	}()
	s.T.Cleanup(func() {
		if s.T.Failed() {
			s.T.Log("the page shows:\n", t.eval("document.body.innerText"))
		}
		stop()
		require.Empty(s.T, t.takeComplaints())
	})
	return t
}

// forgive takes the console's complaints, each of which must match a pattern.
func (t *tab) forgive(pattern string) {
	t.T.Helper()
	for _, complaint := range t.takeComplaints() {
		require.Regexp(t.T, pattern, complaint)
	}
}

func (t *tab) takeComplaints() (taken []string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	taken, t.complaints = t.complaints, nil
	return taken
}

func (t *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	t.T.Helper()
	ctx, cancel := context.WithTimeout(t.ctx, rig.Patience)
	defer cancel()
	require.NoError(t.T, chromedp.Do(ctx, steps...))
}

// eval returns an expression's value as text, or "" if the page is between documents.
func (t *tab) eval(expression string) string {
	ctx, cancel := context.WithTimeout(t.ctx, rig.Patience)
	defer cancel()
	text, _ := chromedp.Run(ctx, chromedp.Evaluate[string]("document.readyState == 'complete' ? String("+expression+") : ''"))
	return text
}

func (t *tab) visit(path string) { t.T.Helper(); t.do(chromedp.Navigate(t.URL + path)) }

// see waits until a visible element holds a text.
func (t *tab) see(selector, text string) {
	t.T.Helper()
	t.Until(fmt.Sprintf("%s shows %q", selector, text), func() bool {
		return t.eval(fmt.Sprintf("[...document.querySelectorAll(%q)].some(e => e.checkVisibility() && e.innerText.includes(%q))", selector, text)) == "true"
	})
}

// until waits for an expression to be true.
func (t *tab) until(format string, args ...any) {
	t.T.Helper()
	expression := fmt.Sprintf(format, args...)
	t.Until(expression, func() bool { return t.eval("Boolean("+expression+")") == "true" })
}

// text joins the texts of the visible elements that match.
func (t *tab) text(selector string) string {
	return t.eval(fmt.Sprintf("[...document.querySelectorAll(%q)].filter(e => e.checkVisibility()).map(e => e.innerText).join('|')", selector))
}

// choose presses the first visible button or link within some elements whose text starts with a label.
func (t *tab) choose(within, label string) {
	t.T.Helper()
	t.until("(e => (e?.focus(), e === document.activeElement))([...document.querySelectorAll(%q)].find(e => e.checkVisibility() && e.innerText.startsWith(%q)))",
		":is("+within+") :is(button, a)", label)
	t.enter()
}

// pick chooses an option of a list by its text.
func (t *tab) pick(selector, label string) {
	t.T.Helper()
	t.until("(e => e && (e.value = [...e.options].find(o => o.text == %q).value, e.dispatchEvent(new Event('input', {bubbles: true}))))(document.querySelector(%q))", label, selector)
}

// submit sends the form that has the focus.
func (t *tab) submit() {
	t.T.Helper()
	t.do(chromedp.KeyEvent("\r", chromedp.KeyModifiers(kb.ModifierCtrl)))
}

// point scrolls to an element, and returns a place that many pixels from its left edge.
func (t *tab) point(selector string, inset float64) (x, y float64) {
	t.T.Helper()
	t.until("document.querySelector(%q)?.checkVisibility()", selector)
	box := t.eval(fmt.Sprintf("(e => (e.scrollIntoView({block: 'center'}), (r => r.left + ' ' + (r.top + r.height / 2))(e.getBoundingClientRect())))(document.querySelector(%q))", selector))
	must(fmt.Sscan(box, &x, &y))
	return x + inset, y
}

// press moves the focus to a control and presses Enter. Unlike a click at a point, it cannot miss when the page moves.
func (t *tab) press(selector string) {
	t.T.Helper()
	t.typeInto(selector, "")
	t.enter()
}

// enter presses Enter as one event, as a keyboard does. KeyEvent's second event would reach a dialog that its first has opened.
func (t *tab) enter() {
	t.T.Helper()
	_, err := chromedp.Call(t.ctx, input.DispatchKeyEvent, input.DispatchKeyEventParams{
		Type: input.DispatchKeyEventTypeKeyDown, Key: "Enter", Code: "Enter", WindowsVirtualKeyCode: 13, Text: "\r",
	})
	require.NoError(t.T, err)
}

func (t *tab) typeInto(selector, keys string) {
	t.T.Helper()
	t.Until(selector+" takes the focus", func() bool {
		return t.eval(fmt.Sprintf("(e => (e?.focus(), e === document.activeElement))(document.querySelector(%q))", selector)) == "true"
	})
	t.do(chromedp.KeyEvent(keys))
}

// shortcut presses keys for the page's script. KeyEvent would also type them into the field that they lead to.
func (t *tab) shortcut(keys ...string) {
	t.T.Helper()
	for _, key := range keys {
		_, err := chromedp.Call(t.ctx, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: input.DispatchKeyEventTypeKeyDown, Key: key, Text: key})
		require.NoError(t.T, err)
	}
}

// beadShown is the id in the address of a bead's page.
func (t *tab) beadShown() string { return strings.TrimPrefix(t.eval("location.pathname"), "/beads/") }
