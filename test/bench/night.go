package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
)

// night measures how much later than its floor a realistic backlog has landed.
type night struct {
	slots  int
	opaque bool
	target float64 // times the floor
}

const (
	mostNeedlessRuns = 2
	mostConflictRuns = 40
)

func (n night) measure(ctx context.Context, b *bench) ([]row, error) {
	beads, engines := b.size(120, 8), b.size(40, 3)
	on := staging{engines: engines, opaque: n.opaque, config: fmt.Sprintf("claim_order: chain\nmerge: {slots: %d, stack: true}", n.slots)}
	var ratios []float64
	var times, counts []string
	orderly, complete := true, true
	for _, seed := range b.seeds {
		m := model{Seed: seed, Minute: time.Duration(b.size(500, 50)) * time.Millisecond, Flaky: 0.05, Tasks: usualNight.draw(seed, beads)}
		o, err := b.stage(ctx, m, on)
		if err != nil {
			return nil, fmt.Errorf("seed %d: %w", seed, err)
		}
		ratios = append(ratios, o.ratio())
		times = append(times, fmt.Sprintf("seed %d: %.0f of %.0f min, %d whole and %d narrow test runs", seed, o.took, o.floor, o.events[wholeRun], o.events[narrowRun]))
		counts = append(counts, fmt.Sprintf("seed %d: %d landed, %d needless and %d conflict runs", seed, o.landed, o.events[needlessRun], o.events[conflictRun]))
		complete = complete && o.landed == beads
		orderly = orderly && o.events[needlessRun] <= mostNeedlessRuns && o.events[conflictRun] <= mostConflictRuns
	}
	slices.Sort(ratios)
	middle := ratios[len(ratios)/2]
	work := fmt.Sprintf("A night of %d beads, %d engines, `merge.slots: %d`", beads, engines, n.slots)
	if n.opaque {
		work += ", and a suite that is only an exit status"
	}
	return []row{{
		work:     work,
		measured: fmt.Sprintf("%.2f × (%s)", middle, strings.Join(times, "; ")),
		target:   fmt.Sprintf("median ≤ %g × the floor", n.target),
		verdict:  judge(middle <= n.target && complete),
	}, {
		work:     "Each of these nights",
		measured: strings.Join(counts, "; "),
		target:   fmt.Sprintf("all land, with ≤ %d needless and ≤ %d conflict runs", mostNeedlessRuns, mostConflictRuns),
		verdict:  judge(complete && orderly),
	}}, nil
}

// contended is a model of good, independent beads that all append to one file. Its times matter little, so they are short.
func (b *bench) contended(beads int, file string) model {
	m := model{Seed: b.seeds[0], Minute: time.Duration(b.size(100, 50)) * time.Millisecond, Tasks: mix{}.draw(b.seeds[0], beads)}
	for i := range m.Tasks {
		m.Tasks[i].AppendsTo = []string{file}
	}
	return m
}

func agentRuns(o outcome) string {
	return fmt.Sprintf("%d landed in %d agent runs", o.landed, o.events[agentRun])
}

// oneFile measures what it costs when every bead conflicts with every other.
func oneFile(ctx context.Context, b *bench) ([]row, error) {
	beads, engines := b.size(20, 4), b.size(10, 3)
	o, err := b.stage(ctx, b.contended(beads, listFile(0)), staging{engines: engines})
	if err != nil {
		return nil, err
	}
	return []row{{
		work:     fmt.Sprintf("%d beads that append to one file, %d engines", beads, engines),
		measured: agentRuns(o),
		target:   "all land, in ≤ 45 agent runs",
		verdict:  judge(o.landed == beads && o.events[agentRun] <= 45),
	}}, nil
}

// lockedFile measures conflicts that need no agent.
func lockedFile(ctx context.Context, b *bench) ([]row, error) {
	beads, engines := b.size(50, 4), b.size(10, 3)
	m := b.contended(beads, changelog)
	m.Locked = true
	o, err := b.stage(ctx, m, staging{engines: engines, config: fmt.Sprintf("merge: {regenerate: [{files: [%s], run: %q}]}", lockFile, player("play-lock"))})
	if err != nil {
		return nil, err
	}
	return []row{{
		work:     fmt.Sprintf("%d beads that each change a union-merged changelog and a lock file, %d engines", beads, engines),
		measured: agentRuns(o),
		target:   fmt.Sprintf("all land, in %d agent runs", beads),
		verdict:  judge(o.landed == beads && o.events[agentRun] == beads),
	}}, nil
}
