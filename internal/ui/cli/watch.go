package cli

import (
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"railyard/internal/store"
	"railyard/internal/sys/safetext"
	"railyard/internal/yard/ops"
)

func (a *app) watchCmd() *cobra.Command {
	o := ops.WatchOptions{Interval: time.Second}
	var verbose, quiet bool
	cmd := &cobra.Command{
		Use:   "watch [ID]",
		Short: "Print what changes, until the bead ends",
		Long: `Print each change of status, phase, step, verdict, conversation and cost as it happens.
With an ID it follows that bead and its children, and ends once it is done or cancelled,
or with exit code 3 once it is blocked on anything but a question. Without one it
follows every bead until you interrupt it.`,
		Example:           "  ry watch be-a1b2c\n  ry watch --quiet --interval 10s",
		Args:              takes(0, 1),
		ValidArgsFunction: a.beadIDs(),
		RunE: a.withService(func(ctx context.Context, d *ops.Service, args []string) error {
			o.ID, o.Kinds = optional(args), ops.Changes
			switch {
			case verbose:
				o.Kinds = nil
			case quiet:
				o.Kinds = []store.EventKind{store.BeadMoved, store.PhaseChanged}
			}
			err := d.WatchBeads(ctx, o, func(c ops.Change) error { return a.stream(c, func() { a.drawChange(c, verbose) }) })
			if o.ID == "" && ctx.Err() != nil {
				return nil
			}
			return err
		}),
	}
	f := cmd.Flags()
	f.Var(parsed(&o.Interval, parseInterval).or("1s"), "interval", "the `time` between looks")
	f.BoolVar(&verbose, "verbose", false, "print every event of the bead, with notes and documents, uncut")
	f.BoolVar(&quiet, "quiet", false, "print only changes of status and phase")
	cmd.MarkFlagsMutuallyExclusive("verbose", "quiet")
	return cmd
}

func parseInterval(text string) (time.Duration, error) {
	d, err := parseDuration(text)
	if err != nil {
		d, err = parseDuration(text + "s")
	}
	if err != nil || d < 50*time.Millisecond {
		return 0, errors.New("it takes a length of time of 50ms or more, such as 5s")
	}
	return d, nil
}

func (a *app) drawChange(c ops.Change, uncut bool) {
	detail := inert(safetext.Short(c.Detail, 300))
	switch {
	case c.CostUSD != nil:
		detail = dollars(c.CostUSD, c.APIEquivalent) + " so far"
	case uncut:
		detail = inert(c.Detail)
	}
	a.line("%s  %s  %s  %s", dim.of(timeOfDay(c.At)), bold.of(c.Bead), cyan.of(markupf("%-12s", c.Kind)), detail)
}
