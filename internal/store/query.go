package store

import (
	"context"
	"database/sql"
	"fmt"
	"regexp"
	"strings"

	"gorm.io/gorm"

	"railyard/internal/rules/bead"
)

// Table is the answer to a query. A nil cell is NULL.
type Table struct {
	Columns []string
	Numeric []bool
	Rows    [][]*string
}

// A read-only transaction stops writes to tables. It does not stop DDL, Dolt's
// procedures or writes to files, so only statements that read get that far.
const (
	quotedText = `'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|` + "`[^`]*`"
	comment    = `--[ \t][^\n]*|#[^\n]*|/\*(?:[^!*][^*]*)?\*+(?:[^*/][^*]*\*+)*/`
	reading    = `^[\s(]*(select|with|show|describe|desc|explain|table|values)\b`
	writing    = `\b(into|update|delete|call|drop|alter|truncate|analyze)\b|outfile|dumpfile|\b(insert|replace)\s+[^(\s]|;\s*\S`
	// Dolt might see a comment in these, or a quote inside a variable's name, and so disagree with us about which text is quoted.
	ambiguous = `--|//|/\*|@[@\w.$]*'`
)

// readsOnly compiles its patterns on each call, which keeps them out of every command's start-up.
func readsOnly(statement string) bool {
	bare := regexp.MustCompile(`(?s)`+quotedText+"|"+comment).ReplaceAllStringFunc(statement, func(text string) string {
		if strings.ContainsAny(text[:1], "-#/") {
			return " "
		}
		return "'"
	})
	return regexp.MustCompile(`(?i)`+reading).MatchString(bare) && !regexp.MustCompile(`(?i)`+writing+"|"+ambiguous).MatchString(bare)
}

// ErrNotReadOnly refuses a statement that could change something.
const ErrNotReadOnly = bead.Invalid("`ry db sql` is read-only: it takes one SELECT, SHOW, DESCRIBE or EXPLAIN; change beads with `ry bead`")

// Query runs a person's read-only statement.
func (s *Store) Query(ctx context.Context, statement string) (t Table, err error) {
	if !readsOnly(statement) {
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
