package embedded_test

import (
	"context"
	"database/sql"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"railyard/internal/store/embedded"
	"railyard/test/dolttest"
)

func TestMain(m *testing.M) { os.Exit(dolttest.Main(m)) }

func newServer(t *testing.T) embedded.Server {
	s := embedded.Server{Dir: filepath.Join(t.TempDir(), "dolt")}
	t.Cleanup(func() { require.NoError(t, s.Stop(context.Background())) })
	return s
}

func ensure(t *testing.T, s embedded.Server) embedded.Info {
	t.Helper()
	info, err := s.Ensure(t.Context())
	require.NoError(t, err)
	return info
}

func execute(info embedded.Info, statements ...string) error {
	db, err := sql.Open("mysql", dolttest.DSN(info, ""))
	if err != nil {
		return err
	}
	defer db.Close()
	for _, statement := range statements {
		if _, err := db.Exec(statement); err != nil {
			return err
		}
	}
	return nil
}

func awaitExit(t *testing.T, pid int) {
	t.Helper()
	require.Eventually(t, func() bool { return syscall.Kill(pid, 0) != nil }, time.Minute, 5*time.Millisecond)
}

// installProgram puts a script in ry-dolt's place, for endings that the real one cannot be made to have.
func installProgram(t *testing.T, script string) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "ry-dolt"), []byte(script), 0o700))
	t.Setenv("PATH", dir)
}

func TestRacingCallersStartOneServer(t *testing.T) {
	starts := filepath.Join(t.TempDir(), "starts")
	installProgram(t, "#!/bin/sh\necho \"$PWD [$SECRET]\" >>'"+starts+"'\nexec '"+dolttest.Bin()+"/ry-dolt' \"$@\"\n")
	t.Setenv("SECRET", "the caller's")
	s := newServer(t)
	infos := make([]embedded.Info, 30)
	var callers errgroup.Group
	for i := range infos {
		callers.Go(func() (err error) {
			infos[i], err = s.Ensure(t.Context())
			return err
		})
	}
	require.NoError(t, callers.Wait())
	for _, info := range infos {
		require.Equal(t, ensure(t, s), info)
	}
	started, err := os.ReadFile(starts)
	require.NoError(t, err)
	require.Equal(t, "/ []\n", string(started), "one start, without the caller's folder or environment")
	require.NoError(t, execute(infos[0], "SELECT 1"))
}

func TestKilledServerIsReplacedAndKeepsItsData(t *testing.T) {
	s := newServer(t)
	s.User, s.Password = "alice", "first secret"
	first := ensure(t, s)
	require.NoError(t, execute(first, "CREATE DATABASE yard", "CREATE TABLE yard.t (id int PRIMARY KEY)"))
	require.NoError(t, syscall.Kill(first.PID, syscall.SIGKILL))
	awaitExit(t, first.PID)
	_, running := s.Running()
	require.False(t, running)

	s.Password = "ignored"
	second := ensure(t, s)
	require.Equal(t, "alice", second.User)
	require.Equal(t, "first secret", second.Password)
	require.NoError(t, execute(second, "SELECT * FROM yard.t"))
}

func TestStopEndsAFrozenServer(t *testing.T) {
	s := newServer(t)
	info := ensure(t, s)
	require.NoError(t, syscall.Kill(info.PID, syscall.SIGSTOP))
	require.NoError(t, s.Stop(t.Context()))
	_, running := s.Running()
	require.False(t, running)
	awaitExit(t, info.PID)
}

func TestStopKillsWhenOutOfTime(t *testing.T) {
	s := newServer(t)
	info := ensure(t, s)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	require.NoError(t, s.Stop(ctx))
	awaitExit(t, info.PID)
}

func TestIdleServerExits(t *testing.T) {
	t.Setenv(embedded.EnvIdle, "1ms")
	awaitExit(t, ensure(t, newServer(t)).PID)
}

func TestServerExitsWhenItsFolderIsRemoved(t *testing.T) {
	t.Setenv(embedded.EnvIdle, "0")
	s := newServer(t)
	info := ensure(t, s)
	require.NoError(t, execute(info, "CREATE DATABASE yard"))
	require.NoError(t, os.RemoveAll(s.Dir))
	awaitExit(t, info.PID)
	require.NoDirExists(t, s.Dir)
}

func TestEnsureWaitsForAnExitingServer(t *testing.T) {
	s := newServer(t)
	hold, err := s.Hold()
	require.NoError(t, err)
	require.NoError(t, hold.Announce(embedded.Stopping, embedded.Info{}))
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	_, err = s.Ensure(ctx)
	hold.Release()
	require.ErrorIs(t, err, context.DeadlineExceeded)
	require.NoError(t, execute(ensure(t, s), "SELECT 1"))
}

func TestDamageNamesTheWayToRestore(t *testing.T) {
	s := newServer(t)
	require.NoError(t, execute(ensure(t, s), "CREATE DATABASE yard"))
	require.NoError(t, s.Stop(t.Context()))
	require.NoError(t, os.WriteFile(filepath.Join(s.DataDir(), "yard/.dolt/noms/manifest"), []byte("junk"), 0o600))
	for range 2 {
		_, err := s.Ensure(t.Context())
		var failed *embedded.StartError
		require.ErrorAs(t, err, &failed)
		require.True(t, failed.Damaged())
		require.ErrorContains(t, err, "yard is damaged")
		require.ErrorContains(t, err, "ry db restore DIR")
	}
}

func TestTakenPortIsQuoted(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	s := newServer(t)
	s.Port = listener.Addr().(*net.TCPAddr).Port
	_, err = s.Ensure(t.Context())
	require.ErrorContains(t, err, strconv.Itoa(s.Port))
	require.ErrorContains(t, err, "dolt.port")
}

func TestBrokenProgramIsReported(t *testing.T) {
	for want, script := range map[string]string{
		"exit status 12":              "#!/bin/sh\nexit 12\n",
		"signal: killed":              "#!/bin/sh\nkill -9 $$\n",
		"start the embedded database": "not a program",
	} {
		installProgram(t, script)
		_, err := newServer(t).Ensure(t.Context())
		require.ErrorContains(t, err, want)
	}
	t.Setenv("PATH", t.TempDir())
	_, err := newServer(t).Ensure(t.Context())
	require.ErrorContains(t, err, "make build")
}
