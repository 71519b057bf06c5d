package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"railyard/internal/rules/bead"
	"railyard/internal/rules/claim"
	"railyard/internal/store"
)

// The pace of a real engine under the default config.
const (
	usualBeat    = 10 * time.Second
	idlePoll     = 10 * time.Second
	workingPoll  = 5 * time.Second
	logLineBytes = 200
)

// What docs/scaling.md advises for so many engines.
const (
	serverMemory = "3GiB"
	slowBeat     = time.Minute
)

// scale finds the ceiling of one database, with engines that are simulated down to the store.
func scale(ctx context.Context, b *bench) ([]row, error) {
	n, unit := b.size(1000, 20), time.Duration(b.size(1000, 200))*time.Millisecond
	if os.Getenv("GOMEMLIMIT") == "" {
		defer os.Unsetenv("GOMEMLIMIT")
		if err := os.Setenv("GOMEMLIMIT", serverMemory); err != nil {
			return nil, err
		}
	}
	return withRig(ctx, b, setup{}, func(r *rig) (rows []row, err error) {
		c := &crowd{rig: r}
		defer c.leave()
		if _, err := r.yard.Store.Create(ctx, r.yard.Settings.Naming(), slices.Repeat([]bead.Spec{{Title: "Work", Track: track}}, 3000)...); err != nil {
			return nil, err
		}
		joins, err := sample(n, func(int) (time.Duration, error) { return timed(func() error { return c.join(ctx) }) })
		if err != nil {
			return nil, err
		}
		rows = []row{{work: fmt.Sprintf("%d engines connect and register, one after the other", n), measured: "median " + brief(median(joins))}}
		// measure adds a row for the first of some loads, unless an earlier one has failed.
		measure := func(work string, window time.Duration, loads ...*load) {
			if err != nil {
				return
			}
			var cpu float64
			cpu, err = c.bear(ctx, window, loads...)
			resident, memoryErr := memory(r.yard.Database().PID, "status", "VmRSS")
			err = errors.Join(err, memoryErr)
			if err != nil {
				return
			}
			rows = append(rows, row{work: work, measured: fmt.Sprintf("%s; Dolt %.0f%% of one core, %s", loads[0].over(window), 100*cpu, resident)})
		}
		beats := func(every time.Duration) *load { return &load{engines: n, every: every, do: beat} }
		claims := (&claimer{terms: r.yard.Settings.ClaimRequest(track), policy: r.yard.Settings.Policy()}).step

		for _, e := range c.engines {
			e.seq, err = e.Seq(ctx)
			if err != nil {
				return nil, err
			}
		}
		idle := func(every time.Duration) {
			measure(fmt.Sprintf("Heartbeats every %s of %d idle engines, which also poll", every, n), 5*unit, beats(every), &load{engines: n, every: idlePoll, do: poll})
		}
		measure(fmt.Sprintf("Polls of %d idle engines", n), 2*unit, &load{engines: n, every: idlePoll, do: poll})
		measure("Heartbeats, flat out by 1", 2*unit, &load{engines: 1, do: beat})
		measure("Heartbeats, flat out by 8", 2*unit, &load{engines: 8, do: beat})
		measure("Log writes of one line, flat out by 8", 2*unit, &load{engines: 8, do: logLines(1)})
		measure("Log writes of 100 lines, flat out by 8", 2*unit, &load{engines: 8, do: logLines(100)})
		idle(slowBeat)
		working := n / 10
		measure(fmt.Sprintf("Claims and settlements, 2 a second asked, while %d engines beat every %s and %d poll and log a line every 5s", n, slowBeat, working), 6*unit,
			&load{engines: working, every: time.Duration(working) * time.Second / 2, do: claims}, beats(slowBeat),
			&load{engines: working, every: workingPoll, do: poll}, &load{engines: working, every: workingPoll, do: logLines(1)})
		race := func(engines int, window time.Duration) {
			measure(fmt.Sprintf("Claims and settlements, flat out by %d", engines), window, &load{engines: engines, do: claims})
		}
		race(1, 2*unit)
		race(10, 3*unit)
		race(n/10, 5*unit)
		// What may swamp the server comes last, since its backlog would spoil the next row.
		race(n, 20*unit)
		idle(usualBeat)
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
	terms  claim.RunRequest
	policy bead.Policy
	owners sync.Map // by bead
}

// step is one of the two writes that frame a run: a claim, or the settlement of the last one.
func (c *claimer) step(ctx context.Context, e *simulated) error {
	if run := e.run; run != nil {
		e.run = nil
		_, err := e.Settle(ctx, run, store.Settlement{Result: store.Result{Status: bead.RunInterrupted}, Policy: c.policy})
		return err
	}
	offer, err := e.Claim(ctx, track, c.terms)
	if err != nil {
		return err
	}
	if offer.Claim == nil {
		return errors.New("an engine got no bead, though many are ready")
	}
	e.run = offer.Claim.Run
	turn := fmt.Sprint(offer.Claim.Bead.ID, " ", offer.Claim.Bead.Claims)
	if owner, _ := c.owners.LoadOrStore(turn, e); owner != e {
		return fmt.Errorf("%s went to two engines", offer.Claim.Bead.ID)
	}
	return nil
}
