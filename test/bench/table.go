package main

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"time"

	"railyard/internal/git/repo"
)

// row is one line of the table.
type row struct {
	work, measured, target string
	verdict                verdict
}

// verdict is empty for a row without a target.
type verdict string

const (
	met    verdict = "met"
	missed verdict = "**missed**"
	failed verdict = "**failed**"
)

func judge(onTarget bool) verdict {
	if onTarget {
		return met
	}
	return missed
}

func printHeading(ctx context.Context, small bool) error {
	load, err := loadAverage()
	if err != nil {
		return fmt.Errorf("the benchmarks need Linux's /proc: %w", err)
	}
	git, err := repo.CheckGit(ctx)
	if err != nil {
		return err
	}
	if small {
		fmt.Print("With -small, the figures say nothing about the targets.\n\n")
	}
	fmt.Printf("Measured on %d cores (%s), %s/%s, with git %s and %s. The load average was %s at the start.\n\n",
		runtime.NumCPU(), processorName(), runtime.GOOS, runtime.GOARCH, git, runtime.Version(), load)
	fmt.Println("| Name | Work | Target | Measured | Result |\n|---|---|---|---|---|")
	return nil
}

func (r row) print(name string) {
	fmt.Printf("| %s | %s | %s | %s | %s |\n", name, r.work, r.target, r.measured, r.verdict)
}

type bytes int64

const megabyte bytes = 1_000_000

func (b bytes) String() string { return fmt.Sprintf("%.1f MB", float64(b)/float64(megabyte)) }

// brief keeps about three digits.
func brief(d time.Duration) string {
	if d < time.Second {
		return fmt.Sprintf("%.1f ms", d.Seconds()*1000)
	}
	return fmt.Sprintf("%.1f s", d.Seconds())
}

func ratio(a, b time.Duration) float64 { return a.Seconds() / b.Seconds() }

func median(samples []time.Duration) time.Duration {
	sorted := slices.Sorted(slices.Values(samples))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

func timed(do func() error) (time.Duration, error) {
	began := time.Now()
	err := do()
	return time.Since(began), err
}

// sample takes n measurements, one after the other.
func sample(n int, measure func(i int) (time.Duration, error)) (samples []time.Duration, err error) {
	samples = make([]time.Duration, n)
	for i := 0; i < n && err == nil; i++ {
		samples[i], err = measure(i)
	}
	return samples, err
}
