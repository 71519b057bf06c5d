package store

import (
	"bytes"
	"context"
	"io"
	"net"
)

// wire is a connection to the test's own server that shows each statement to a tap before sending it.
type wire struct {
	net.Conn
	tap  func(statement string) fate
	fate fate
}

// fate is what becomes of a statement.
type fate int

const (
	delivered fate = iota
	requestLost
	replyLost
	neverAnswered
)

func (w *wire) Write(packet []byte) (int, error) {
	if query, ok := bytes.CutPrefix(packet[3:], []byte{0, 3}); ok {
		w.fate = w.tap(string(query))
	}
	if w.fate == requestLost || w.fate == neverAnswered {
		return len(packet), nil
	}
	return w.Conn.Write(packet)
}

func (w *wire) Read(into []byte) (int, error) {
	switch w.fate {
	case replyLost:
		_, _ = w.Conn.Read(into)
		return 0, io.EOF
	case requestLost:
		return 0, io.EOF
	}
	return w.Conn.Read(into)
}

// tapped connects again through a wire.
func (y rig) tapped(tap func(statement string) fate, changes ...func(*Options)) rig {
	again := y.reopen(func(o *Options) {
		o.Dial = func(ctx context.Context) (net.Conn, error) {
			conn, err := y.opts.Dial(ctx)
			return &wire{Conn: conn, tap: tap}, err
		}
		for _, change := range changes {
			change(o)
		}
	})
	return rig{again.As(y.actor), y.t}
}
