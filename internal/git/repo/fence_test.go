package repo

import (
	"context"
	"errors"
	"testing"

	"github.com/stretchr/testify/require"
)

var errReplaced = errors.New("replaced")

func replaced(context.Context) error { return errReplaced }

func (y *yard) lease() Commit {
	return Commit(y.sh(y.origin, "git for-each-ref --format='%(objectname)' "+leaseRefs))
}

func (y *yard) raisedFence() *Fence {
	y.t.Helper()
	f := y.Fence("yard")
	require.NoError(y.t, f.Raise(y.t.Context(), always))
	return f
}

func TestADeposedYardmastersPushIsRefused(t *testing.T) {
	t.Parallel()
	ctx, y := t.Context(), urlYard(t)
	old := y.raisedFence()
	_, first, base := y.work("echo 1 >new")
	require.NoError(t, old.Land(ctx, "main", first, base))
	require.Equal(t, base, y.lease(), "a landing moves the ref")

	_, _, tip := y.work("echo 2 >new")
	y.elsewhere().raisedFence()
	successors := y.lease()
	require.ErrorAs(t, old.Land(ctx, "main", base, tip), new(*Obstacle))
	require.Equal(t, base, y.tip("main"))
	require.False(t, old.Up())

	require.ErrorIs(t, old.Raise(ctx, replaced), errReplaced)
	require.Equal(t, successors, y.lease())
	require.Error(t, old.Raise(ctx, func(context.Context) error {
		y.elsewhere().raisedFence()
		successors = y.lease()
		return nil // it was deposed just after the database answered
	}))
	require.Equal(t, successors, y.lease())

	require.NoError(t, y.Fence("another").Raise(ctx, always))
	require.Contains(t, y.lease(), successors, "each yard has a ref of its own")
	require.NoError(t, y.Land(ctx, "main", base, tip), "nothing but the fence was in the way")
}

func TestAHostThatRefusesTheFenceGetsARemedy(t *testing.T) {
	for setting, said := range map[string]string{"receive.advertiseAtomic false": "--atomic", "receive.hideRefs refs/railyard": "hidden ref"} {
		t.Run(setting, func(t *testing.T) {
			t.Parallel()
			y := bareYard(t)
			y.sh(y.origin, "git config "+setting)
			err := y.Fence("yard").Raise(t.Context(), always)
			require.ErrorContains(t, err, said)
			require.ErrorContains(t, err, "`merge.fence: false`")
		})
	}
}

func TestACheckoutGetsNoLeaseRef(t *testing.T) {
	t.Parallel()
	y := checkoutYard(t)
	y.sh(y.user, "git checkout -qb other")
	_, base, tip := y.work("echo 1 >new")
	require.NoError(t, y.raisedFence().Land(t.Context(), "main", base, tip))
	require.Equal(t, tip, y.tip("main"))
	require.Empty(t, y.lease())
}

func TestCanLandTriesAnAtomicPushBesideTheLease(t *testing.T) {
	t.Parallel()
	ctx, y := t.Context(), urlYard(t)
	tip, err := y.Fetch(ctx, "main")
	require.NoError(t, err)
	require.NoError(t, y.CanLand(ctx, "yard", tip))
	require.Empty(t, y.lease(), "it leaves nothing behind")

	y.sh(y.origin, "git config receive.advertiseAtomic false")
	require.NoError(t, y.CanPush(ctx, "main", "ry"))
	require.Regexp(t, `(?s)does not support --atomic.*merge.fence: false`, y.CanLand(ctx, "yard", tip))

	y.sh(y.origin, "git config receive.advertiseAtomic true; git config receive.hideRefs refs/railyard")
	require.ErrorContains(t, y.CanLand(ctx, "yard", tip), "hidden ref")
}
