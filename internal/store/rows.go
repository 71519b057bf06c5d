package store

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"gorm.io/gorm"
	"gorm.io/gorm/schema"
)

// One statement carries at most this many ids or rows, and about this much text.
const (
	batchIDs   = 100 // Dolt takes longer per id to plan a longer list
	batchRows  = 500
	batchBytes = 8 << 20
)

// model describes a row's columns. Only a type that is no model fails to parse.
func (t *tx) model(row any) *schema.Schema {
	stmt := &gorm.Statement{DB: t.db}
	if err := stmt.Parse(row); err != nil {
		panic(err)
	}
	return stmt.Schema
}

func (t *tx) cell(f *schema.Field, row any) any {
	return f.ReflectValueOf(t.db.Statement.Context, reflect.ValueOf(row).Elem()).Interface()
}

// differences lists the columns in which two versions of a row differ.
func (t *tx) differences(before, after any) (columns []string) {
	if reflect.DeepEqual(before, after) {
		return nil
	}
	for _, f := range t.model(after).Fields {
		if f.Updatable && !reflect.DeepEqual(t.cell(f, before), t.cell(f, after)) {
			columns = append(columns, f.DBName)
		}
	}
	return columns
}

// update writes only what has changed in a row.
func (t *tx) update(before, after any) error {
	columns := t.differences(before, after)
	if columns == nil {
		return nil
	}
	return t.db.Model(after).Select(columns).Updates(after).Error
}

// edit changes a row that was read in this transaction.
func edit[R any](t *tx, row *R, change func()) error {
	before := *row
	change()
	return t.update(&before, row)
}

// byID reads one row by its id column.
func byID[R any](db *gorm.DB, what, id string) (*R, error) {
	var rows []*R
	if err := db.Where("id = ?", id).Find(&rows).Error; err != nil {
		return nil, err
	}
	if len(rows) == 0 {
		return nil, fmt.Errorf("%s %s %w", what, id, ErrNotFound)
	}
	return rows[0], nil
}

// oneOf selects the rows whose column holds one of the ids. Dolt plans "=" a third faster than a list of one.
func oneOf(db *gorm.DB, column string, ids []string) *gorm.DB {
	if len(ids) == 1 {
		return db.Where(column+" = ?", ids[0])
	}
	return db.Where(column+" IN ?", ids)
}

// findIn reads the rows whose column holds one of the ids.
func findIn[R any](db *gorm.DB, column string, ids []string) ([]R, error) {
	var all []R
	db = db.Session(&gorm.Session{})
	for chunk := range slices.Chunk(ids, batchIDs) {
		var rows []R
		if err := oneOf(db, column, chunk).Find(&rows).Error; err != nil {
			return nil, err
		}
		all = append(all, rows...)
	}
	return all, nil
}

// insertSized inserts rows of very different sizes in statements that the server accepts.
func insertSized[R any](db *gorm.DB, rows []R, size func(R) int) error {
	db = db.Session(&gorm.Session{})
	for len(rows) > 0 {
		n, bytes := 0, 0
		for n < len(rows) && n < batchRows && bytes < batchBytes {
			bytes += size(rows[n])
			n++
		}
		if err := db.Create(rows[:n]).Error; err != nil {
			return err
		}
		rows = rows[n:]
	}
	return nil
}

// resolve finds the one id in a table that starts with prefix.
func resolve(db *gorm.DB, table, what, typed, prefix, lister string) (string, error) {
	var ids []string
	// Ids are ASCII, so this range is a prefix match that needs no escaping.
	err := db.Table(table).Where("id >= ? AND id < ?", clip(prefix, 32), clip(prefix, 31)+"~").Order("id").Limit(6).Pluck("id", &ids).Error
	switch {
	case err != nil:
		return "", err
	case len(ids) == 0 || strings.TrimSpace(typed) == "":
		return "", fmt.Errorf("%s %q %w; `%s` shows what there is", what, typed, ErrNotFound, lister)
	case len(ids) == 1 || ids[0] == prefix:
		return ids[0], nil
	}
	return "", fmt.Errorf("%s %q is ambiguous (%s …); type more of the id", what, typed, strings.Join(ids, ", "))
}

// clip makes text that the yard did not check fit a column of that many bytes.
func clip(text string, bytes int) string {
	if len(text) > bytes {
		text = text[:bytes]
	}
	return strings.ToValidUTF8(text, "")
}

// orEmpty keeps an empty list from reaching JSON as null.
func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}
