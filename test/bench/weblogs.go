package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/chromedp"

	"railyard/internal/store"
	"railyard/test/browser"
)

// talker is a yard whose agent prints what is written to the file `feed`.
const talker = `owner: bench
repo: origin.git
agent: {runtime: command, command: 'tail -n +1 -f "$BENCH/feed"'}
tracks: [{name: main, test: "true"}]
logs: {run_mb: 100}
`

// talk is a run that logs what it is told to, with its page open in Chromium.
type talk struct {
	*site
	feed *os.File
	run  string
	tab  context.Context
}

// liveLogs measures how a run's log reaches the browser.
func liveLogs(ctx context.Context, b *bench) ([]row, error) {
	ctx, cancel := context.WithTimeout(ctx, workLimit)
	defer cancel()
	return b.withSite(ctx, func(s *site) (rows []row, err error) {
		t := &talk{site: s}
		t.feed, err = os.Create(s.path("feed"))
		if err != nil {
			return nil, err
		}
		defer t.feed.Close()
		if err := errors.Join(os.WriteFile(s.path("railyard.yaml"), []byte(talker), 0o600), s.script(ctx, "ry bead create --title talk")); err != nil {
			return nil, err
		}
		echo, stopEngine, err := s.spawn(ctx, "engine", "start")
		if err != nil {
			return nil, err
		}
		defer stopEngine()
		go discard(echo)
		if err := t.awaitRun(ctx); err != nil {
			return nil, err
		}
		streams, err := t.manyStreams(ctx, b)
		if err != nil {
			return nil, err
		}
		tab, stopBrowser, err := browser.Start(ctx, s.dir)
		if err != nil {
			return []row{streams}, err
		}
		defer stopBrowser()
		t.tab = tab
		line, lineErr := t.lineDelay(ctx, b)
		long, longErr := t.longLog(b)
		return []row{line, long, streams}, errors.Join(lineErr, longErr)
	})
}

func (t *talk) awaitRun(ctx context.Context) error {
	for {
		runs, err := t.yard.Store.Runs(ctx, store.RunFilter{})
		if len(runs) > 0 {
			t.run = runs[0].ID
			return nil
		}
		if err := errors.Join(err, pause(ctx, 50*time.Millisecond)); err != nil {
			return err
		}
	}
}

func (t *talk) visit(address string) error { return chromedp.Do(t.tab, chromedp.Navigate(address)) }

// awaitLine returns once the page's log ends with a line.
func (t *talk) awaitLine(text string) error {
	const script = `new Promise(seen => (function look() { document.getElementById("log").lastElementChild?.textContent === %q ? seen(true) : setTimeout(look, 2) })())`
	_, err := chromedp.Run(t.tab, chromedp.Evaluate[bool](fmt.Sprintf(script, text), chromedp.EvalAwaitPromise))
	return err
}

func (t *talk) say(text string) error {
	_, err := fmt.Fprintln(t.feed, text)
	return err
}

func (t *talk) lineDelay(ctx context.Context, b *bench) (row, error) {
	if err := errors.Join(t.visit(t.Link()), t.visit(t.URL+"/runs/"+t.run)); err != nil {
		return row{}, err
	}
	delays, err := sample(b.size(20, 3), func(i int) (time.Duration, error) {
		// The lines fall on all phases of the engine's and the server's clocks.
		if err := pause(ctx, time.Duration(i*13)*time.Millisecond); err != nil {
			return 0, err
		}
		text := fmt.Sprint("line ", i)
		return timed(func() error { return errors.Join(t.say(text), t.awaitLine(text)) })
	})
	return row{
		work:     "A log line, from the agent to the page in Chromium",
		measured: fmt.Sprintf("median %s, slowest of %d %s", brief(median(delays)), len(delays), brief(slices.Max(delays))),
		target:   "≤ 0.5 s",
		verdict:  judge(slices.Max(delays) <= 500*time.Millisecond),
	}, err
}

func (t *talk) longLog(b *bench) (row, error) {
	lines := b.size(50_000, 1000)
	text := strings.Repeat(strings.Repeat("word ", 199)+"last\n", lines)
	if err := errors.Join(t.visit(t.URL+"/engines"), t.say(text+"the end")); err != nil {
		return row{}, err
	}
	for stored := false; !stored; {
		last, err := t.yard.Store.LogsBefore(t.tab, t.run, 1<<62, 1)
		if err := errors.Join(err, pause(t.tab, 200*time.Millisecond)); err != nil {
			return row{}, err
		}
		stored = last[0].Text == "the end"
	}
	took, err := timed(func() error { return errors.Join(t.visit(t.URL+"/runs/"+t.run), t.awaitLine("the end")) })
	return row{fmt.Sprintf("Opening a log of %s in Chromium", bytes(len(text))), brief(took), "≤ 1 s", judge(took <= time.Second)}, err
}

// discard keeps a writer from blocking, until it is closed.
func discard(r io.Reader) { _, _ = io.Copy(io.Discard, r) }

// usage is what the database has done.
type usage struct {
	queries int
	cpu     time.Duration
}

func (t *talk) manyStreams(ctx context.Context, b *bench) (row, error) {
	var used []usage
	for _, streams := range []int{0, 1, 50} {
		u, err := t.usageWith(ctx, streams, b.size(25, 3))
		if err != nil {
			return row{}, err
		}
		used = append(used, u)
	}
	none, one, many := used[0], used[1], used[2]
	queries := float64(many.queries-none.queries) / float64(one.queries-none.queries)
	return row{
		work:     "50 open streams, half of the yard's events and half of a log that gains 5 lines a second",
		measured: fmt.Sprintf("%.2f × the queries of one stream; Dolt's CPU time %s, against %s with one and %s with none", queries, brief(many.cpu), brief(one.cpu), brief(none.cpu)),
		target:   "≤ 2 × the cost of one",
		verdict:  judge(queries <= 2 && many.cpu <= 2*one.cpu),
	}, nil
}

// usageWith logs some lines while streams are open.
func (t *talk) usageWith(ctx context.Context, streams, lines int) (usage, error) {
	for i := range streams {
		body, err := t.get(ctx, []string{"/api/runs/" + t.run + "/stream", "/api/events"}[i%2])
		if err != nil {
			return usage{}, err
		}
		defer body.Close()
		go discard(body)
	}
	settled := pause(ctx, 500*time.Millisecond)
	before, err := t.usage(ctx)
	for i := 0; i < lines && err == nil; i++ {
		err = errors.Join(t.say("chatter"), pause(ctx, 200*time.Millisecond))
	}
	after, afterErr := t.usage(ctx)
	return usage{after.queries - before.queries, after.cpu - before.cpu}, errors.Join(settled, err, afterErr)
}

func (t *talk) usage(ctx context.Context) (u usage, err error) {
	if err := t.db.QueryRowContext(ctx, "SHOW GLOBAL STATUS LIKE 'Questions'").Scan(new(string), &u.queries); err != nil {
		return u, err
	}
	u.cpu, err = cpuTime([]int{t.yard.Database().PID})
	return u, err
}
