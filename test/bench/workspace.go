package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"railyard/internal/git/repo"
)

// workspace measures the call with which an engine prepares a workspace, fetch included.
func workspace(ctx context.Context, b *bench) ([]row, error) {
	files, samples := b.size(5000, 100), b.size(11, 3)
	return withRig(ctx, b, setup{files: files}, func(r *rig) ([]row, error) {
		var prepared, added []time.Duration
		// The two take turns, so that they meet the same load and the same disk.
		for i := range 1 + samples {
			id := fmt.Sprintf("be-%05x", i)
			ours, err := r.timePrepare(ctx, id, files)
			git, gitErr := r.time(ctx, fmt.Sprintf("git -C clone worktree add -b %s ../%[1]s main", id))
			if err := errors.Join(err, gitErr); err != nil {
				return nil, err
			}
			prepared, added = append(prepared, ours), append(added, git)
		}
		// The first turn also makes the mirror, which a yard does once.
		ours, git := median(prepared[1:]), median(added[1:])
		return []row{{
			work:     fmt.Sprintf("A workspace in a repository of %d files", files),
			measured: fmt.Sprintf("%s, %.2f × git's %s", brief(ours), ratio(ours, git), brief(git)),
			target:   "≤ 1.2 × `git worktree add`",
			verdict:  judge(ratio(ours, git) <= 1.2),
		}}, nil
	})
}

func (r *rig) timePrepare(ctx context.Context, id string, files int) (time.Duration, error) {
	w := r.yard.Repo.Workspace(id)
	took, err := timed(func() error {
		defer w.Lock(ctx)()
		_, err := w.Prepare(ctx, repo.Work{Base: "main", Branch: "ry/bench/" + track + "/" + id})
		return err
	})
	if err != nil {
		return 0, err
	}
	found, err := filepath.Glob(filepath.Join(w.Path(), "src", "*", "*.txt"))
	if err == nil && len(found) != files {
		return 0, fmt.Errorf("the workspace has %d of %d files", len(found), files)
	}
	return took, err
}
