package yardmaster

import (
	"context"
	"errors"
	"io"
	"time"

	"go.uber.org/zap"

	"railyard/internal/store"
	"railyard/internal/yard"
	"railyard/internal/yard/fleet"
)

// standby waits for the lease.
type standby struct {
	yard *yard.Yard
	log  *zap.SugaredLogger
	// heeds is set once the yard has been seen with no order to stop. An order from before then was not meant for this process.
	heeds bool
}

// Standby is Run for a yard with several yardmasters: it leads whenever no other
// does, and waits otherwise. It ends with ctx, or at the next `ry stop`.
func Standby(ctx context.Context, y *yard.Yard, terminal io.Writer, leading func(store.Process)) error {
	defer y.Fleet().StandBy()()
	s := &standby{yard: y, log: y.Logger("standby", terminal)}
	for s.awaitVacancy(ctx) {
		err := Run(ctx, y, terminal, func(self store.Process) { s.heeds = true; leading(self) })
		_, taken := errors.AsType[*Taken](err)
		if !taken && !errors.Is(err, store.ErrDeposed) && !store.IsUnavailable(err) {
			return err
		}
		s.log.Warn(err)
	}
	return nil
}

// awaitVacancy reports true once the lease is free or its holder is silent, and false if this process should end.
func (s *standby) awaitVacancy(ctx context.Context) bool {
	var observer fleet.Observation
	for announced := ""; ctx.Err() == nil; {
		s.yard.Settings.Reload()
		beat := s.yard.Config().Heartbeat
		period := min(poll, beat.Interval.Duration)
		row, err := s.yard.Store.Yard(ctx)
		switch {
		case err != nil:
			observer = fleet.Observation{}
		case row.MasterStop && s.heeds:
			return false
		case s.yard.State.Gone(row.Master):
			return true
		case observer.ObservedFor(time.Now(), period+(beat.Stale.Duration-beat.Interval.Duration)/2) >= beat.Stale.Duration && s.silent(ctx, row):
			return true
		case announced != row.MasterID:
			announced = row.MasterID
			s.log.Infof("standing by for the yardmaster, pid %d on %s", row.Master.PID, row.Master.Host)
		}
		s.heeds = s.heeds || err == nil && !row.MasterStop
		select {
		case <-ctx.Done():
		case <-time.After(period):
		}
	}
	return false
}

func (s *standby) silent(ctx context.Context, row store.Yard) bool {
	overdue, err := s.yard.Fleet().Overdue(ctx, row.MasterID)
	return overdue && err == nil
}
