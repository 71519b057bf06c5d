package keeper

import (
	"cmp"
	"maps"
	"slices"

	"github.com/gofrs/flock"

	"railyard/internal/yard"
)

// Reserve keeps any other `ry work` from all these yards until release is
// called, and never waits. Were it to take them one by one, a second could serve
// one while the first served another, with twice the engines. It returns ErrBusy if any is taken.
func Reserve(yards []*yard.Yard) (release func(), err error) {
	locks := map[string]*flock.Flock{}
	for _, y := range yards {
		locks[y.State.Dir] = flock.New(y.State.Path("work.lock"))
	}
	release = func() {
		for _, lock := range locks {
			_ = lock.Close()
		}
	}
	// In one order for all, one of two that start together gets every lock.
	for _, dir := range slices.Sorted(maps.Keys(locks)) {
		if locked, err := locks[dir].TryLock(); err != nil || !locked {
			release()
			return nil, cmp.Or(err, ErrBusy)
		}
	}
	return release, nil
}
