package keeper

import (
	"cmp"
	"maps"
	"slices"

	"github.com/gofrs/flock"

	"railyard/internal/yard"
)

// Reserve keeps any other `ry work` out of all these yards until release is called. It never waits, and returns ErrBusy
// if any yard is taken. If the yards were reserved one at a time, a second `ry work` could serve one yard while the
// first served another, which would double the engines.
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
	// Every process takes the locks in the same order, so that if two start together, one of them gets every lock.
	for _, dir := range slices.Sorted(maps.Keys(locks)) {
		if locked, err := locks[dir].TryLock(); err != nil || !locked {
			release()
			return nil, cmp.Or(err, ErrBusy)
		}
	}
	return release, nil
}
