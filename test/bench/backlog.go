package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"railyard/internal/config"
	"railyard/internal/rules/bead"
	"railyard/internal/store"
	"railyard/internal/yard/ops"
)

// commands are timed from the start of their process to its end.
var commands = []struct {
	name   string
	line   func(id string) string
	target time.Duration
}{
	{"`bead create`", func(string) string { return "ry bead create --title Another" }, 25 * time.Millisecond},
	{"`bead show`", func(id string) string { return "ry bead show " + id }, 25 * time.Millisecond},
	{"`bead ready --limit 20`", func(string) string { return "ry bead ready --limit 20" }, 40 * time.Millisecond},
	{"`status`", func(string) string { return "ry status" }, 40 * time.Millisecond},
}

// latencies are medians, apart from the import of the open beads.
type latencies struct {
	commands      []time.Duration
	claim, loaded time.Duration
}

func (b *bench) openBeads() int { return b.size(10_000, 200) }

// largeBacklog measures everyday commands on many open beads.
func largeBacklog(ctx context.Context, b *bench) ([]row, error) {
	young, err := b.latencies(ctx, 0)
	if err != nil {
		return nil, err
	}
	b.young = &young
	var rows []row
	size := fmt.Sprintf("%d beads and %d dependencies", b.openBeads(), 2*b.openBeads())
	for i, c := range commands {
		rows = append(rows, row{c.name + " with " + size, brief(young.commands[i]), fmt.Sprintf("median ≤ %d ms", c.target.Milliseconds()), judge(young.commands[i] <= c.target)})
	}
	return append(rows, row{"`bead import` of " + size, brief(young.loaded), "≤ 5 s", judge(young.loaded <= 5*time.Second)}), nil
}

// longHistory measures the same behind nine times as many done beads.
func longHistory(ctx context.Context, b *bench) ([]row, error) {
	if b.young == nil {
		if _, err := largeBacklog(ctx, b); err != nil {
			return nil, err
		}
	}
	old, err := b.latencies(ctx, 9)
	if err != nil {
		return nil, err
	}
	growth := func(name string, was, is time.Duration) row {
		return row{
			work:     fmt.Sprintf("%s with %d beads, 90%% of them done", name, 10*b.openBeads()),
			measured: fmt.Sprintf("%s, %.2f × %s", brief(is), ratio(is, was), brief(was)),
			target:   fmt.Sprintf("≤ 2 × its time with %d", b.openBeads()),
			verdict:  judge(is <= 2*was),
		}
	}
	var rows []row
	for i, c := range commands {
		rows = append(rows, growth(c.name, b.young.commands[i], old.commands[i]))
	}
	return append(rows, growth("A claim", b.young.claim, old.claim)), nil
}

// latencies measures a yard with its open beads, after that many lots of done ones.
func (b *bench) latencies(ctx context.Context, doneLots int) (latencies, error) {
	n, samples := b.openBeads(), b.size(41, 5)
	return withRig(ctx, b, setup{}, func(r *rig) (l latencies, err error) {
		for _, status := range append(slices.Repeat([]bead.Status{bead.Done}, doneLots), bead.Open) {
			l.loaded, err = r.load(ctx, tangle(n, status))
			if err != nil {
				return l, err
			}
		}
		waiting, err := r.checkTangle(ctx, n, doneLots*n)
		if err != nil {
			return l, err
		}
		for _, c := range commands {
			times, err := sample(samples, func(i int) (time.Duration, error) { return r.time(ctx, c.line(waiting[i*len(waiting)/samples].ID)) })
			if err != nil {
				return l, err
			}
			l.commands = append(l.commands, median(times))
		}
		claims, err := sample(samples, func(int) (time.Duration, error) { return r.timeClaim(ctx) })
		l.claim = median(claims)
		return l, err
	})
}

// tangle is n beads with 2n dependencies: a fifth are free, and the rest wait for two or three earlier ones.
func tangle(n int, status bead.Status) []entry {
	entries, random := independent(n), rand.New(rand.NewPCG(1, 1))
	for i := range entries {
		e := &entries[i]
		e.Status = status
		for i >= n/5 && len(e.BlockedBy) < 2+i%2 {
			if blocker := entries[random.IntN(i)].Key; !slices.Contains(e.BlockedBy, blocker) {
				e.BlockedBy = append(e.BlockedBy, blocker)
			}
		}
	}
	return entries
}

// checkTangle confirms that the yard holds what was imported, and lists the open beads.
func (r *rig) checkTangle(ctx context.Context, open, done int) ([]*bead.Bead, error) {
	status, err := ask[ops.YardStatus](ctx, r, "ry status")
	if err != nil {
		return nil, err
	}
	if got := status.Beads; got[bead.Ready] != open/5 || got[bead.Open] != open-open/5 || got[bead.Done] != done {
		return nil, fmt.Errorf("imported %d open beads, a fifth of them ready, and %d done ones, but the yard counts %v", open, done, got)
	}
	return r.yard.Store.Beads(ctx, store.Filter{Statuses: []bead.Status{bead.Open}})
}

// timeClaim times the store call that an engine makes, which no command exposes.
func (r *rig) timeClaim(ctx context.Context) (time.Duration, error) {
	engine, err := r.register(ctx)
	if err != nil {
		return 0, err
	}
	return timed(func() error {
		offer, err := engine.Claim(ctx, track, r.yard.Settings.RunRequest(config.RoleDeveloper, track))
		if err == nil && offer.Claim == nil {
			return errors.New("an engine was offered none of the ready beads")
		}
		return err
	})
}

// register adds an engine that has no process. Given this one, `ry stop` would end it.
func (r *rig) register(ctx context.Context) (*store.Store, error) {
	return r.yard.Store.Register(ctx, store.Engine{ID: store.NewID("eng"), Track: track})
}
