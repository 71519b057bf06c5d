package main

import (
	"fmt"
	"os"
	"runtime"
	"slices"
	"time"
)

// row is one line of the table.
type row struct {
	work, measured, target string
	met                    bool
}

func printHeading(small bool) error {
	if _, err := os.Stat(loadFile); err != nil {
		return fmt.Errorf("the benchmarks need Linux's /proc: %w", err)
	}
	if small {
		fmt.Print("With -small, the figures say nothing about the targets.\n\n")
	}
	fmt.Printf("%d cores, %s/%s. Load is the one-minute average as the benchmark began.\n\n", runtime.NumCPU(), runtime.GOOS, runtime.GOARCH)
	fmt.Println("| Name | Work | Measured | Target | Result | Load |\n|---|---|---|---|---|---|")
	return nil
}

func (r row) print(name, load string) {
	result := "**missed**"
	if r.met {
		result = "met"
	}
	fmt.Printf("| %s | %s | %s | %s | %s | %s |\n", name, r.work, r.measured, r.target, result, load)
}

func printFailure(name, load string) { fmt.Printf("| %s | | | | **failed** | %s |\n", name, load) }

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
