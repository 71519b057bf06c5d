package main

import (
	"context"
	"fmt"
	"os"
	"time"
)

// bareGit lands beads one by one as a person's script would, and times each.
func (b *bench) bareGit(ctx context.Context, entries []entry) ([]time.Duration, error) {
	return withRig(ctx, b, setup{}, func(r *rig) ([]time.Duration, error) {
		return sample(len(entries), func(i int) (time.Duration, error) {
			return timed(func() error { return r.landByHand(ctx, entries[i].Title) })
		})
	})
}

// landByHand uses the clone as its test checkout. Like the yard, it leaves the workspace for later.
func (r *rig) landByHand(ctx context.Context, name string) error {
	if err := r.script(ctx, fmt.Sprintf("git -C clone worktree add -b %s ../%[1]s main", name)); err != nil {
		return err
	}
	if err := os.WriteFile(r.path(name, name), nil, 0o600); err != nil {
		return err
	}
	return r.script(ctx,
		"git -C "+name+" add --all",
		"git -C "+name+" commit --message "+name,
		"git -C "+name+" push ../origin.git "+name,
		"git -C clone merge --no-ff --no-edit "+name,
		"sh -c true",
		"git -C clone push origin main",
		"git -C clone push origin --delete "+name)
}
