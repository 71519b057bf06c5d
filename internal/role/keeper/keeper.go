package keeper

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/gofrs/flock"
	"go.uber.org/zap"

	"railyard/internal/store"
	"railyard/internal/sys/wake"
	"railyard/internal/yard"
	"railyard/internal/yard/fleet"
)

// ErrBusy means that `ry start` or another `ry work` runs this yard already.
var ErrBusy = errors.New("this yard is running already; `ry status` shows it, and `ry wait` waits for it")

// How often the keeper polls: normally, and while a process that it started has yet to register.
const (
	keeperPoll = time.Second
	eagerPoll  = 100 * time.Millisecond
	// keeperRest lets one poll serve a burst of signals, such as from a hundred engines starting.
	keeperRest = 50 * time.Millisecond
)

// keeper makes this machine's processes match the wanted state. All that it
// knows beyond the database is what it has just launched, so any keeper can take over.
type keeper struct {
	yard     *yard.Yard
	store    *store.Store
	log      *zap.SugaredLogger
	launcher launcher
	wakeups  *wake.Listener
	lock     *flock.Flock

	children map[string]*child // by name
	crashes  crashes
	awake    sleepBlocker
	overdue  fleet.Observation // how long the keeper has seen the yardmaster's heartbeat overdue

	fleet store.Fleet // as the database last showed it
}

func newKeeper(y *yard.Yard, l launcher, terminal io.Writer) (*keeper, error) {
	lock := flock.New(y.State.Path("keeper.lock"))
	if locked, err := lock.TryLock(); err != nil || !locked {
		return nil, errors.Join(err, ErrBusy)
	}
	if err := y.Settings.NoteStart(); err != nil {
		return nil, errors.Join(err, lock.Unlock())
	}
	wakeups, err := wake.Listen(y.State.Wake.Keeper())
	if err != nil {
		return nil, errors.Join(err, lock.Unlock())
	}
	return &keeper{
		yard: y, store: y.Store.As("keeper"), log: y.Logger("keeper", terminal),
		launcher: l, wakeups: wakeups, lock: lock, children: map[string]*child{},
	}, nil
}

func (k *keeper) close() {
	k.awake.set(false)
	k.wakeups.Close()
	_ = k.lock.Unlock()
}

// run keeps the yard until it is told to stop, its time is up or ctx ends.
func (k *keeper) run(ctx context.Context) {
	for {
		switch err := k.look(ctx); {
		case ctx.Err() != nil:
			return
		case err != nil:
			k.log.Warn(err)
		case !k.fleet.Yard.Started || k.timeIsUp():
			return
		}
		time.Sleep(keeperRest)
		poll := keeperPoll
		if k.launching() {
			poll = eagerPoll
		}
		select {
		case <-ctx.Done():
		case <-k.wakeups.C:
		case <-time.After(poll):
		}
	}
}

func (k *keeper) timeIsUp() bool {
	return k.fleet.Yard.DrainAt != nil && time.Now().After(*k.fleet.Yard.DrainAt)
}

func (k *keeper) look(ctx context.Context) error {
	k.yard.Settings.Reload()
	if err := k.read(ctx); err != nil || !k.fleet.Yard.Started || k.timeIsUp() {
		return err
	}
	if err := k.forgetEnded(ctx); err != nil {
		return err
	}
	k.awake.set(k.workRemains())
	if err := k.keepYardmaster(ctx); err != nil {
		return err
	}
	if moved, err := k.roam(ctx); moved || err != nil {
		return err
	}
	return k.keepEngines(ctx)
}

// read refreshes the keeper's view if anything has happened.
func (k *keeper) read(ctx context.Context) error {
	if seq, err := k.store.Seq(ctx); err != nil || seq == k.fleet.Yard.Seq {
		return err
	}
	fleet, err := k.store.Fleet(ctx)
	if err != nil {
		return fmt.Errorf("read the wanted state: %w", err)
	}
	k.fleet = fleet
	return nil
}
