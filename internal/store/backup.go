package store

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"gorm.io/gorm"
)

// Backup copies the database, with its history and logs, to a folder on the server's machine.
func (s *Store) Backup(ctx context.Context, dir string) error {
	return withURL(dir, func(url string) error {
		return s.patiently(ctx, func(db *gorm.DB) error { return db.Exec("CALL dolt_backup('sync-url', ?)", url).Error })
	})
}

// Restore replaces the database with a backup. A bad backup changes nothing.
func Restore(ctx context.Context, o Options, dir string) error {
	return withURL(dir, func(url string) error {
		return withConnection(ctx, o, "", func(db *gorm.DB) error {
			if err := rehearse(db, url); err != nil {
				return fmt.Errorf("%s holds no sound backup of a yard, so the database was left as it is: %w", dir, err)
			}
			return db.Exec("CALL dolt_backup('restore', '--force', ?, ?)", url, o.Database).Error
		})
	})
}

// rehearse restores to a scratch database, because Dolt drops the real one before it looks at the backup.
func rehearse(db *gorm.DB, url string) error {
	scratch := strings.ReplaceAll(NewID("restore"), "-", "_")
	err := db.Exec("CALL dolt_backup('restore', ?, ?)", url, scratch).Error
	if err == nil {
		err = db.Exec("SELECT id FROM " + quoted(scratch) + ".yard").Error
	}
	return errors.Join(err, db.Exec("DROP DATABASE IF EXISTS "+quoted(scratch)).Error)
}

// withURL gives use a URL by which Dolt can reach a folder. Dolt decodes a URL more than once, so escaping cannot
// protect the characters below. A folder whose path contains one is reached through a symlink.
func withURL(dir string, use func(url string) error) error {
	if !strings.ContainsAny(dir, "%#?") {
		return use("file://" + dir)
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	links, err := os.MkdirTemp("", "ry-backup-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(links)
	link := filepath.Join(links, "link")
	if err := os.Symlink(dir, link); err != nil {
		return err
	}
	return use("file://" + link)
}
