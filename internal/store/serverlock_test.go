package store

import (
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func (y rig) onAnotherHost() rig {
	return y.reopen(func(o *Options) { o.HostLock, o.Shared = "", true })
}

func TestWritersOnManyHostsSeldomCollide(t *testing.T) {
	y := newRig(t).onAnotherHost()
	const writers = 30
	var tries atomic.Int64
	began := time.Now()
	y.ok(together(writers, func(int) error {
		return y.do(ctx, func(t *tx) error {
			tries.Add(1)
			t.log(YardChanged, "", "a write")
			return nil
		})
	}))
	// Two may overlap where one baton gives way to the next.
	changes := int64(time.Since(began)/serverLockLife) + 1
	require.LessOrEqual(t, tries.Load(), writers+2*changes)
}

func TestAHolderThatIsCutOffDoesNotKeepTheBaton(t *testing.T) {
	y := newRig(t).onAnotherHost()
	_, pass, err := y.takeServerLock(ctx)
	require.NoError(t, err)
	defer pass()
	require.Len(t, y.tasks(1), 1)
}
