// Package browser starts a headless Chromium for the dashboard's tests and benchmarks.
package browser

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/chromedp/chromedp"
)

// ErrMissing says how to get a browser.
var ErrMissing = errors.New("needs Chromium or Chrome: apt-get install chromium, or name the program in RY_TEST_CHROMIUM")

func find() (string, error) {
	for _, name := range []string{
		os.Getenv("RY_TEST_CHROMIUM"), "chromium", "chromium-browser", "google-chrome",
		"/Applications/Chromium.app/Contents/MacOS/Chromium", "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
	} {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", ErrMissing
}

// Start opens a tab of a browser whose home is dir, and which resolves no name but this machine's.
func Start(ctx context.Context, dir string) (tab context.Context, stop func(), err error) {
	path, err := find()
	if err != nil {
		return nil, nil, err
	}
	// chromedp leaves out the sandbox only for root, who cannot have it.
	ctx, kill := chromedp.NewExecAllocator(ctx, slices.Concat(chromedp.DefaultExecAllocatorOptions[:], []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(path), chromedp.UserDataDir(filepath.Join(dir, "profile")), chromedp.WindowSize(1400, 1000),
		chromedp.NoInheritEnv, chromedp.Env("HOME="+dir, "PATH="+os.Getenv("PATH")), chromedp.WSURLReadTimeout(3 * time.Minute),
		chromedp.DisableGPU, chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
	})...)
	tab, _ = chromedp.NewContext(ctx)
	stop = func() { _ = chromedp.Cancel(tab); kill() }
	if err := chromedp.Do(tab); err != nil {
		stop()
		return nil, nil, err
	}
	return tab, stop, nil
}
