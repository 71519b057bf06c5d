package store

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"testing"
	"time"

	"railyard/internal/rules/bead"
	"railyard/internal/rules/claim"
)

// backlog describes n beads with two blockers each, but for every tenth.
func backlog(n int, status bead.Status) []bead.Spec {
	random := rand.New(rand.NewPCG(1, 2))
	specs := make([]bead.Spec, n)
	for i := range specs {
		specs[i] = bead.Spec{Key: strconv.Itoa(i), Title: "Some work", Description: "What to do", Track: naming.Tracks[i/10%2], Status: status}
		if i%10 != 0 {
			specs[i].BlockedBy = []string{strconv.Itoa(random.IntN(i)), strconv.Itoa(random.IntN(i))}
		}
	}
	return specs
}

func BenchmarkImport(b *testing.B) {
	specs := backlog(10_000, bead.Open)
	for b.Loop() {
		must(open(b, options(b, newName())).Create(ctx, naming, specs...))
	}
}

func BenchmarkPublish(b *testing.B) {
	for b.Loop() {
		b.StopTimer()
		y := open(b, options(b, newName()))
		must(y.Create(ctx, naming, backlog(10_000, bead.Draft)...))
		b.StartTimer()
		must(y.Publish(ctx))
	}
}

// BenchmarkCommands times what one command does, from connecting on, beside 10,000 unfinished beads.
func BenchmarkCommands(b *testing.B) {
	y := open(b, options(b, newName()))
	beads := must(y.Create(ctx, naming, backlog(10_000, bead.Open)...))
	id, epic := beads[5001].ID, y.epic()
	commands := []struct {
		name string
		run  func(rig)
	}{
		{"create", func(y rig) { y.task() }},
		{"create_linked", func(y rig) { y.child(epic, id) }},
		{"show", func(y rig) { y.get(id) }},
		{"ready", func(y rig) { must(y.ReadyBeads(ctx, naming.Tracks, claim.ByAge, 20)) }},
		{"status", func(y rig) {
			must(y.Counts(ctx))
			must(y.Engines(ctx, false, time.Minute))
			must(y.Alerts(ctx))
			must(y.MessageDepth(ctx))
		}},
		{"outlook", func(y rig) { must(y.Outlook(ctx, nil, always(request))) }},
	}
	for _, done := range []int{0, 90_000} {
		b.Run(fmt.Sprint("done=", done), func(b *testing.B) {
			for range done / 10_000 {
				must(y.Create(ctx, naming, backlog(10_000, bead.Done)...))
			}
			e := y.engine()
			for _, command := range commands {
				b.Run(command.name, func(b *testing.B) {
					for b.Loop() {
						s, _, err := Open(ctx, y.opts)
						y.ok(err)
						command.run(rig{s, b})
						y.ok(s.Close())
					}
				})
			}
			b.Run("claim", func(b *testing.B) {
				for b.Loop() {
					r := e.offer(request).Claim.Run
					b.StopTimer()
					e.settle(r, Result{Status: bead.RunInterrupted})
					b.StartTimer()
				}
			})
		})
	}
}
