package yard

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"railyard/internal/config"
	"railyard/internal/embedded"
	"railyard/internal/store"
	"railyard/internal/yamlfile"
)

// envPatience overrides how long a silent database is waited for.
const envPatience = "RY_DOLT_TIMEOUT"

// Server is the yard's embedded server, whether or not it is used or running.
func (y *Yard) Server() embedded.Server {
	s := embedded.Server{Dir: y.Path("dolt")}
	if d := y.first.Dolt; d != nil {
		s.Host, s.Port, s.User = d.Host, d.Port, d.User
		s.Password, _ = y.configuredPassword() // Connect reports a failure
	}
	return s
}

// Database says where the database is. PID is 0 for a server that the yard did not start.
func (y *Yard) Database() embedded.Info {
	info, running := y.Server().Running()
	if d := y.first.Dolt; d != nil && (!running || info.Port != d.Port) {
		return embedded.Info{Host: d.Host, Port: d.Port, User: d.User, Password: y.Server().Password}
	}
	return info
}

// Connect opens the database, starting and migrating it if need be, and checks that it is this repository's.
func (y *Yard) Connect(ctx context.Context) error {
	if _, err := y.configuredPassword(); err != nil {
		return err
	}
	options, err := y.storeOptions(ctx)
	if err != nil {
		return y.withLatestBackup(err)
	}
	if err := y.checkNotVanished(options.Database); err != nil {
		return y.withLatestBackup(err)
	}
	s, row, err := store.Open(ctx, options)
	if err != nil {
		return fmt.Errorf("open database %s at %s: %w", options.Database, address(y.Database()), err)
	}
	y.Store = s
	if err := y.bind(ctx, row.Origin); err != nil {
		y.Close()
		return err
	}
	if marker := y.madeMarker(options.Database); y.Database().PID != 0 && !exists(marker) {
		return os.WriteFile(marker, nil, 0o600)
	}
	return nil
}

// errVanished means that an embedded database which was there once is gone.
var errVanished = errors.New("is missing")

func (y *Yard) madeMarker(database string) string { return y.Path(database + ".made") }

// checkNotVanished keeps a database whose folder was deleted from being replaced by an empty one.
func (y *Yard) checkNotVanished(database string) error {
	dir, marker := filepath.Join(y.Server().DataDir(), database), y.madeMarker(database)
	if !exists(marker) || exists(dir) || y.Database().PID == 0 {
		return nil
	}
	return fmt.Errorf("the database folder %s %w; bring it back with `ry db restore DIR`, or remove %s to start with an empty one", dir, errVanished, marker)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// storeOptions dials once to learn whose server it is, and so which password applies.
func (y *Yard) storeOptions(ctx context.Context) (store.Options, error) {
	secure, err := y.tlsConfig()
	if err != nil {
		return store.Options{}, err
	}
	if y.first.Dolt == nil && y.first.Orchestrator == config.Kubernetes {
		return store.Options{}, &yamlfile.Error{File: y.first.Path, Msg: fmt.Sprintf("this yard's database is in Kubernetes; give its address under `dolt:`, "+
			"or run the command there: `kubectl -n %s exec -i deploy/dashboard -- ry …`", y.first.Namespace())}
	}
	if y.first.Dolt == nil {
		if _, err := y.Server().Ensure(ctx); err != nil {
			return store.Options{}, err
		}
	} else if conn, err := y.dial(ctx); err != nil {
		return store.Options{}, err
	} else {
		conn.Close()
	}
	info := y.Database()
	y.Conceal(info.Password)
	patience, _ := time.ParseDuration(os.Getenv(envPatience))
	return store.Options{
		Dial: y.dial, TLS: secure, User: info.User, Password: info.Password, Database: y.first.Database(), Patience: patience,
		Turnstile: y.Path("write.lock"), Shared: y.first.Dolt != nil, OnChange: y.notify,
		BeforeMigration: func(ctx context.Context, s *store.Store, from int) error {
			dir := y.Path("backups", fmt.Sprintf("before-schema-%d", from+1))
			if err := os.MkdirAll(filepath.Join(dir, backupDatabase), 0o700); err != nil {
				return err
			}
			return s.Backup(ctx, filepath.Join(dir, backupDatabase))
		},
	}, nil
}

// dial reaches the configured server, or else the embedded one, which it starts or restarts.
func (y *Yard) dial(ctx context.Context) (net.Conn, error) {
	dialer := net.Dialer{Timeout: store.DefaultPatience}
	if d := y.first.Dolt; d != nil {
		at := net.JoinHostPort(d.Host, strconv.Itoa(d.Port))
		conn, err := dialer.DialContext(ctx, "tcp", at)
		if err == nil {
			return conn, y.awaitOwnServer(ctx)
		}
		// Someone else's server that went away must not be replaced by an empty one.
		if !d.Loopback() || d.TLS || y.first.Orchestrator == config.Kubernetes || y.Store != nil && y.Server().StoredPassword() == "" {
			return nil, fmt.Errorf("no Dolt server answers at %s; start it, or correct `dolt:` in %s: %w", at, y.first.Path, err)
		}
	}
	info, err := y.Server().Ensure(ctx)
	if err != nil {
		return nil, err
	}
	return dialer.DialContext(ctx, "tcp", address(info))
}

// awaitOwnServer covers the moment when the embedded server listens but has not yet said so.
func (y *Yard) awaitOwnServer(ctx context.Context) error {
	if _, running := y.Server().Running(); running || !y.Server().Alive() {
		return nil
	}
	_, err := y.Server().Ensure(ctx)
	return err
}

func address(info embedded.Info) string {
	return net.JoinHostPort(cmp.Or(info.Host, embedded.DefaultHost), strconv.Itoa(info.Port))
}

// tlsConfig is nil for a connection in the clear.
func (y *Yard) tlsConfig() (*tls.Config, error) {
	d := y.first.Dolt
	if d == nil || !d.TLS {
		return nil, nil
	}
	c := &tls.Config{ServerName: d.Host, MinVersion: tls.VersionTLS12}
	if d.CAFile == "" {
		return c, nil
	}
	path := y.first.File(d.CAFile)
	pem, err := os.ReadFile(path)
	if err != nil {
		return nil, yamlfile.Unreadable(path, err)
	}
	if c.RootCAs = x509.NewCertPool(); !c.RootCAs.AppendCertsFromPEM(pem) {
		return nil, &yamlfile.Error{File: path, Msg: "it holds no certificate in PEM form; correct `dolt.ca_file`"}
	}
	return c, nil
}
