package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"gorm.io/gorm"
)

// patiently runs statements that may take minutes, on a connection of their own.
func (s *Store) patiently(ctx context.Context, fn func(*gorm.DB) error) error {
	return withConnection(ctx, s.opts, s.opts.Database, fn)
}

func withConnection(ctx context.Context, o Options, database string, fn func(*gorm.DB) error) error {
	own, err := connect(o, database, 0)
	if err != nil {
		return err
	}
	defer own.Close()
	return explain(fn(own.db.WithContext(ctx)))
}

// GC gives the space of deleted and overwritten rows back to the disk.
func (s *Store) GC(ctx context.Context) error {
	return s.patiently(ctx, func(db *gorm.DB) error { return db.Exec("CALL dolt_gc()").Error })
}

// Backup copies the database, with its history and logs, to a folder on the server's machine.
func (s *Store) Backup(ctx context.Context, dir string) error {
	return s.patiently(ctx, func(db *gorm.DB) error { return db.Exec("CALL dolt_backup('sync-url', ?)", "file://"+dir).Error })
}

// Restore replaces the database with a backup.
func Restore(ctx context.Context, o Options, dir string) error {
	return withConnection(ctx, o, "", func(db *gorm.DB) error {
		return db.Exec("CALL dolt_backup('restore', '--force', ?, ?)", "file://"+dir, o.Database).Error
	})
}

// Table is the answer to a query. A nil cell is NULL.
type Table struct {
	Columns []string
	Numeric []bool
	Rows    [][]*string
}

// A read-only transaction stops writes to tables. It does not stop DDL, Dolt's
// procedures or writes to files, so only statements that read get that far.
var (
	reading    = regexp.MustCompile(`(?is)^[\s(]*(select|with|show|describe|desc|explain|table|values)\b`)
	quotedText = regexp.MustCompile("(?s)'(?:[^'\\\\]|\\\\.)*'|\"(?:[^\"\\\\]|\\\\.)*\"|`[^`]*`|--\\s[^\n]*|#[^\n]*|/\\*[^!].*?\\*/")
	writing    = regexp.MustCompile(`(?i)\binto\b|;\s*\S|^\s*(explain|describe|desc)\s+analyze\b`)
)

// ErrNotReadOnly refuses a statement that could change something.
var ErrNotReadOnly = errors.New("`ry db sql` is read-only: it takes one SELECT, SHOW, DESCRIBE or EXPLAIN; change beads with `ry bead`")

// Query runs a person's read-only statement.
func (s *Store) Query(ctx context.Context, statement string) (t Table, err error) {
	if bare := quotedText.ReplaceAllString(statement, " "); !reading.MatchString(bare) || writing.MatchString(bare) {
		return t, ErrNotReadOnly
	}
	err = s.patiently(ctx, func(db *gorm.DB) error {
		db = db.Begin(&sql.TxOptions{ReadOnly: true})
		if db.Error != nil {
			return db.Error
		}
		defer db.Rollback()
		rows, err := db.Statement.ConnPool.QueryContext(ctx, statement)
		if err != nil {
			return fmt.Errorf("query: %w", err)
		}
		defer rows.Close()
		return t.fill(rows)
	})
	return t, err
}

func (t *Table) fill(rows *sql.Rows) error {
	types, err := rows.ColumnTypes()
	if err != nil {
		return err
	}
	for _, column := range types {
		name := column.DatabaseTypeName()
		t.Columns = append(t.Columns, column.Name())
		t.Numeric = append(t.Numeric, strings.HasSuffix(name, "INT") || name == "DOUBLE" || name == "FLOAT" || name == "DECIMAL")
	}
	for rows.Next() {
		row, cells := make([]*string, len(types)), make([]any, len(types))
		for i := range row {
			cells[i] = &row[i]
		}
		if err := rows.Scan(cells...); err != nil {
			return err
		}
		t.Rows = append(t.Rows, row)
	}
	return rows.Err()
}
