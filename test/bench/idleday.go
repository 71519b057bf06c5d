package main

import (
	"context"
	"fmt"
	"io/fs"
	"path/filepath"
	"time"

	"golang.org/x/sync/errgroup"

	"railyard/internal/store"
)

// idleDay replays a day's heartbeats without the pauses between them, and watches the database's folder.
func idleDay(ctx context.Context, b *bench) ([]row, error) {
	engines, day := b.size(100, 10), time.Duration(b.size(24*60, 10))*time.Minute
	return withRig(ctx, b, setup{}, func(r *rig) ([]row, error) {
		hearts := []*store.Store{r.yard.Store.As("yardmaster")}
		for range engines {
			engine, err := r.register(ctx)
			if err != nil {
				return nil, err
			}
			hearts = append(hearts, engine)
		}
		interval := r.yard.Config().Heartbeat.Interval.Duration
		var peak, final bytes
		var lastRound time.Time
		began := time.Now()
		for quiet := interval; quiet <= day; quiet += interval {
			lastRound = time.Now()
			if err := beat(ctx, hearts, quiet); err != nil {
				return nil, err
			}
			final = folderSize(r.yard.Server().DataDir())
			peak = max(peak, final)
		}
		return []row{{
			work:     fmt.Sprintf("%d heartbeats: %s of %d idle engines and the yardmaster", int(day/interval)*len(hearts), day, engines),
			measured: fmt.Sprintf("%s at the peak, %s at the end (replayed in %s)", peak, final, brief(time.Since(began))),
			target:   "database folder under 200 MB throughout",
			met:      peak < 200*megabyte,
		}}, checkBeats(ctx, hearts, lastRound)
	})
}

// beat writes one round of heartbeats, a few at a time.
func beat(ctx context.Context, hearts []*store.Store, quiet time.Duration) error {
	var writers errgroup.Group
	writers.SetLimit(2) // more would open a connection for each write: the pool keeps two idle
	for _, heart := range hearts {
		writers.Go(func() error { return heart.Beat(ctx, quiet) })
	}
	return writers.Wait()
}

func checkBeats(ctx context.Context, hearts []*store.Store, since time.Time) error {
	for _, heart := range hearts {
		at, err := heart.LastBeat(ctx, heart.Actor())
		if err != nil {
			return err
		}
		if at.Before(since) {
			return fmt.Errorf("the last heartbeat of %s was lost", heart.Actor())
		}
	}
	return nil
}

// folderSize skips files that garbage collection removes while it looks.
func folderSize(dir string) (total bytes) {
	_ = filepath.WalkDir(dir, func(_ string, file fs.DirEntry, err error) error {
		if err == nil && file.Type().IsRegular() {
			if info, err := file.Info(); err == nil {
				total += bytes(info.Size())
			}
		}
		return nil
	})
	return total
}
