package cli

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"

	"railyard/internal/rules/bead"
	"railyard/internal/store"
	"railyard/internal/yard/ops"
)

const watchInterval = time.Second

func (a *app) statusCmd() *cobra.Command {
	var watch bool
	cmd := &cobra.Command{
		Use:     "status",
		Short:   "Show the yard at a glance",
		Long:    "Show alerts, the beads of each track, the merge queue, unread messages and the engines.",
		Example: "  ry status --watch\n  ry status --json | jq .beads",
		Args:    takes(0, 0),
		RunE: a.withClient(func(ctx context.Context, c ops.Client, _ []string) error {
			if watch {
				return a.watchStatus(ctx, c)
			}
			s, err := ops.Status.Call(ctx, c, ops.None{})
			if err != nil {
				return err
			}
			return a.show(s, func() { a.drawStatus(s) })
		}),
	}
	cmd.Flags().BoolVarP(&watch, "watch", "w", false, "keep showing it until interrupted; off a terminal, print each change")
	return cmd
}

func (a *app) watchStatus(ctx context.Context, c ops.Client) error {
	redraw := a.terminal && !a.json
	if redraw {
		fmt.Fprint(a.out, ansi.SetModeAltScreenSaveCursor)
		defer fmt.Fprint(a.out, ansi.ResetModeAltScreenSaveCursor)
	}
	var last ops.YardStatus
	for {
		if c.Service != nil {
			c.Service.Yard.Settings.Reload()
		}
		s, err := ops.Status.Call(ctx, c, ops.None{})
		switch {
		case ctx.Err() != nil:
			return nil
		case store.IsUnavailable(err):
			err = nil
		case err == nil && redraw:
			lines := a.capture(func() { a.drawStatus(s) })
			fmt.Fprint(a.out, ansi.CursorHomePosition, strings.Join(lines, ansi.EraseLineRight+"\n"), ansi.EraseScreenBelow)
		case err == nil && !reflect.DeepEqual(s, last):
			last, err = s, a.stream(s, func() { a.drawStatus(s); a.line("") })
		}
		if err != nil || !rest(ctx, watchInterval) {
			return err
		}
	}
}

// rest waits for d, and reports whether ctx is still live.
func rest(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}

func (a *app) drawStatus(s ops.YardStatus) {
	a.line("%s", headline(s))
	if s.Trial != nil {
		a.line("%s", trialLine(s.Base, s.Trial))
		if !s.Running {
			a.line("%s", dim.of(markupf("`ry start --base %s` goes on with it, and a plain `ry start` lands on %s.", s.Base, s.Trial.Base)))
		}
	}
	for _, alert := range s.Alerts {
		a.warn(alert.Message, ops.Remedy(alert))
	}
	a.line("")
	t := &table{}
	for _, track := range slices.Sorted(maps.Keys(s.Tracks)) {
		if counts := tally(s.Tracks[track]); counts != "" {
			t.row(bold.of(track), counts)
		} else {
			t.row(bold.of(track), dim.of("no beads"))
		}
	}
	a.table(t)
	a.line("\n%s", joined(markupf("Merge queue: %d", s.Queue), unread(s.Messages)))
	if n := s.Beads[bead.Draft]; n > 0 {
		a.line("%s", dim.of("`ry bead drafts` shows what waits to be published."))
	}
	if len(s.Engines) > 0 {
		a.line("")
		a.drawEngines(s.Engines)
	}
}

func headline(s ops.YardStatus) markup {
	parts := []markup{dim.of("○") + " " + bold.of("Stopped")}
	if s.Running {
		parts = []markup{green.of("●") + " " + bold.of("Running"), plural(len(s.Engines), "engine")}
	}
	if s.Running && s.Yardmaster.PID == 0 {
		parts = append(parts, yellow.of("no yardmaster"))
	}
	if s.Paused {
		parts = append(parts, yellow.of("paused until `ry resume`"))
	}
	if s.Running && s.DrainAt != nil {
		parts = append(parts, markupf("drains at %s", timeOfDay(*s.DrainAt)))
	}
	if s.Base == "" {
		return joined(append(parts, markupf("lands on %s", s.Repo))...)
	}
	return joined(append(parts, markupf("lands on %s of %s", s.Base, s.Repo))...)
}

func unread(byRecipient map[string]int) markup {
	total := 0
	for _, n := range byRecipient {
		total += n
	}
	text := markupf("Unread messages: %d", total)
	if n := byRecipient[store.Human]; n > 0 {
		text += " " + yellow.of(markupf("(%d for you: `ry inbox`)", n))
	}
	return text
}
