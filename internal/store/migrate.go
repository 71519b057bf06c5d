package store

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"gorm.io/gorm"
)

// A released migration never changes. Each can be repeated, because Dolt
// commits DDL statement by statement and a process may die half way.
//
//go:embed migrations/*.sql
var migrationFiles embed.FS

// migrations lists the scripts in order; the first makes version 1.
var migrations = sync.OnceValue(func() []string {
	entries, _ := migrationFiles.ReadDir("migrations")
	scripts := make([]string, len(entries))
	for i, entry := range entries {
		script, _ := migrationFiles.ReadFile("migrations/" + entry.Name())
		scripts[i] = string(script)
	}
	return scripts
})

// fillIn holds, by version, the part of a migration that SQL cannot express.
var fillIn = map[int]func(*gorm.DB) error{2: rankAllChains}

// SchemaVersion is the version of the schema that this program writes.
func SchemaVersion() int { return len(migrations()) }

func (s *Store) ensureSchema(ctx context.Context, scripts []string) (Yard, error) {
	// Only Dolt knows active_branch, so this one query checks the server too.
	var y Yard
	err := s.db.WithContext(ctx).Raw("SELECT *, UTC_TIMESTAMP(6) AS `now`, active_branch() FROM yard").Scan(&y).Error
	err = explain(err)
	if IsUnavailable(err) || errors.Is(err, ErrDenied) {
		return y, err
	}
	if err != nil || y.SchemaVersion < len(scripts) {
		y, err = s.migrate(ctx, scripts)
		if err != nil {
			return y, explain(err)
		}
	}
	return y, s.checkKnown(y, len(scripts))
}

// checkKnown refuses a database that a later release has migrated.
func (s *Store) checkKnown(y Yard, known int) error {
	if y.SchemaVersion <= known {
		return nil
	}
	return fmt.Errorf("database %s has schema version %d, newer than the %d that this program knows; upgrade Railyard", s.opts.Database, y.SchemaVersion, known)
}

func (s *Store) migrate(ctx context.Context, scripts []string) (y Yard, err error) {
	admin, err := connect(s.opts, "", 0)
	if err != nil {
		return y, err
	}
	defer admin.Close()
	defer s.writeLocks.enter(ctx, s.actor)()
	// The lock lasts until admin closes its connection.
	err = admin.db.WithContext(ctx).Connection(func(conn *gorm.DB) error {
		db := conn.Session(&gorm.Session{NewDB: true})
		if err := useDatabase(db, s.opts.Database); err != nil {
			return err
		}
		if err := db.Raw("SELECT * FROM yard").Scan(&y).Error; err != nil && !hasCode(err, codeNoTable) {
			return err
		}
		if from := y.SchemaVersion; from > 0 && from < len(scripts) && s.opts.BeforeMigration != nil {
			if err := s.opts.BeforeMigration(ctx, s, from); err != nil {
				return fmt.Errorf("nothing was migrated: %w", err)
			}
			if err := commitHistory(db, fmt.Sprintf("Keep the last state of schema version %d", from)); err != nil {
				return err
			}
		}
		for version := y.SchemaVersion + 1; version <= len(scripts); version++ {
			if err := apply(db, scripts[version-1], version); err != nil {
				return fmt.Errorf("migrate %s to version %d: %w", s.opts.Database, version, err)
			}
		}
		y, err = readYard(db)
		return err
	})
	return y, err
}

func useDatabase(db *gorm.DB, name string) error {
	if err := db.Exec("SELECT dolt_version()").Error; err != nil {
		if err := explain(err); IsUnavailable(err) {
			return err
		}
		return ErrNotDolt
	}
	var locked int
	if err := db.Raw("SELECT GET_LOCK(?, 600)", clip("migrate "+name, 64)).Scan(&locked).Error; err != nil {
		return err
	}
	if locked != 1 {
		return fmt.Errorf("another process has been migrating %s for ten minutes; end it and try again", name)
	}
	if err := db.Exec("USE " + quoted(name)).Error; !hasCode(err, codeNoDatabase) {
		return err
	}
	if err := db.Exec("CREATE DATABASE " + quoted(name)).Error; err != nil {
		return err
	}
	return db.Exec("USE " + quoted(name)).Error
}

func apply(db *gorm.DB, script string, version int) error {
	for statement := range strings.SplitSeq(strings.TrimSpace(script), ";\n") {
		done, err := alreadyApplied(db, statement)
		if err == nil && !done {
			err = db.Exec(statement).Error
		}
		if err != nil {
			return err
		}
	}
	if fill := fillIn[version]; fill != nil {
		if err := fill(db); err != nil {
			return err
		}
	}
	if err := db.Exec("UPDATE yard SET schema_version = ?", version).Error; err != nil {
		return err
	}
	return commitHistory(db, fmt.Sprintf("Migrate to schema version %d", version))
}

var (
	addsColumn = regexp.MustCompile(`(?m)^ALTER TABLE (\w+) ADD COLUMN (\w+)`)
	addsIndex  = regexp.MustCompile(`(?m)^CREATE INDEX (\w+) ON (\w+)`)
)

// alreadyApplied stands in for IF NOT EXISTS in the statements for which Dolt lacks it. It does not ask information_schema,
// which reads every database on the server and fails if one is being created.
func alreadyApplied(db *gorm.DB, statement string) (bool, error) {
	if names := addsColumn.FindStringSubmatch(statement); names != nil {
		var columns []tableColumn
		err := db.Raw("SHOW COLUMNS FROM " + quoted(names[1])).Scan(&columns).Error
		return slices.Contains(columns, tableColumn{names[2]}), err
	}
	if names := addsIndex.FindStringSubmatch(statement); names != nil {
		var indexes []tableIndex
		err := db.Raw("SHOW INDEX FROM " + quoted(names[2])).Scan(&indexes).Error
		return slices.Contains(indexes, tableIndex{names[1]}), err
	}
	return false, nil
}

type tableColumn struct {
	Name string `gorm:"column:Field"`
}

type tableIndex struct {
	Name string `gorm:"column:Key_name"`
}

func quoted(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }
