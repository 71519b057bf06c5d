package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"railyard/internal/bead"
	"railyard/internal/store"
)

// The pace of a real engine under the default config.
const (
	beatEvery    = 10 * time.Second
	idlePoll     = 10 * time.Second
	workingPoll  = 5 * time.Second
	logLineBytes = 200
)

// scale finds the ceiling of one database, with engines that are simulated down to the store.
func scale(ctx context.Context, b *bench) ([]row, error) {
	n, unit := b.size(1000, 20), time.Duration(b.size(1000, 200))*time.Millisecond
	return withRig(ctx, b, setup{}, func(r *rig) (rows []row, err error) {
		c := &crowd{rig: r}
		defer c.leave()
		if _, err := r.yard.Store.Create(ctx, r.yard.Naming(), slices.Repeat([]bead.Spec{{Title: "Work", Track: track}}, 3000)...); err != nil {
			return nil, err
		}
		if _, err := sample(n, func(int) (time.Duration, error) { return 0, c.join(ctx) }); err != nil {
			return nil, err
		}
		// measure adds a row for the first of some loads, unless an earlier one has failed.
		measure := func(work string, window time.Duration, loads ...*load) {
			if err != nil {
				return
			}
			var cpu float64
			cpu, err = c.bear(ctx, window, loads...)
			resident, memoryErr := memory(r.yard.Database().PID, "status", "VmRSS")
			err = errors.Join(err, memoryErr)
			rows = append(rows, row{work: work, measured: fmt.Sprintf("%s; Dolt %.0f%% of one core, %s", loads[0].over(window), 100*cpu, resident)})
		}
		beats := func() *load { return &load{engines: n, every: beatEvery, do: beat} }
		polls := func(every time.Duration) *load { return &load{engines: n, every: every, do: poll} }
		claims := (&claimer{terms: r.yard.ClaimTerms(track), policy: r.yard.Policy()}).cycle

		for _, e := range c.engines {
			if e.seq, err = e.Seq(ctx); err != nil {
				return nil, err
			}
		}
		measure(fmt.Sprintf("Heartbeats of %d idle engines, which also poll", n), 8*unit, beats(), polls(idlePoll))
		measure("Heartbeats, flat out", 2*unit, &load{engines: 8, do: beat})
		measure("Log writes of one line, flat out", 2*unit, &load{engines: 8, do: logLines(1)})
		measure("Log writes of 100 lines, flat out", 2*unit, &load{engines: 8, do: logLines(100)})
		measure(fmt.Sprintf("Runs, 5 a second asked, among %d engines that beat, poll and log a line every 5 s", n), 10*unit,
			&load{engines: n, every: time.Duration(n) * time.Second / 5, do: claims},
			beats(), polls(workingPoll), &load{engines: n, every: workingPoll, do: logLines(1)})
		for _, rivals := range []struct{ engines, units int }{{1, 3}, {10, 3}, {n / 10, 6}, {n, 20}} {
			measure(fmt.Sprintf("Runs, flat out by %d engines", rivals.engines), time.Duration(rivals.units)*unit, &load{engines: rivals.engines, do: claims})
		}
		return rows, err
	})
}

func beat(ctx context.Context, e *simulated) error { return e.Beat(ctx, 0) }

// poll reads one number, and the engine's duty if that has changed.
func poll(ctx context.Context, e *simulated) error {
	seq, err := e.Seq(ctx)
	if err != nil || seq == e.seq {
		return err
	}
	e.seq = seq
	_, err = e.Duty(ctx)
	return err
}

func logLines(n int) func(context.Context, *simulated) error {
	return func(ctx context.Context, e *simulated) error {
		lines := make([]store.AgentLog, n)
		for i := range lines {
			e.lines++
			lines[i] = store.AgentLog{Run: e.Actor(), Line: e.lines, At: time.Now(), Kind: store.LogOutput, Text: strings.Repeat(store.NewID("a line of"), logLineBytes/20)}
		}
		return e.AppendLogs(ctx, lines)
	}
}

// claimer takes beads through the store, and checks that none goes to two engines.
type claimer struct {
	terms  store.Terms
	policy bead.Policy
	owners sync.Map // by bead
}

// cycle is the two writes that frame a run: its claim and its settlement.
func (c *claimer) cycle(ctx context.Context, e *simulated) error {
	offer, err := e.Claim(ctx, track, c.terms)
	if err != nil {
		return err
	}
	if offer.Claim == nil {
		return errors.New("an engine got no bead, though many are ready")
	}
	turn := fmt.Sprint(offer.Claim.Bead.ID, " ", offer.Claim.Bead.Claims)
	if owner, _ := c.owners.LoadOrStore(turn, e); owner != e {
		return fmt.Errorf("%s went to two engines", offer.Claim.Bead.ID)
	}
	_, err = e.Settle(ctx, offer.Claim.Run, store.Settlement{Result: store.Result{Status: store.Interrupted}, Policy: c.policy})
	return err
}
