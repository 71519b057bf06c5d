//go:build gms_pure_go

package doltserver

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/dolthub/vitess/go/mysql"
	"go.uber.org/zap"

	"railyard/internal/store/embedded"
)

// reason is why the server ends.
type reason string

const (
	asked   reason = "asked to stop"
	idle    reason = "idle"
	removed reason = "folder removed"
)

const watchInterval = 500 * time.Millisecond

// clients counts connections on their way to Dolt's handler.
type clients struct {
	mysql.Handler
	opened, closed atomic.Int64
}

func (c *clients) NewConnection(conn *mysql.Conn) {
	c.opened.Add(1)
	c.Handler.NewConnection(conn)
}

func (c *clients) ConnectionClosed(conn *mysql.Conn) {
	c.Handler.ConnectionClosed(conn)
	c.closed.Add(1)
}

// usage is a snapshot that changes whenever anybody uses the server or is about to.
type usage struct {
	opened, closed int64
	wanted         int64
}

func (u usage) connected() bool { return u.opened != u.closed }

// usage takes a snapshot; ok is false if the folder is gone.
func (s *server) usage() (u usage, ok bool) {
	wanted, ok := s.hold.LastWanted()
	return usage{opened: s.clients.opened.Load(), closed: s.clients.closed.Load(), wanted: wanted.UnixNano()}, ok
}

// watch waits until the server should end, and tells clients that it will.
func (s *server) watch(ctx context.Context) reason {
	tick := time.NewTicker(watchInterval)
	defer tick.Stop()
	last, _ := s.usage()
	since := time.Now()
	for {
		select {
		case <-ctx.Done():
		case <-tick.C:
		}
		now, ok := s.usage()
		switch {
		case !ok:
			return removed
		case ctx.Err() != nil:
			s.announce(embedded.Stopping)
			return asked
		case now != last || now.connected():
			last, since = now, time.Now()
		case s.opts.Idle > 0 && time.Since(since) >= s.opts.Idle && s.retire(now):
			return idle
		}
	}
}

// retire announces the stop, and takes it back if a client came meanwhile:
// that client may have been told that the server is up.
func (s *server) retire(before usage) bool {
	s.announce(embedded.Stopping)
	if after, _ := s.usage(); after != before {
		s.announce(embedded.Serving)
		return false
	}
	return true
}

// announce only logs a failure, since a full disk must not keep the server from stopping.
func (s *server) announce(phase embedded.Phase) {
	if err := s.hold.Announce(phase, s.info); err != nil {
		s.log.Error("cannot tell clients", zap.Error(err))
	}
}
