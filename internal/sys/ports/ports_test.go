package ports

import (
	"net"
	"strconv"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestLeasesTakenAtOnceShareNoPort(t *testing.T) {
	leases := make([]*Lease, 20)
	var taking sync.WaitGroup
	for i := range leases {
		taking.Go(func() { leases[i], _ = Take() })
	}
	taking.Wait()
	held := map[int]bool{}
	for _, lease := range leases {
		require.NotNil(t, lease)
		defer lease.Release()
		assert.Equal(t, []string{"RY_PORT=" + strconv.Itoa(lease.Port), "RY_SLOT=" + strconv.Itoa(lease.Slot)}, lease.Env())
		for port := lease.Port; port < lease.Port+Count; port++ {
			assert.False(t, held[port], port)
			held[port] = true
		}
	}
}

// The last slots are used here, since the yards of other tests take the first.
func TestASlotIsPassedOverWhileItIsHeldOrOneOfItsPortsIsInUse(t *testing.T) {
	lease, err := take(maxSlot-20, maxSlot)
	require.NoError(t, err)
	slot := lease.Slot
	_, err = take(slot, slot)
	require.ErrorContains(t, err, "no 10 in a row are free")

	server, err := net.Listen("tcp", address("127.0.0.1", lease.Port+Count-1))
	require.NoError(t, err, "a lease leaves its ports to its holder")
	lease.Release()
	lease.Release()
	next, err := take(slot, maxSlot)
	require.NoError(t, err)
	defer next.Release()
	assert.Greater(t, next.Slot, slot)

	server.Close()
	again, err := take(slot, slot)
	require.NoError(t, err)
	again.Release()
}

func TestALockThatCannotBeMadeIsAnError(t *testing.T) {
	_, err := take(1<<16, 1<<16)
	assert.ErrorContains(t, err, "lease ports for RY_PORT: listen")
}
