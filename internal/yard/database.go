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
	"railyard/internal/config/yamlfile"
	"railyard/internal/store"
	"railyard/internal/store/embedded"
)

// envPatience overrides how long a silent database is waited for.
const envPatience = "RY_DOLT_TIMEOUT"

// Server is the yard's embedded server, whether or not it is used or running.
func (y *Yard) Server() embedded.Server {
	s := embedded.Server{Dir: y.State.Path("dolt")}
	if d := y.Settings.Started.Dolt; d != nil {
		s.Host, s.Port, s.User = d.Host, d.Port, d.User
		s.Password, _ = y.Secrets.DatabasePassword() // Connect reports a failure
	}
	return s
}

// Database says where the database is. PID is 0 for a server that the yard did not start.
func (y *Yard) Database() embedded.Info {
	info, running := y.Server().Running()
	if d := y.Settings.Started.Dolt; d != nil && (!running || info.Port != d.Port) {
		return embedded.Info{Host: d.Host, Port: d.Port, User: d.User, Password: y.Server().Password}
	}
	return info
}

// Connect opens the database, starting and migrating it if need be, and checks that it is this repository's.
func (y *Yard) Connect(ctx context.Context) error {
	if _, err := y.Secrets.DatabasePassword(); err != nil {
		return err
	}
	options, err := y.StoreOptions(ctx)
	if err != nil {
		return y.withLatestBackup(err)
	}
	if err := y.checkNotVanished(options.Database); err != nil {
		return y.withLatestBackup(err)
	}
	s, row, err := store.Open(ctx, options)
	if earlier, ok := errors.AsType[*EarlierRelease](err); ok {
		return earlier
	}
	if err != nil {
		return fmt.Errorf("open database %s at %s: %w", options.Database, address(y.Database()), err)
	}
	y.Store = s
	if err := y.bind(ctx, row.Origin); err != nil {
		y.Close()
		return err
	}
	if marker := y.MadeMarker(); y.Database().PID != 0 && !exists(marker) {
		return os.WriteFile(marker, nil, 0o600)
	}
	return nil
}

// ErrVanished means that an embedded database which was there once is gone.
var ErrVanished = errors.New("is missing")

// BackupDatabase is the folder, within a backup, that holds the database.
const BackupDatabase = "dolt"

// MadeMarker is a file that exists once the embedded database has been made.
func (y *Yard) MadeMarker() string { return y.State.Path(y.Settings.Started.Database() + ".made") }

// checkNotVanished keeps a database whose folder was deleted from being replaced by an empty one.
func (y *Yard) checkNotVanished(database string) error {
	dir, marker := filepath.Join(y.Server().DataDir(), database), y.MadeMarker()
	if !exists(marker) || exists(dir) || y.Database().PID == 0 {
		return nil
	}
	return fmt.Errorf("the database folder %s %w; bring it back with `ry db restore DIR`, or remove %s to start with an empty one", dir, ErrVanished, marker)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// StoreOptions dials once to learn whose server it is, and so which password applies.
func (y *Yard) StoreOptions(ctx context.Context) (store.Options, error) {
	secure, err := y.tlsConfig()
	if err != nil {
		return store.Options{}, err
	}
	if y.Settings.Started.Dolt == nil && y.Settings.Started.Orchestrator == config.Kubernetes {
		return store.Options{}, &yamlfile.Error{File: y.Settings.Started.Path, Msg: fmt.Sprintf("this yard's database is in Kubernetes; give its address under `dolt:`, "+
			"or run the command there: `kubectl -n %s exec -i deploy/dashboard -- ry …`", y.Settings.Started.Namespace())}
	}
	if y.Settings.Started.Dolt == nil {
		if _, err := y.Server().Ensure(ctx); err != nil {
			return store.Options{}, err
		}
	} else if conn, err := y.dial(ctx); err != nil {
		return store.Options{}, err
	} else {
		conn.Close()
	}
	info := y.Database()
	y.Secrets.Conceal(info.Password)
	patience, _ := time.ParseDuration(os.Getenv(envPatience))
	return store.Options{
		Dial: y.dial, TLS: secure, User: info.User, Password: info.Password, Database: y.Settings.Started.Database(), Patience: patience,
		HostLock: y.State.Path("write.lock"), Shared: y.Settings.Started.Dolt != nil, OnChange: y.notify,
		BeforeMigration: y.beforeMigration,
	}, nil
}

// dial reaches the configured server, or else the embedded one, which it starts or restarts.
func (y *Yard) dial(ctx context.Context) (net.Conn, error) {
	dialer := net.Dialer{Timeout: store.DefaultPatience}
	if d := y.Settings.Started.Dolt; d != nil {
		at := net.JoinHostPort(d.Host, strconv.Itoa(d.Port))
		conn, err := dialer.DialContext(ctx, "tcp", at)
		if err == nil {
			return conn, y.awaitOwnServer(ctx)
		}
		// Someone else's server that went away must not be replaced by an empty one.
		if !d.Loopback() || d.TLS || y.Settings.Started.Orchestrator == config.Kubernetes || y.Store != nil && y.Server().StoredPassword() == "" {
			return nil, fmt.Errorf("no Dolt server answers at %s; start it, or correct `dolt:` in %s: %w", at, y.Settings.Started.Path, err)
		}
	}
	info, err := y.Server().Ensure(ctx)
	if err != nil {
		return nil, err
	}
	return dialer.DialContext(ctx, "tcp", address(info))
}

// awaitOwnServer waits out the moment when the embedded server is listening but has not yet announced it.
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
	d := y.Settings.Started.Dolt
	if d == nil || !d.TLS {
		return nil, nil
	}
	c := &tls.Config{ServerName: d.Host, MinVersion: tls.VersionTLS12}
	if d.CAFile == "" {
		return c, nil
	}
	path := y.Settings.Started.File(d.CAFile)
	pem, err := os.ReadFile(path)
	if err != nil {
		return nil, yamlfile.Unreadable(path, err)
	}
	c.RootCAs = x509.NewCertPool()
	if !c.RootCAs.AppendCertsFromPEM(pem) {
		return nil, &yamlfile.Error{File: path, Msg: "it holds no certificate in PEM form; correct `dolt.ca_file`"}
	}
	return c, nil
}

// withLatestBackup adds the way out to an error about a database that is damaged or gone.
func (y *Yard) withLatestBackup(err error) error {
	start, failed := errors.AsType[*embedded.StartError](err)
	kept := y.State.AutoBackups()
	if len(kept) == 0 || !errors.Is(err, ErrVanished) && (!failed || !start.Damaged()) {
		return err
	}
	return fmt.Errorf("%w\nThe latest automatic backup is brought back with `ry db restore %s`", err, kept[len(kept)-1])
}
