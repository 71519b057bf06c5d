package yard

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"railyard/internal/store"
	"railyard/internal/yard/fleet"
)

// EarlierRelease is the error for a database that cannot be migrated, because an earlier release's processes still use it.
type EarlierRelease struct {
	// Hosts names the other machines that have such processes.
	Hosts []string
}

func (e *EarlierRelease) Error() string {
	const fact = "an earlier release of Railyard is running this yard, so its database has not been upgraded; "
	if len(e.Hosts) == 0 {
		return fact + "`ry start` saves the work under way and restarts the yard with this release, and `ry stop` stops it"
	}
	return fact + "run `ry stop`, install this release on " + strings.Join(e.Hosts, ", ") + " too, and start again"
}

// beforeMigration makes sure that nothing of the earlier release runs, and backs its database up.
func (y *Yard) beforeMigration(ctx context.Context, s *store.Store, from int) error {
	engines, master, err := fleet.Fleet{Store: s, State: y.State, Settings: y.Settings}.Present(ctx)
	if err != nil {
		return err
	}
	if len(engines) > 0 || master.PID != 0 || y.State.Kept() {
		return &EarlierRelease{y.otherHosts(engines, master)}
	}
	dir := filepath.Join(y.State.Path("backups", fmt.Sprintf("before-schema-%d", from+1)), BackupDatabase)
	if err = os.MkdirAll(dir, 0o700); err == nil {
		err = s.Backup(ctx, dir)
	}
	if err != nil {
		return fmt.Errorf("back up to %s, which the database server must be able to write: %w", dir, err)
	}
	return nil
}

func (y *Yard) otherHosts(engines []*store.Engine, master store.Process) (hosts []string) {
	processes := []store.Process{master}
	for _, e := range engines {
		processes = append(processes, e.Process)
	}
	for _, p := range processes {
		if y.State.Elsewhere(p.Machine) {
			hosts = append(hosts, p.Host)
		}
	}
	slices.Sort(hosts)
	return slices.Compact(hosts)
}

// ConnectToEarlier opens the database without migrating it, in order to stop an earlier release's processes.
func (y *Yard) ConnectToEarlier(ctx context.Context) (store.Yard, error) {
	options, err := y.StoreOptions(ctx)
	if err != nil {
		return store.Yard{}, err
	}
	options.KeepSchema = true
	var row store.Yard
	y.Store, row, err = store.Open(ctx, options)
	return row, err
}
