//go:build gms_pure_go

package doltserver

import (
	"bytes"
	"context"
	"database/sql"
	"net"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/dolthub/dolt/go/store/chunks"
	"github.com/stretchr/testify/require"
	"go.uber.org/zap"

	"railyard/internal/store/embedded"
	"railyard/test/dolttest"
)

func options(t *testing.T) Options {
	return Options{Server: embedded.Server{Dir: filepath.Join(t.TempDir(), "dolt")}}
}

// running is a server in this process.
type running struct {
	embedded.Info
	cancel func()
	wait   func() error
}

func start(t *testing.T, opts Options) running {
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan error, 1)
	go func() { done <- Run(ctx, opts) }()
	r := running{cancel: cancel, wait: sync.OnceValue(func() error { return <-done })}
	t.Cleanup(func() { require.NoError(t, r.wait()) })
	require.Eventually(t, func() (up bool) {
		r.Info, up = opts.Running()
		return up || len(done) > 0
	}, time.Minute, time.Millisecond)
	return r
}

func connect(t *testing.T, info embedded.Info) *sql.DB {
	db, err := sql.Open("mysql", dolttest.DSN(info, ""))
	require.NoError(t, err)
	t.Cleanup(func() { db.Close() })
	return db
}

func execute(t *testing.T, db *sql.DB, statements ...string) {
	db.SetMaxOpenConns(1)
	for _, statement := range statements {
		_, err := db.Exec(statement)
		require.NoError(t, err, statement)
	}
}

func TestOnlyThePasswordOpensTheServer(t *testing.T) {
	opts := options(t)
	opts.Host, opts.User = "localhost", "alice"
	server := start(t, opts)
	var version string
	var stats, gc bool
	row := connect(t, server.Info).QueryRow("SELECT dolt_version(), @@dolt_stats_enabled, @@dolt_auto_gc_enabled")
	require.NoError(t, row.Scan(&version, &stats, &gc))
	require.Regexp(t, `^\d+\.\d+`, version)
	require.False(t, stats)
	require.True(t, gc)

	for _, account := range [][2]string{{"alice", ""}, {"alice", "wrong"}, {"root", ""}} {
		other := server.Info
		other.User, other.Password = account[0], account[1]
		require.Error(t, connect(t, other).Ping(), account)
	}
	log, err := os.Stat(opts.LogFile())
	require.NoError(t, err)
	require.Equal(t, os.FileMode(0o600), log.Mode())
	require.ErrorIs(t, Run(t.Context(), opts), embedded.ErrHeld)
}

func TestManyConnectionsSurviveGarbageCollection(t *testing.T) {
	server := start(t, options(t))
	admin, pool := connect(t, server.Info), connect(t, server.Info)
	execute(t, admin, "CREATE DATABASE yard", "USE yard", "CREATE TABLE t (id int PRIMARY KEY)")
	conns := make([]*sql.Conn, 1100)
	for i := range conns {
		conn, err := pool.Conn(t.Context())
		require.NoError(t, err)
		defer conn.Close()
		conns[i] = conn
	}
	tx, err := conns[0].BeginTx(t.Context(), nil)
	require.NoError(t, err)
	_, err = tx.Exec("INSERT INTO yard.t VALUES (1)")
	require.NoError(t, err)
	execute(t, admin, "CALL dolt_gc()")
	require.NoError(t, tx.Commit())
	var rows int
	require.NoError(t, conns[1099].QueryRowContext(t.Context(), "SELECT COUNT(*) FROM yard.t").Scan(&rows))
	require.Equal(t, 1, rows)
}

func TestConnectionKeepsAnIdleServerUp(t *testing.T) {
	opts := options(t)
	opts.Idle = watchInterval
	server := start(t, opts)
	db := connect(t, server.Info)
	execute(t, db, "SELECT SLEEP(1.6)", "SELECT 1")
	require.NoError(t, db.Close())
	require.NoError(t, server.wait())
	_, up := opts.Running()
	require.False(t, up)
}

func TestLateClientCallsOffTheIdleExit(t *testing.T) {
	opts := options(t)
	hold, err := opts.Hold()
	require.NoError(t, err)
	defer hold.Release()
	s := &server{opts: opts, hold: hold, log: zap.NewNop()}
	s.announce(embedded.Serving)
	before, _ := s.usage()
	_, err = opts.Ensure(t.Context())
	require.NoError(t, err)
	require.False(t, s.retire(before))
	_, up := opts.Running()
	require.True(t, up)

	require.NoError(t, os.RemoveAll(opts.Dir))
	s.announce(embedded.Stopping)
	require.Equal(t, removed, s.watch(t.Context()))
	require.NoDirExists(t, opts.Dir)
}

func TestBadAddressIsRefused(t *testing.T) {
	for _, host := range []string{"0.0.0.0", "::"} {
		o := Options{Server: embedded.Server{Host: host}}
		_, _, err := o.address()
		require.ErrorContains(t, err, "needs a password")
		o.Password = "secret"
		_, _, err = o.address()
		require.ErrorContains(t, err, "needs TLS")
		o.NoTLS = true
		_, exposed, err := o.address()
		require.True(t, exposed && err == nil)
	}
	opts := options(t)
	opts.TLSCert, opts.TLSKey = "no.crt", "no.key"
	require.ErrorContains(t, Run(t.Context(), opts), "load --tls-cert")
	opts = options(t)
	opts.Host = "not an address"
	require.ErrorContains(t, Run(t.Context(), opts), "not an IP address")

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	opts.Host, opts.Port = "", listener.Addr().(*net.TCPAddr).Port
	require.ErrorIs(t, Run(t.Context(), opts), ErrPortTaken)
}

func TestUnusableFileStopsTheStart(t *testing.T) {
	for name, want := range map[string]string{
		"password":                      "store the database password",
		"home/.dolt/config_global.json": "config_global.json",
		"home/branch_control.db":        "start Dolt",
	} {
		opts := options(t)
		require.NoError(t, os.MkdirAll(filepath.Join(opts.Dir, name), 0o700))
		require.ErrorContains(t, Run(t.Context(), opts), want)
	}
}

func TestDamageStopsTheStart(t *testing.T) {
	healthy := options(t)
	server := start(t, healthy)
	execute(t, connect(t, server.Info), "CREATE DATABASE yard", "USE yard", "CREATE TABLE t (id int PRIMARY KEY)",
		"INSERT INTO t VALUES (1)", "CALL dolt_commit('-Am', 'one')", "INSERT INTO t VALUES (2)")
	server.cancel()
	require.NoError(t, server.wait())
	clone := func(t *testing.T) Options {
		opts := options(t)
		require.NoError(t, os.CopyFS(opts.Dir, os.DirFS(healthy.Dir)))
		return opts
	}
	rewrite := func(change func([]byte) []byte) func(string) error {
		return func(path string) error {
			content, err := os.ReadFile(path)
			require.NoError(t, err)
			return os.WriteFile(path, change(content), 0o600)
		}
	}
	junk := rewrite(func(b []byte) []byte { return bytes.Repeat([]byte("x"), len(b)) })
	journal := "noms/" + chunks.JournalFileID

	t.Run("harmless", func(t *testing.T) {
		opts := clone(t)
		require.NoError(t, junk(filepath.Join(opts.DataDir(), "yard", ".dolt", "config.json")))
		execute(t, connect(t, start(t, opts).Info), "SELECT * FROM yard.t")
	})
	for name, damage := range map[string]struct {
		file  string
		apply func(path string) error
	}{
		"no store":        {"noms", os.RemoveAll},
		"no manifest":     {"noms/manifest", os.Remove},
		"junk manifest":   {"noms/manifest", junk},
		"no state":        {"repo_state.json", os.Remove},
		"no journal":      {journal, os.Remove},
		"empty journal":   {journal, rewrite(func([]byte) []byte { return nil })},
		"short journal":   {journal, rewrite(func(b []byte) []byte { return b[:len(b)-10] })},
		"junk journal":    {journal, junk},
		"hole in journal": {journal, rewrite(func(b []byte) []byte { clear(b[len(b)/2:][:64]); return b })},
	} {
		t.Run(name, func(t *testing.T) {
			opts := clone(t)
			opts.Idle = time.Millisecond // so that a start which should have failed ends
			require.NoError(t, damage.apply(filepath.Join(opts.DataDir(), "yard", ".dolt", damage.file)))
			err := Run(t.Context(), opts)
			require.ErrorAs(t, err, new(*DamageError))
			require.ErrorContains(t, err, "yard is damaged")
		})
	}
}
