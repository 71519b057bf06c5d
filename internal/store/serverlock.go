package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"time"

	"gorm.io/gorm"

	"railyard/internal/rules/bead"
	"railyard/internal/sys/clock"
)

// serverLockLife is how long one lock name is used. Writers then move to a new name, so a holder that is frozen or
// disconnected delays the others for no longer than this.
const serverLockLife = 5 * time.Second

// takeServerLock queues the writers of several machines on a named lock, and returns the connection that holds it. Like
// hostLock, it guarantees nothing, but without it most of their transactions would conflict and be wasted.
func (s *Store) takeServerLock(ctx context.Context) (db *gorm.DB, pass func(), err error) {
	db = s.db.WithContext(ctx)
	if !s.opts.Shared {
		return db, func() {}, nil
	}
	conn, err := s.pool.Conn(ctx)
	if err != nil {
		return nil, nil, err
	}
	name, err := s.awaitServerLock(ctx, conn)
	if err != nil {
		conn.Close()
		return nil, nil, err
	}
	db.Statement.ConnPool = conn
	return db, func() {
		if _, err := conn.ExecContext(ctx, "SELECT RELEASE_LOCK(?)", name); err != nil {
			_ = conn.Raw(func(any) error { return driver.ErrBadConn }) // hanging up frees it too
		}
		conn.Close()
	}, nil
}

// awaitServerLock polls for the lock, because waiting inside the server spins. People and the yardmaster poll more often
// than engines.
func (s *Store) awaitServerLock(ctx context.Context, conn *sql.Conn) (name string, err error) {
	longest := 20 * time.Millisecond
	if IsEngine(s.actor) {
		longest = 4 * time.Second
	}
	for try := 1; ; try++ {
		// Dolt never forgets a lock's name, so the names are reused in a cycle.
		name = fmt.Sprintf("railyard-%x-%d", crc32.ChecksumIEEE([]byte(s.opts.Database)), clock.Now().UnixNano()/int64(serverLockLife)%1000)
		var taken bool
		if err := conn.QueryRowContext(ctx, "SELECT GET_LOCK(?, 0)", name).Scan(&taken); taken || err != nil {
			return name, err
		}
		select {
		case <-ctx.Done():
			return "", ctx.Err()
		case <-time.After(rand.N(bead.Backoff(try, 8*time.Millisecond, longest))):
		}
	}
}
