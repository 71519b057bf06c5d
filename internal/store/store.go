// Package store is the yard's database: all SQL lives here.
//
// Dolt takes no row locks, so every change to work goes through write, which
// makes transactions serial. Heartbeats, logs and test runs have one writer
// each and bypass it.
package store

import (
	"context"
	"crypto/tls"
	"database/sql"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"time"

	"github.com/go-sql-driver/mysql"
	dialect "gorm.io/driver/mysql"
	"gorm.io/gorm"
	"gorm.io/gorm/logger"
)

// DefaultPatience is how long a silent server is waited for.
const DefaultPatience = 15 * time.Second

// Options say how to reach a yard's database.
type Options struct {
	// Dial is called for every new connection, so it may restart a dead server.
	Dial           func(context.Context) (net.Conn, error)
	TLS            *tls.Config // nil for a connection in the clear
	User, Password string
	Database       string
	Patience       time.Duration
	// HostLock is a file on which this machine's writers queue instead of colliding.
	HostLock string
	// Shared says that other machines may write too, so that writers also queue at the server.
	Shared bool
	// OnChange is called after each commit, and is told who has something new to look at.
	OnChange func(Change)
	// BeforeMigration runs before stored data is migrated. It makes a backup, or forbids the migration.
	BeforeMigration func(ctx context.Context, s *Store, from int) error
	// KeepSchema opens an earlier release's database as it is. Only its processes can then be read and stopped.
	KeepSchema bool
}

// Store is a connection to a yard's database, acting as someone.
type Store struct {
	db         *gorm.DB
	pool       *sql.DB
	opts       Options
	writeLocks writeLocks
	actor      string
	fence      func(*tx) error
	lease      string
}

// Open connects, creates the database if it is absent, and brings its schema up to date.
func Open(ctx context.Context, o Options) (*Store, Yard, error) {
	if o.Patience == 0 {
		o.Patience = DefaultPatience
	}
	s, err := connect(o, o.Database, o.Patience)
	if err != nil {
		return nil, Yard{}, err
	}
	var y Yard
	if o.KeepSchema {
		y, err = s.Yard(ctx)
	} else {
		y, err = s.ensureSchema(ctx, migrations())
	}
	if err != nil {
		return nil, Yard{}, errors.Join(err, s.Close())
	}
	return s, y, nil
}

// connect makes a pool without touching the network. A patience of 0 waits for ever.
func connect(o Options, database string, patience time.Duration) (*Store, error) {
	c := mysql.NewConfig()
	c.User, c.Passwd, c.DBName, c.TLS = o.User, o.Password, database, o.TLS
	c.DialFunc = func(ctx context.Context, _, _ string) (net.Conn, error) {
		conn, err := o.Dial(ctx)
		if err != nil {
			return nil, &Unavailable{err}
		}
		return conn, nil
	}
	c.ReadTimeout, c.WriteTimeout = patience, patience
	c.ParseTime, c.InterpolateParams = true, true
	c.Logger = &mysql.NopLogger{}
	connector, err := mysql.NewConnector(c)
	if err != nil {
		return nil, err
	}
	pool := sql.OpenDB(connector)
	db, err := gorm.Open(dialect.New(dialect.Config{Conn: pool, SkipInitializeWithVersion: true}), &gorm.Config{
		Logger: logger.Discard, SkipDefaultTransaction: true, DisableAutomaticPing: true,
	})
	if err == nil {
		err = watchWrites(db)
	}
	return &Store{db: db, pool: pool, opts: o, writeLocks: newWriteLocks(o.HostLock), actor: Human}, err
}

// Close ends the connections of this store and of all derived from it.
func (s *Store) Close() error { return s.pool.Close() }

// As returns a store whose changes are recorded as the actor's.
func (s *Store) As(actor string) *Store {
	derived := *s
	derived.actor = actor
	return &derived
}

// Actor is who this store's changes are recorded as.
func (s *Store) Actor() string { return s.actor }

// fenced returns a store that writes only while the fence lets it.
func (s *Store) fenced(actor string, fence func(*tx) error) *Store {
	derived := s.As(actor)
	derived.fence = fence
	return derived
}

// read runs queries outside any transaction.
func read[T any](ctx context.Context, s *Store, query func(db *gorm.DB, into *T) error) (T, error) {
	var result T
	err := query(s.db.WithContext(ctx), &result)
	return result, explain(err)
}

// snapshot runs several queries against one state of the database.
func snapshot[T any](ctx context.Context, s *Store, query func(db *gorm.DB, into *T) error) (T, error) {
	return read(ctx, s, func(db *gorm.DB, into *T) error {
		return db.Transaction(func(db *gorm.DB) error { return query(db, into) })
	})
}

// NewID draws an id such as eng-3f9a1c20b7.
func NewID(prefix string) string { return fmt.Sprintf("%s-%010x", prefix, rand.Int64N(1<<40)) }
