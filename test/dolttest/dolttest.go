// Package dolttest gives a test binary one real ry-dolt. Each test should make
// a database of its own there.
//
//	func TestMain(m *testing.M) { os.Exit(dolttest.Main(m)) }
package dolttest

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/go-sql-driver/mysql"

	"railyard/internal/store/embedded"
)

var shared embedded.Info

// Main runs the tests with a server up, and returns their exit code. It puts
// Bin first on PATH, so tests can also start servers of their own.
func Main(m *testing.M) int {
	code, err := run(m)
	if err != nil {
		fmt.Fprintln(os.Stderr, "dolttest:", err)
		return 1
	}
	return code
}

// Info says how to reach the server that Main started.
func Info() embedded.Info {
	dependOnSource()
	return shared
}

// External is the server that RY_TEST_DOLT names as user:password@host:port, for tests to use in place of their own.
func External() (info embedded.Info, given bool) {
	u, err := url.Parse("//" + os.Getenv("RY_TEST_DOLT"))
	if err != nil || u.Host == "" {
		return info, false
	}
	info.Host, info.User = u.Hostname(), u.User.Username()
	info.Port, _ = strconv.Atoi(u.Port())
	info.Password, _ = u.User.Password()
	return info, true
}

// DSN addresses a database, or none if it is "", for the "mysql" driver of database/sql.
func DSN(info embedded.Info, database string) string {
	cfg := mysql.NewConfig()
	cfg.User, cfg.Passwd, cfg.DBName = info.User, info.Password, database
	cfg.Net, cfg.Addr = "tcp", net.JoinHostPort(info.Host, strconv.Itoa(info.Port))
	return cfg.FormatDSN()
}

func run(m *testing.M) (code int, err error) {
	if err := useBuiltPrograms(); err != nil {
		return 0, err
	}
	if info, given := External(); given {
		shared = info
		return m.Run(), nil
	}
	dir, err := os.MkdirTemp("", "dolttest-")
	if err != nil {
		return 0, err
	}
	server := embedded.Server{Dir: dir}
	defer func() { err = errors.Join(err, server.Stop(context.Background()), os.RemoveAll(dir)) }()

	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	shared, err = server.Ensure(ctx)
	if err != nil {
		return 0, err
	}
	// One open connection keeps the server up between tests. Should this process
	// be killed, the connection closes and the server idles out.
	db, err := sql.Open("mysql", DSN(shared, ""))
	if err != nil {
		return 0, err
	}
	defer db.Close()
	if err := db.PingContext(ctx); err != nil {
		return 0, err
	}
	return m.Run(), nil
}

func useBuiltPrograms() error {
	if _, err := os.Stat(filepath.Join(Bin(), "ry-dolt")); err != nil {
		return fmt.Errorf("%w; RY_TEST_BIN must name a folder with Railyard's programs", err)
	}
	if dir := os.Getenv("RY_TEST_COVERDIR"); dir != "" {
		if err := os.Setenv("GOCOVERDIR", dir); err != nil {
			return err
		}
	}
	return os.Setenv("PATH", Bin()+string(os.PathListSeparator)+os.Getenv("PATH"))
}
