// Bench measures Railyard against its performance targets, with the built
// programs, real Dolt, real git and scripted agents, and prints a Markdown table.
// It reads /proc, so it runs on Linux only.
//
//	make bench [ONLY=NAME,…] [SEED=N]
//	go run ./test/bench [-only NAME,…] [-seed N] [-small]
//
// It exits with 1 if a yard did its work wrongly. A missed target is only reported.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"railyard/internal/sys/proc"
)

// benchmark measures one row of the table, or a few that share a yard.
type benchmark struct {
	name    string
	measure func(context.Context, *bench) ([]row, error)
}

var benchmarks = []benchmark{
	{"night", night{slots: 1, target: 2.2}.measure},
	{"night-slots", night{slots: 4, target: 1.6}.measure},
	{"night-opaque", night{slots: 4, opaque: true, target: 4}.measure},
	{"one-file", oneFile},
	{"lock-file", lockedFile},
	{"chain", chain},
	{"burst", burst},
	{"unbatched", unbatched},
	{"bisect", bisect},
	{"throughput", throughput},
	{"fleet", fleet},
	{"backlog", largeBacklog},
	{"history", longHistory},
	{"workspace", workspace},
	{"pages", pages},
	{"logs", liveLogs},
}

// onRequest run only when named, since they take all of the machine for long.
var onRequest = []benchmark{{"scale", scale}}

// bench is what one run's benchmarks share.
type bench struct {
	small    bool
	seeds    []uint64   // of the modelled backlogs
	doltPeak bytes      // the most that any of their servers had resident
	young    *latencies // of a yard without history, once measured
}

// size picks a benchmark's real size, or its size under -small.
func (b *bench) size(full, small int) int {
	if b.small {
		return small
	}
	return full
}

func main() {
	proc.Guard()
	play()
	only := flag.String("only", "", "run only these benchmarks, separated by commas: "+names())
	small := flag.Bool("small", false, "shrink every benchmark, to check this program and not the targets")
	seed := flag.Uint64("seed", 0, "run each night with this seed alone, in place of seeds 1 to 3")
	flag.Parse()
	seeds := []uint64{1, 2, 3}
	if *seed != 0 {
		seeds = []uint64{*seed}
	}
	chosen, err := choose(*only)
	if err != nil || flag.NArg() > 0 {
		fmt.Fprintln(os.Stderr, "bench:", errors.Join(err, errors.New("usage: bench [-only NAME,…] [-seed N] [-small]")))
		os.Exit(2)
	}
	if err := (&bench{small: *small, seeds: seeds}).run(chosen); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func (b *bench) run(chosen []benchmark) (failures error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	if err := errors.Join(isolate(), printHeading(ctx, b.small)); err != nil {
		return err
	}
	for _, c := range chosen {
		rows, err := c.measure(ctx, b)
		for _, r := range rows {
			r.print(c.name)
		}
		if ctx.Err() != nil {
			return errors.Join(failures, errors.New("interrupted"))
		}
		if err != nil {
			row{verdict: failed}.print(c.name)
			failures = errors.Join(failures, fmt.Errorf("%s: %w", c.name, err))
		}
	}
	row{"Dolt during all of the above", b.doltPeak.String() + " at its peak", "≤ 1 GB resident", judge(b.doltPeak <= 1000*megabyte)}.print("")
	return failures
}

func choose(only string) ([]benchmark, error) {
	if only == "" {
		return benchmarks, nil
	}
	var chosen []benchmark
	all := slices.Concat(benchmarks, onRequest)
	for name := range strings.SplitSeq(only, ",") {
		i := slices.IndexFunc(all, func(b benchmark) bool { return b.name == name })
		if i < 0 {
			return nil, fmt.Errorf("there is no benchmark %q; choose from %s", name, names())
		}
		chosen = append(chosen, all[i])
	}
	return chosen, nil
}

func names() string {
	var all []string
	for _, b := range slices.Concat(benchmarks, onRequest) {
		all = append(all, b.name)
	}
	return strings.Join(all, ", ")
}
