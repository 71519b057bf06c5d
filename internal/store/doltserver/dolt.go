//go:build gms_pure_go

package doltserver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/dolthub/dolt/go/cmd/dolt/cli"
	"github.com/dolthub/dolt/go/cmd/dolt/commands/sqlserver"
	"github.com/dolthub/dolt/go/cmd/dolt/doltversion"
	"github.com/dolthub/dolt/go/libraries/doltcore/dconfig"
	"github.com/dolthub/dolt/go/libraries/doltcore/doltdb"
	"github.com/dolthub/dolt/go/libraries/doltcore/env"
	"github.com/dolthub/dolt/go/libraries/doltcore/servercfg"
	"github.com/dolthub/dolt/go/libraries/doltcore/sqle/dfunctions"
	"github.com/dolthub/dolt/go/libraries/doltcore/sqle/dsess"
	"github.com/dolthub/dolt/go/libraries/utils/filesys"
	"github.com/dolthub/dolt/go/libraries/utils/svcs"
	"github.com/dolthub/dolt/go/store/util/tempfiles"
	gms "github.com/dolthub/go-mysql-server/server"
	"github.com/dolthub/go-mysql-server/sql/mysql_db"
	"github.com/dolthub/vitess/go/mysql"
)

const maxConnections = 4096

// globalConfig names the author of Dolt's commits and turns off its usage reports.
const globalConfig = `{
  "metrics.disabled": "true",
  "versioncheck.disabled": "true",
  "user.name": "Railyard",
  "user.email": "railyard@localhost"
}
`

// isolate points Dolt's globals into dir, away from the user's own settings.
func isolate(dir string, log io.Writer) error {
	home, tmp := filepath.Join(dir, "home"), filepath.Join(dir, "tmp")
	cli.CliOut, cli.CliErr = log, log
	dfunctions.VersionString = doltversion.Version
	// Dolt renames temporary files into the database, so both must be on one disk.
	tempfiles.MovableTempFileProvider = tempfiles.NewTempFileProviderAt(tmp)
	return errors.Join(
		os.RemoveAll(tmp),
		os.MkdirAll(tmp, 0o700),
		os.MkdirAll(filepath.Join(home, ".dolt"), 0o700),
		os.WriteFile(filepath.Join(home, ".dolt", "config_global.json"), []byte(globalConfig), 0o600),
		os.Setenv(dconfig.EnvDoltRootPath, home),
		// By default garbage is collected only at low load, which a busy yard never has.
		os.Setenv(dconfig.EnvDoltGCScheduler, "NONE"),
	)
}

// loadEnv reads Dolt's settings for dir, without opening a database.
func loadEnv(ctx context.Context, dir string) (*env.DoltEnv, error) {
	fs, err := filesys.LocalFilesysWithWorkingDir(dir)
	if err != nil {
		return nil, err
	}
	dEnv := env.LoadWithoutDB(ctx, env.GetCurrentUserHomeDir, fs, doltdb.LocalDirDoltDB, doltversion.Version)
	return dEnv, dEnv.CfgLoadErr
}

func (s *server) startDolt(ctx context.Context) error {
	dEnv, err := loadEnv(ctx, s.opts.DataDir())
	if err != nil {
		return fmt.Errorf("load Dolt's settings: %w", err)
	}
	controller := svcs.NewController()
	sqlserver.ConfigureServices(&sqlserver.Config{
		ServerConfig:            s.settings(),
		DoltEnv:                 dEnv,
		SkipRootUserInit:        true, // it would have no password
		Version:                 doltversion.Version,
		Controller:              controller,
		ProtocolListenerFactory: s.listen,
	})
	go func() { _ = controller.Start(ctx) }() // the two waits below report its errors
	if err := controller.WaitForStart(); err != nil {
		// Dolt binds the port itself, so another program may have got there first.
		_, taken := freePort(s.info.Host, s.info.Port)
		return cmp.Or(taken, fmt.Errorf("start Dolt: %w", err))
	}
	s.stop = func() error {
		controller.Stop()
		return controller.WaitForStop()
	}
	return nil
}

// settings suits many small transactions, and does nothing in the background
// but collect garbage. With no socket named, Dolt opens none.
func (s *server) settings() *servercfg.YAMLConfig {
	home := filepath.Join(s.opts.Dir, "home")
	return &servercfg.YAMLConfig{
		// At "warning", every conflict between transactions would be logged.
		LogLevelStr:       new("error"),
		DataDirStr:        new(s.opts.DataDir()),
		CfgDirStr:         new(home),
		PrivilegeFile:     new(filepath.Join(home, "privileges.db")),
		BranchControlFile: new(filepath.Join(home, "branch_control.db")),
		ListenerConfig: servercfg.ListenerYAMLConfig{
			HostStr:                new(s.info.Host),
			PortNumber:             new(s.info.Port),
			MaxConnections:         new(uint64(maxConnections)),
			TLSCert:                &s.opts.TLSCert,
			TLSKey:                 &s.opts.TLSKey,
			RequireSecureTransport: new(s.opts.TLSCert != ""),
		},
		BehaviorConfig: servercfg.BehaviorYAMLConfig{
			EventSchedulerStatus: new("OFF"),
			// This also makes dolt_gc() wait for sessions instead of closing them.
			// Archives would save a little disk for much more CPU.
			AutoGCBehavior: &servercfg.AutoGCBehaviorYAMLConfig{Enable_: new(true), ArchiveLevel_: new(0)},
		},
		SystemVars_: map[string]any{
			dsess.DoltStatsEnabled: int8(0),
			"secure_file_priv":     filepath.Join(s.opts.Dir, "tmp"),
		},
	}
}

// listen runs just before Dolt accepts connections. It adds the one account,
// in memory only so that the password file stays the sole record, and has
// connections counted.
func (s *server) listen(cfg gms.Config, listener mysql.ListenerConfig, events gms.ServerEventListener) (gms.ProtocolListener, error) {
	accounts := listener.AuthServer.(*mysql_db.MySQLDb)
	editor := accounts.Editor()
	defer editor.Close()
	accounts.AddEphemeralSuperUser(editor, s.info.User, "%", s.info.Password)

	s.clients.Handler = listener.Handler
	listener.Handler = &s.clients
	return gms.MySQLProtocolListenerFactory(cfg, listener, events)
}
