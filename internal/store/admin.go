package store

import (
	"context"
	"net/url"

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
	return s.patiently(ctx, func(db *gorm.DB) error { return db.Exec("CALL dolt_backup('sync-url', ?)", fileURL(dir)).Error })
}

// Restore replaces the database with a backup.
func Restore(ctx context.Context, o Options, dir string) error {
	return withConnection(ctx, o, "", func(db *gorm.DB) error {
		return db.Exec("CALL dolt_backup('restore', '--force', ?, ?)", fileURL(dir), o.Database).Error
	})
}
func fileURL(dir string) string { return (&url.URL{Scheme: "file", Path: dir}).String() }
