package web

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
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

// signIn opens the printed link. The test fails if the console has a complaint that it has not taken.
func (s *site) signIn() *tab {
	s.T.Helper()
	// The browser's helpers may write here for a moment after it has ended.
	dir := must(os.MkdirTemp("", "chromium")) //nolint:usetesting // see above
	s.T.Cleanup(func() { _ = os.RemoveAll(dir) })
	ctx, stop, err := browser.Start(context.Background(), dir)
	if errors.Is(err, browser.ErrMissing) {
		s.T.Skip(err)
	}
	require.NoError(s.T, err)
	t := &tab{site: s, ctx: ctx}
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
	t.visit("/?token=" + s.Token)
	return t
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

// press moves the focus to a control and presses Enter. Unlike a click at a point, it cannot miss when the page moves.
func (t *tab) press(selector string) {
	t.T.Helper()
	t.typeInto(selector, "\r")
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
