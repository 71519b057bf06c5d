package store

import (
	"context"
	"fmt"

	"railyard/internal/rules/bead"
)

// Lead makes a process the yardmaster in place of the one that replacing names, if any. It returns a store whose writes
// are refused once the process loses the lease.
func (s *Store) Lead(ctx context.Context, replacing string, p Process) (*Store, error) {
	id := NewID("ym")
	err := s.As(Yardmaster).do(ctx, func(t *tx) error {
		if t.yard.MasterID != replacing {
			return fmt.Errorf("%w: pid %d on %s", ErrDeposed, t.yard.Master.PID, t.yard.Master.Host)
		}
		t.yard.MasterID, t.yard.Master, t.yard.MasterStop = id, p, false
		t.change.Keeper = true
		t.log(YardChanged, "", "yardmaster started: pid %d on %s", p.PID, p.Host)
		if err := t.loseRuns(t.db.Where("phase = ?", bead.Supervise), "its yardmaster ended"); err != nil {
			return err
		}
		return t.db.Create(&Heartbeat{id, t.now, t.now}).Error
	})
	leader := s.fenced(Yardmaster, func(t *tx) error {
		if t.yard.MasterID != id {
			return ErrDeposed
		}
		return nil
	})
	leader.lease = id
	return leader, err
}

// Lease is the id under which a store from Lead holds the yard.
func (s *Store) Lease() string { return s.lease }

// Resign frees the yardmaster's lease.
func (s *Store) Resign(ctx context.Context) error {
	return s.do(ctx, func(t *tx) error {
		t.yard.MasterID, t.yard.Master, t.change.Keeper = "", Process{}, true
		t.log(YardChanged, "", "yardmaster stopped")
		return nil
	})
}

// CheckLease returns ErrDeposed unless this store's yardmaster still holds the lease.
func (s *Store) CheckLease(ctx context.Context) error {
	row, err := s.Yard(ctx)
	if err == nil && row.MasterID != s.lease {
		return ErrDeposed
	}
	return err
}
