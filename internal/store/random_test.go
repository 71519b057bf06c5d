package store

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/go-sql-driver/mysql"
	"github.com/stretchr/testify/require"

	"railyard/internal/rules/bead"
)

// monkey does seeded random things to a yard. Many are refused, which must change nothing.
type monkey struct {
	rig
	*rand.Rand
	ids []string
	run *Run
}

func pick[T any](m *monkey, from ...T) T { return from[m.IntN(len(from))] }

func (m *monkey) id() string { return pick(m, m.ids[max(0, len(m.ids)-10):]...) }

func (m *monkey) create() error {
	specs := make([]bead.Spec, 1+m.IntN(3))
	for i := range specs {
		other := func() string { return pick(m, m.id(), m.id(), fmt.Sprint(m.IntN(len(specs)))) }
		specs[i] = bead.Spec{
			Key: fmt.Sprint(i), Title: "t", Track: "api", Type: pick(m, bead.Task, bead.Task, bead.Epic),
			Status: pick(m, bead.Open, bead.Open, bead.Open, bead.Draft, bead.Done, bead.Blocked),
			Parent: pick(m, "", other()), BlockedBy: pick(m, nil, nil, []string{other()}),
		}
	}
	beads, err := m.Create(ctx, naming, specs...)
	if err == nil {
		m.ids = append(m.ids, idsOf(beads)...)
	}
	return err
}

func (m *monkey) work() error {
	if r := m.run; r != nil {
		m.run = nil
		if m.IntN(3) > 0 {
			_, _ = m.Complete(ctx, r, "did it")
		}
		return errOf(m.Settle(ctx, r, Settlement{Result: Result{Status: bead.RunUnfinished}, Work: bead.Work{Commit: pick(m, "", "abc")}, Policy: bead.Policy{Attempts: 1, Cycles: 2}}))
	}
	if claim := m.offer(request).Claim; claim != nil {
		m.run = claim.Run
	}
	return nil
}

func (m *monkey) act() error {
	update := func(e Edit) error { return errOf(m.Update(ctx, naming, m.id(), e)) }
	return pick(m, m.create, m.create, m.work, m.work,
		func() error { return update(Edit{Status: pick(m, bead.Statuses...), Cascade: m.IntN(2) == 0}) },
		func() error { return update(Edit{Status: pick(m, bead.Blocked, bead.Open, bead.Ready)}) },
		func() error {
			return update(Edit{Type: new(pick(m, bead.Task, bead.Epic)), Track: new(pick(m, naming.Tracks...))})
		},
		func() error { return m.AddDep(ctx, m.id(), m.id(), pick(m, bead.Blocks, bead.Blocks, bead.RelatesTo)) },
		func() error {
			b := m.get(m.id())
			return m.RemoveDep(ctx, b.ID, append(b.BlockedBy, b.ID)[0], "")
		},
		func() error { return errOf(m.Finish(ctx, m.get(m.id()), "", bead.Work{Commit: pick(m, "", "abc")})) },
		func() error { return errOf(m.Publish(ctx, m.id())) },
		func() error {
			id := m.id()
			return errOf(m.Revert(ctx, naming, id, []string{id}, bead.Work{Commit: "inverse"}))
		},
		func() error {
			queue := must(m.Queue(ctx))
			return m.Landed(ctx, queue, idsOf(queue))
		},
	)()
}

func TestDerivedStateAlwaysEqualsARecomputation(t *testing.T) {
	for seed := range uint64(6) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			y := newRig(t)
			m := monkey{rig: y.engine(), Rand: rand.New(rand.NewPCG(seed, 0)), ids: y.tasks(3)}
			for range 150 {
				require.NotErrorAs(t, m.act(), new(*mysql.MySQLError))
				y.checkDerivedState(t)
			}
		})
	}
}
