package main

import (
	"context"
	"fmt"
	"time"
)

// chain measures the hand-off from one bead to the one that it blocks.
func chain(ctx context.Context, b *bench) ([]row, error) {
	entries := independent(b.size(20, 4))
	for i := 1; i < len(entries); i++ {
		entries[i].BlockedBy = []string{entries[i-1].Key}
	}
	s, err := b.work(ctx, setup{}, 3, entries)
	if err != nil {
		return nil, err
	}
	var handOffs, cycles []time.Duration
	for i := 1; i < len(entries); i++ {
		gap := s.starts[entries[i].Title].Sub(s.finishes[entries[i-1].Title])
		if gap <= 0 {
			return nil, fmt.Errorf("%s started before its blocker had finished", entries[i].Title)
		}
		handOffs = append(handOffs, gap)
		cycles = append(cycles, s.starts[entries[i].Title].Sub(s.starts[entries[i-1].Title]))
	}
	byHand, err := b.bareGit(ctx, entries)
	if err != nil {
		return nil, err
	}
	ours, git := median(handOffs), median(byHand)
	return []row{{
		work:     fmt.Sprintf("Chain of %d beads, test `true`: one agent's finish to the next one's start", len(entries)),
		measured: fmt.Sprintf("%s, %.2f × bare git's %s (start to start: %s)", brief(ours), ratio(ours, git), brief(git), brief(median(cycles))),
		target:   "median ≤ 1.5 × bare git, and ≤ 0.3 s",
		verdict:  judge(ratio(ours, git) <= 1.5 && ours <= 300*time.Millisecond),
	}}, nil
}

// burst measures many beads that finish while a suite runs.
func burst(ctx context.Context, b *bench) ([]row, error) {
	work, s, err := b.burst(ctx, "")
	if err != nil {
		return nil, err
	}
	return []row{{work, s.String(), "all landed in ≤ 12 s and ≤ 5 test runs", judge(s.took <= 12*time.Second && s.testRuns <= 5)}}, nil
}

// unbatched shows what the train saves in a burst.
func unbatched(ctx context.Context, b *bench) ([]row, error) {
	work, s, err := b.burst(ctx, "merge: {batch: 1}")
	if err != nil {
		return nil, err
	}
	return []row{{work: work + ", `merge.batch: 1`", measured: s.String(), target: "none: for comparison"}}, nil
}

func (b *bench) burst(ctx context.Context, config string) (work string, s shift, err error) {
	entries, engines := independent(b.size(30, 5)), b.size(10, 3)
	suite := time.Duration(b.size(2000, 300)) * time.Millisecond
	s, err = b.work(ctx, setup{test: slowSuite(suite), config: config}, engines, entries)
	return fmt.Sprintf("%d independent beads, %d engines, %g s suite", len(entries), engines, suite.Seconds()), s, err
}

// bisect measures what it costs to find the bad beads in a train.
func bisect(ctx context.Context, b *bench) ([]row, error) {
	entries, engines := independent(b.size(100, 9)), b.size(20, 3)
	for _, i := range []int{len(entries) / 3, 2 * len(entries) / 3} {
		entries[i].Title = badPrefix + entries[i].Title
	}
	suite := time.Duration(b.size(1000, 100)) * time.Millisecond
	s, err := b.work(ctx, setup{test: slowSuite(suite), config: "limits: {attempts: 1}"}, engines, entries)
	if err != nil {
		return nil, err
	}
	return []row{{
		work:     fmt.Sprintf("%d beads, 2 of them bad, %d engines, %g s suite, `limits.attempts: 1`", len(entries), engines, suite.Seconds()),
		measured: s.String(),
		target:   fmt.Sprintf("%d landed in ≤ 25 test runs", len(entries)-2),
		verdict:  judge(s.testRuns <= 25),
	}}, nil
}

// throughput measures the yard's own overhead where neither agents nor tests take any time.
func throughput(ctx context.Context, b *bench) ([]row, error) {
	entries, engines := independent(b.size(1000, 15)), b.size(100, 5)
	s, err := b.work(ctx, setup{}, engines, entries)
	if err != nil {
		return nil, err
	}
	git, err := b.bareGitRate(ctx, entries)
	if err != nil {
		return nil, err
	}
	ours := float64(s.landed) / s.took.Seconds()
	return []row{{
		work:     fmt.Sprintf("%d beads, %d engines, test `true`", len(entries), engines),
		measured: fmt.Sprintf("each started once; %.1f a second, %.2f × bare git's %.1f", ours, ours/git, git),
		target:   "each started once, and landed at ≥ half the rate of bare git",
		verdict:  judge(ours >= git/2),
	}}, nil
}
