package keeper

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"railyard/internal/sys/proc"
	"railyard/internal/yard"
	"railyard/internal/yard/statedir"
)

const (
	webName = "web"
	// webPatience is how long a start waits for a dashboard that the yard can do without.
	webPatience = 30 * time.Second
)

// openDashboard gives the dashboard a window unless one is served already. The
// function that it returns waits for the link, and turns a failure into a warning.
func openDashboard(ctx context.Context, y *yard.Yard, t tmux) (await func(*Started)) {
	var pid int
	var err error
	if len(y.State.Dashboards()) == 0 {
		pid, err = startProgram(ctx, y, t, webName, "ry-web")
	}
	process, _ := proc.Identify(pid)
	return func(s *Started) {
		if err == nil {
			s.Dashboard, err = awaitLink(ctx, y, process)
		}
		if err != nil {
			s.Warnings = append(s.Warnings, "the yard runs without its dashboard: "+err.Error())
		}
	}
}

func awaitLink(ctx context.Context, y *yard.Yard, process proc.Identity) (link string, err error) {
	ctx, cancel := context.WithTimeout(ctx, webPatience)
	defer cancel()
	err = until(ctx, 20*time.Millisecond, func() (bool, error) {
		link = runningLink(y)
		if link == "" && !process.Alive() {
			return false, errors.New(cmp.Or(lastWords(y, webName), "it was killed"))
		}
		return link != "", nil
	})
	return link, err
}

// runningLink signs a browser in to a dashboard that is served now. It is empty if none is.
func runningLink(y *yard.Yard) string {
	urls := slices.Sorted(maps.Values(y.State.Dashboards()))
	if token, err := y.State.WebToken(); err == nil && len(urls) > 0 {
		return statedir.Dashboard{URL: urls[0], Token: token}.Link()
	}
	return ""
}

// CloseDashboards ends this machine's dashboards, any of which would start the embedded database again.
func CloseDashboards(y *yard.Yard) { end(slices.Collect(maps.Keys(y.State.Dashboards()))) }
