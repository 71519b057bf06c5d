package web

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"
)

// screen is the size of a window.
type screen struct{ width, height int64 }

var (
	laptop = screen{1280, 800}
	phone  = screen{375, 667}
)

func (t *tab) resize(s screen) {
	t.T.Helper()
	t.do(chromedp.EmulateViewport(s.width, s.height))
}

// outOfSight lists what a person would have to scroll sideways for, and what an open dialog or a message has off the screen.
const outOfSight = `(() => {
	const outside = (selector, test) => [...document.querySelectorAll(selector)].filter(e => e.checkVisibility() && test(e.getBoundingClientRect()));
	const sideways = r => r.left < 0 || r.right > innerWidth + 0.5;
	const found = [
		...outside("html, button, .button, .side nav a", sideways),
		...outside("dialog [data-close], .refusal, #toasts p, .banner", r => sideways(r) || r.top < 0 || r.bottom > innerHeight + 0.5),
		...[document.documentElement].filter(e => e.scrollWidth > innerWidth),
		...[...document.querySelectorAll("dialog[open]")].filter(e => !e.querySelector("[data-close]") || e.scrollWidth > e.clientWidth),
	];
	return "[" + found.map(e => e.outerHTML.slice(0, 120)).join(", ") + "]";
})()`

// fits requires the page to fit a laptop and a phone. If RY_TEST_SCREENSHOTS names a folder, a picture of each goes there.
func (t *tab) fits(name string) {
	t.T.Helper()
	t.fitsOn(phone, name)
	t.fitsOn(laptop, name)
}

func (t *tab) fitsOn(s screen, name string) {
	t.T.Helper()
	t.resize(s)
	t.until("innerWidth == %d", s.width)
	hidden := t.eval(outOfSight)
	if dir := os.Getenv("RY_TEST_SCREENSHOTS"); dir != "" {
		shot := chromedp.FullScreenshot(100)
		if t.eval("document.querySelector('dialog[open], .problem, #rescued *') != null") == "true" {
			shot = chromedp.CaptureScreenshot()
		}
		require.NoError(t.T, os.WriteFile(filepath.Join(dir, fmt.Sprintf("%s-%d.png", name, s.width)), must(chromedp.Run(t.ctx, shot)), 0o600))
	}
	require.Equal(t.T, "[]", hidden, "%s at %d pixels", name, s.width)
}
