// Package ports leases a slot number and ten loopback ports, so that programs which run side by side do not collide.
//
// A lease is a UDP socket that is bound to a port of the slot's own. So it holds across yards, processes and users, needs
// no file, and the system takes it back when its process dies.
package ports

import (
	"errors"
	"fmt"
	"net"
	"strconv"
	"syscall"
)

// Count is how many ports a lease has.
const Count = 10

// All these ports lie below those that systems hand out to outgoing connections.
const (
	firstPort     = 20000
	firstLockPort = 31000
	maxSlot       = 1090
)

// Lease is a slot and its ports.
type Lease struct {
	Slot int // from 1
	Port int // the first of Count ports, which were free when the lease was taken
	lock net.PacketConn
}

// Take leases the lowest slot that nobody holds and whose ports are all free.
func Take() (*Lease, error) { return take(1, maxSlot) }

func take(first, last int) (*Lease, error) {
	for slot := first; slot <= last; slot++ {
		lock, err := net.ListenPacket("udp4", address("127.0.0.1", firstLockPort+slot))
		if errors.Is(err, syscall.EADDRINUSE) {
			continue
		}
		if err != nil {
			return nil, fmt.Errorf("lease ports for RY_PORT: %w", err)
		}
		lease := &Lease{Slot: slot, Port: firstPort + slot*Count, lock: lock}
		if lease.free() {
			return lease, nil
		}
		lease.Release()
	}
	return nil, fmt.Errorf("lease ports for RY_PORT: no %d in a row are free from %d to %d; run fewer engines on this machine",
		Count, firstPort+first*Count, firstPort+(last+1)*Count-1)
}

func (l *Lease) free() bool {
	for port := l.Port; port < l.Port+Count; port++ {
		for _, host := range []string{"127.0.0.1", "::1"} {
			// Any other error means that the machine lacks this kind of address, and then nothing listens on it.
			listener, err := net.Listen("tcp", address(host, port))
			if errors.Is(err, syscall.EADDRINUSE) {
				return false
			}
			if err == nil {
				listener.Close()
			}
		}
	}
	return true
}

func address(host string, port int) string { return net.JoinHostPort(host, strconv.Itoa(port)) }

// Env is the lease as the variables RY_PORT and RY_SLOT.
func (l *Lease) Env() []string {
	return []string{"RY_PORT=" + strconv.Itoa(l.Port), "RY_SLOT=" + strconv.Itoa(l.Slot)}
}

// Release gives the lease back. It may be called again.
func (l *Lease) Release() { l.lock.Close() }
