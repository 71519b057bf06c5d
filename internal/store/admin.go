package store

import (
	"context"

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
