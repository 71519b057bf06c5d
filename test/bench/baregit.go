package main

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
)

// bareGit lands beads one after the other as a person's script would, and times each.
func (b *bench) bareGit(ctx context.Context, entries []entry) ([]time.Duration, error) {
	return withRig(ctx, b, setup{}, func(r *rig) ([]time.Duration, error) {
		return sample(len(entries), func(i int) (time.Duration, error) {
			return timed(func() error { return r.landByHand(ctx, entries[i].Title) })
		})
	})
}

// bareGitRate is how many beads a second that script lands with one more copy of it running than there are cores.
func (b *bench) bareGitRate(ctx context.Context, entries []entry) (float64, error) {
	return withRig(ctx, b, setup{}, func(r *rig) (float64, error) {
		var scripts errgroup.Group
		scripts.SetLimit(runtime.NumCPU() + 1)
		began := time.Now()
		for _, e := range entries {
			scripts.Go(func() error { return r.landByHand(ctx, e.Title) })
		}
		err := scripts.Wait()
		return float64(len(entries)) / time.Since(began).Seconds(), err
	})
}

// The bare git commands take turns where git would refuse to run two at once.
var addingWorktree, movingMain sync.Mutex

// landByHand uses the clone as its test checkout. Like the yard, it leaves the workspace for later.
func (r *rig) landByHand(ctx context.Context, name string) error {
	if err := r.inTurn(ctx, &addingWorktree, fmt.Sprintf("git -C clone worktree add -b %s ../%[1]s main", name)); err != nil {
		return err
	}
	if err := os.WriteFile(r.path(name, name), nil, 0o600); err != nil {
		return err
	}
	err := r.script(ctx,
		"git -C "+name+" add --all",
		"git -C "+name+" commit --message "+name,
		"git -C "+name+" push ../origin.git "+name)
	if err != nil {
		return err
	}
	err = r.inTurn(ctx, &movingMain,
		"git -C clone merge --no-ff --no-edit "+name,
		"sh -c true",
		"git -C clone push origin main")
	if err != nil {
		return err
	}
	return r.script(ctx, "git -C clone push origin --delete "+name)
}

func (r *rig) inTurn(ctx context.Context, turn *sync.Mutex, lines ...string) error {
	turn.Lock()
	defer turn.Unlock()
	return r.script(ctx, lines...)
}
