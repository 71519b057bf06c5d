//go:build gms_pure_go

package doltserver

import (
	"errors"
	"fmt"
	"net"
	"strconv"

	"railyard/internal/store/embedded"
)

// ErrPortTaken means that the address could not be bound.
var ErrPortTaken = errors.New("the port is not available")

// ErrExposed means that the server would be open to other machines without its guards.
var ErrExposed = errors.New("whoever can write to this database can run code on every engine")

// address is the IP address to listen on, and whether other machines could reach it.
func (o Options) address() (host string, exposed bool, err error) {
	host = o.Host
	if host == "" || host == "localhost" {
		host = embedded.DefaultHost
	}
	ip := net.ParseIP(host)
	switch {
	case ip == nil:
		return "", false, fmt.Errorf("%s is not an IP address; give one of this machine's, or 0.0.0.0 for all", host)
	case ip.IsLoopback():
		return host, false, nil
	case o.Password == "":
		return "", true, fmt.Errorf("%w, so serving on %s needs a password; set %s", ErrExposed, host, embedded.EnvPassword)
	case o.TLSCert == "" && !o.NoTLS:
		return "", true, fmt.Errorf("%w, so serving on %s needs TLS; give --tls-cert and --tls-key, or --no-tls on a network that you trust", ErrExposed, host)
	}
	return host, true, nil
}

// freePort checks that port can be bound, or picks one if it is 0.
func freePort(host string, port int) (int, error) {
	listener, err := net.Listen("tcp", net.JoinHostPort(host, strconv.Itoa(port)))
	if err != nil {
		return 0, fmt.Errorf("%w: %w; free it, or change `dolt.port`", ErrPortTaken, err)
	}
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port, nil
}
