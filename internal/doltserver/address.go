package doltserver

import (
	"errors"
	"fmt"
	"net"
	"strconv"

	"railyard/internal/embedded"
)

// ErrPortTaken means that the address could not be bound.
var ErrPortTaken = errors.New("the port is not available")

// loopback returns host as an IP address, refusing any that other machines
// could reach: whoever can write a bead can run code.
func loopback(host string) (string, error) {
	if host == "localhost" {
		return embedded.DefaultHost, nil
	}
	if ip := net.ParseIP(host); ip == nil || !ip.IsLoopback() {
		return "", fmt.Errorf("%s is not a loopback address; use %s, or run a Dolt server of your own there", host, embedded.DefaultHost)
	}
	return host, nil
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
