package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"railyard/internal/role/keeper"
	"railyard/internal/rules/bead"
	"railyard/internal/ui/schedule"
	"railyard/internal/yard"
	"railyard/internal/yard/notify"
	"railyard/internal/yard/ops"
)

// shift is one `ry work`, over one yard or several in turn.
type shift struct {
	*app
	keeper.Options
	configs []string
	limit   int // the beads that it may still take, if it was given one
	dryRun  bool

	upcoming []*bead.Bead // what a dry run has found
	workLeft bool
	failures error
}

// shiftFlags are those that `ry work` and its schedule share. This --config hides the global one.
func shiftFlags(cmd *cobra.Command, s *shift) {
	configsFlag(cmd, s)
	cmd.Flags().Var(parsed(&s.limit, atLeast(1)), "limit", "take at most `N` beads, over all yards (default: no limit)")
}

func configsFlag(cmd *cobra.Command, s *shift) {
	cmd.Flags().StringArrayVar(&s.configs, "config", nil, "a yard's config `file`; repeats (default: $RY_CONFIG, else the nearest railyard.yaml)")
}

// locate finds each yard once. A yard that cannot be found does not keep the others from running.
func (s *shift) locate() (yards []*yard.Yard) {
	if len(s.configs) == 0 {
		s.configs = []string{""}
	}
	for _, config := range s.configs {
		y, err := yard.Locate(config)
		if err != nil {
			s.failures = errors.Join(s.failures, err)
		} else if !slices.ContainsFunc(yards, func(other *yard.Yard) bool { return other.State.Dir == y.State.Dir }) {
			yards = append(yards, y)
		}
	}
	return yards
}

func (s *shift) run(cmd *cobra.Command, _ []string) error {
	ctx, yards := cmd.Context(), s.locate()
	if !s.dryRun {
		for _, y := range yards {
			schedule.Rotate(scheduleLog(y))
		}
		release, err := keeper.Reserve(yards)
		if err != nil {
			return s.leaveIfBusy(err)
		}
		defer release()
	}
	limited := s.limit > 0
	for _, y := range yards {
		if ctx.Err() != nil || limited && s.limit == 0 || !s.Until.IsZero() && time.Now().After(s.Until) {
			s.passOver(ctx, y)
			continue
		}
		if len(yards) > 1 && !s.json {
			s.heading(y.Config().Path)
		}
		s.note(y, s.serve(ctx, y))
	}
	return s.verdict()
}

func (s *shift) leaveIfBusy(err error) error {
	if !errors.Is(err, keeper.ErrBusy) {
		return err
	}
	return s.stream(map[string]bool{"already_running": true}, func() { s.line("%s", err.Error()) })
}

// serve gives one yard its turn, and takes what it used from the limit.
func (s *shift) serve(ctx context.Context, y *yard.Yard) error {
	if y.State.Kept() && !s.dryRun {
		return s.leaveIfBusy(keeper.ErrBusy)
	}
	if err := y.Connect(ctx); err != nil {
		return err
	}
	defer y.Close()
	if s.dryRun {
		return s.preview(ctx, ops.Person(y))
	}
	f, err := s.follow(ctx, ops.Person(y))
	if err != nil {
		return err
	}
	started := false
	err = keeper.Work(ctx, y, s.Options, s.limit, keeper.Observer{
		Started: func(how keeper.Started) {
			started = true
			if !s.json {
				s.drawStarted(how)
			}
		},
		Changed: func() { f.update(ctx) },
	})
	if !started {
		return s.leaveIfBusy(err)
	}
	err = f.conclude(ctx, err)
	s.spendLimit(ctx, y)
	// With nothing to do, no yardmaster has run to retry what an earlier one could not deliver.
	if failure := notify.Flush(ctx, y); failure != nil && ctx.Err() == nil && !s.json {
		s.warn(y.Secrets.Mask(failure.Error()), "the next `ry work` tries again")
	}
	return err
}

// spendLimit subtracts the beads that a yard took from the limit. If it cannot tell how many, it counts the whole limit
// as used.
func (s *shift) spendLimit(ctx context.Context, y *yard.Yard) {
	if taken, err := ops.Person(y).Admitted(ctx); err == nil {
		s.limit = max(s.limit-taken, 0)
	} else {
		s.limit = 0
	}
}

func (s *shift) preview(ctx context.Context, d *ops.Service) error {
	beads, err := d.Upcoming(ctx, s.limit)
	if err != nil {
		return err
	}
	s.limit = max(s.limit-len(beads), 0)
	s.upcoming = append(s.upcoming, beads...)
	if s.json {
		return nil
	}
	return showList(s.printer, beads, "No bead can be taken now; `ry why ID` explains one.", s.drawBeads)
}

// passOver looks whether a yard whose turn has not come has work left.
func (s *shift) passOver(ctx context.Context, y *yard.Yard) {
	if s.workLeft || s.dryRun {
		return
	}
	if y.Connect(ctx) == nil {
		defer y.Close()
		if prospect, err := ops.Person(y).Prospect(ctx, nil); err == nil && prospect == ops.Finished {
			return
		}
	}
	s.workLeft = true
}

func (s *shift) note(y *yard.Yard, err error) {
	switch {
	case errors.Is(err, ops.ErrWorkLeft):
		s.workLeft = true
	case err != nil && len(s.configs) > 1:
		s.failures = errors.Join(s.failures, fmt.Errorf("%s: %w", y.Config().Path, err))
	default:
		s.failures = errors.Join(s.failures, err)
	}
}

// verdict returns the shift's result. A failure takes precedence over work that is left.
func (s *shift) verdict() error {
	switch {
	case s.failures != nil:
		return s.failures
	case s.dryRun && s.json:
		return showList(s.printer, s.upcoming, "", nil)
	case s.workLeft:
		return ops.ErrWorkLeft
	}
	return nil
}
