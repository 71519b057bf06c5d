package ops

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"railyard/internal/rules/bead"
)

// TidyEvery is how often a machine's disk is tidied.
const TidyEvery = time.Hour

// TidyMachine removes this machine's workspaces that are due, its old logs, and what killed runs left.
func (d *Service) TidyMachine(ctx context.Context) error {
	removeOld(d.Yard.State.Path("logs"), d.Yard.Config().Logs.Retention.Duration)
	_, err := d.CleanWorkspaces(ctx, nil, false)
	return errors.Join(err, d.removeLinks(ctx))
}

// removeLinks removes the agentrpc folders of runs whose owner was killed.
func (d *Service) removeLinks(ctx context.Context) (err error) {
	links, _ := os.ReadDir(d.Yard.State.Path("links"))
	for _, link := range links {
		if r, readErr := d.store.Run(ctx, link.Name()); readErr == nil && r.Status != bead.RunRunning {
			err = errors.Join(err, os.RemoveAll(d.Yard.State.Path("links", link.Name())))
		}
	}
	return err
}

func removeOld(dir string, age time.Duration) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > age {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}
