package store

import (
	"context"
	"errors"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"railyard/internal/rules/alert"
	"railyard/internal/rules/bead"
	"railyard/internal/rules/review"
)

func TestModelsMatchTheSchema(t *testing.T) {
	y := newRig(t)
	tables := []string{}
	for _, row := range []any{
		&Yard{}, &Bead{}, &BeadDep{}, &BeadProgress{}, &Tally{}, &Track{}, &RailyardConfig{}, &Engine{}, &Heartbeat{},
		&Run{}, &AgentLog{}, &Message{}, &Receipt{}, &alert.Alert{}, &Event{}, &TestRun{}, &FlakyTest{}, &ReindexJob{}, &Document{}, &PlanView{},
		&BeadSource{}, &PullRequest{}, &Admission{}, &cursor{}, &review.Comment{},
	} {
		model := (&tx{graph: newGraph(y.db)}).model(row)
		var fields, columns, key []string
		for _, f := range model.Fields {
			if f.Creatable {
				fields = append(fields, f.DBName)
			}
		}
		for _, column := range must(y.Query(ctx, "DESCRIBE "+model.Table)).Rows {
			columns = append(columns, *column[0])
			if *column[3] == "PRI" {
				key = append(key, *column[0])
			}
		}
		require.ElementsMatch(t, columns, fields, model.Table)
		require.ElementsMatch(t, key, model.PrimaryFieldDBNames, model.Table)
		tables = append(tables, model.Table)
	}
	require.Len(t, must(y.Query(ctx, "SHOW TABLES")).Rows, len(tables))
}

func TestRacingOpensMigrateOnce(t *testing.T) {
	t.Parallel()
	o := options(t, newName())
	o.HostLock = ""
	require.NoError(t, together(4, func(int) error {
		s, row, err := Open(ctx, o)
		if err != nil {
			return err
		}
		if row.SchemaVersion != SchemaVersion() || time.Since(row.Now) > time.Hour {
			err = errors.New("the yard's row is incomplete")
		}
		return errors.Join(err, s.Close())
	}))
	require.Equal(t, 1+SchemaVersion(), open(t, o).number("SELECT COUNT(*) FROM dolt_log"))
}

func TestAnInterruptedMigrationIsRepeated(t *testing.T) {
	y := newOwnRig(t)
	y.exec("DROP TABLE reindex_jobs")
	y.exec("DELETE FROM yard")
	require.Zero(t, y.reopen(func(*Options) {}).number("SELECT COUNT(*) FROM reindex_jobs"))
}

func TestMigrationBacksUpFirstAndKeepsData(t *testing.T) {
	y := newOwnRig(t)
	id, dir := y.task(), filepath.Join(t.TempDir(), "my backup")
	next := append(migrations(), "CREATE TABLE IF NOT EXISTS later (id INT PRIMARY KEY)")

	y.opts.BeforeMigration = func(context.Context, *Store, int) error { return errors.New("disk full") }
	require.ErrorContains(t, errOf(y.ensureSchema(ctx, next)), "nothing was migrated: disk full")
	y.opts.BeforeMigration = func(ctx context.Context, s *Store, from int) error {
		require.Equal(t, SchemaVersion(), from)
		return s.Backup(ctx, dir)
	}
	require.ErrorContains(t, errOf(y.ensureSchema(ctx, append(migrations(), "NONSENSE"))), "to version")
	require.Equal(t, len(next), must(y.ensureSchema(ctx, next)).SchemaVersion)
	y.is(bead.Ready, id)

	require.ErrorContains(t, y.Pause(ctx, true), "upgrade Railyard", "a program that was running already writes no more")
	_, _, err := Open(ctx, y.opts)
	require.ErrorContains(t, err, "upgrade Railyard")
	y.ok(Restore(ctx, y.opts, dir))
	y.reopen(func(*Options) {}).is(bead.Ready, id)
}
