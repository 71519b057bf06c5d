package cli

import (
	"context"
	"path/filepath"

	"github.com/spf13/cobra"

	"railyard/internal/config"
	"railyard/internal/rules/bead"
	"railyard/internal/store"
	"railyard/internal/store/embedded"
	"railyard/internal/yard"
	"railyard/internal/yard/backup"
	"railyard/internal/yard/ops"
)

func (a *app) dbCmd() *cobra.Command {
	return noun("db", "Query, back up and restore the database", "  ry db backup ~/backups/shop",
		&cobra.Command{
			Use:     "init",
			Short:   "Create or migrate the database, and store the config in it",
			Long:    "Create or migrate the database, and store the tracks and config in it. It is safe to repeat.",
			Example: "  ry db init",
			Args:    takes(0, 0),
			RunE:    a.withService(a.initDatabase),
		},
		a.sqlCmd(),
		&cobra.Command{
			Use:     "gc",
			Short:   "Give unused space back to the disk",
			Long:    "Drop logs older than logs.retention and give unused space back to the disk. A running yard does so by itself.",
			Example: "  ry db gc",
			Args:    takes(0, 0),
			RunE:    a.withService(a.collectGarbage),
		},
		&cobra.Command{
			Use:     "backup DIR",
			Short:   "Copy the database and all unlanded work to a folder",
			Long:    "Copy the database and all work, pushed or not, to a folder. The yard may be running.",
			Example: "  ry db backup ~/backups/shop",
			Args:    takes(1, 1),
			RunE:    a.withService(a.backup),
		},
		&cobra.Command{
			Use:     "restore DIR",
			Short:   "Replace the database with a backup",
			Long:    "Replace the database with a backup, and bring back its work. What was there before is kept in the yard's state folder.",
			Example: "  ry stop && ry db restore ~/backups/shop",
			Args:    takes(1, 1),
			RunE:    a.withYard(strictly, a.restore),
		})
}

type databaseSummary struct {
	Database string `json:"database"`
	embedded.Info
	Schema int                 `json:"schema"`
	Tracks []string            `json:"tracks"`
	Beads  map[bead.Status]int `json:"beads"`
}

func (a *app) initDatabase(ctx context.Context, d *ops.Service, _ []string) error {
	if _, err := config.Load(d.Yard.Config().Path); err != nil {
		return err // the last good config is stored already
	}
	if err := d.Yard.Seed(ctx); err != nil {
		return err
	}
	status, err := ops.Status.Call(ctx, ops.Client{Service: d}, ops.None{})
	if err != nil {
		return err
	}
	c := d.Yard.Config()
	s := databaseSummary{c.Database(), status.Database, store.SchemaVersion(), c.TrackNames(), status.Beads}
	return a.show(s, func() {
		a.done("Database %s is ready at %s:%d (schema %d)", bold.of(s.Database), s.Host, s.Port, s.Schema)
		t := &table{}
		t.field("Tracks", listed(s.Tracks))
		t.field("Beads", tally(s.Beads))
		t.field("State", status.State)
		a.table(t)
	})
}

func (a *app) collectGarbage(ctx context.Context, d *ops.Service, _ []string) error {
	if err := d.CollectGarbage(ctx); err != nil {
		return err
	}
	name := d.Yard.Config().Database()
	return a.show(map[string]string{"database": name}, func() { a.done("Collected the garbage of %s", name) })
}

func (a *app) backup(ctx context.Context, d *ops.Service, args []string) error {
	warnings, err := backup.Write(ctx, d.Yard, args[0])
	if err != nil {
		return err
	}
	dir, _ := filepath.Abs(args[0])
	result := struct {
		Backup   string   `json:"backup"`
		Warnings []string `json:"warnings,omitempty"`
	}{dir, warnings}
	return a.show(result, func() {
		a.done("Backed up to %s", dir)
		for _, warning := range warnings {
			a.warn(warning, "the rest is backed up")
		}
	})
}

func (a *app) restore(ctx context.Context, y *yard.Yard, args []string) error {
	r, err := backup.Restore(ctx, y, args[0])
	if err != nil {
		return err
	}
	return a.show(r, func() {
		a.done("Restored from %s", r.Backup)
		if !r.Work {
			a.warn("it holds the database alone", "unlanded work is there only if it was pushed, or is still on this machine")
		}
		for _, warning := range r.Warnings {
			a.warn(warning, "the rest is restored")
		}
		if len(r.Reopened) > 0 {
			a.warn("the repository lacks the work of beads that were done: "+listed(r.Reopened), "they are unfinished again; `ry why ID` says what each needs")
		}
		if r.Replaced != "" {
			a.line("What was there before is in %s", r.Replaced)
		}
	})
}
