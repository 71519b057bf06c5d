package store

import (
	"context"
	"errors"
	"net"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"railyard/internal/rules/alert"
	"railyard/internal/rules/bead"
	"railyard/internal/rules/budget"
)

// once gives the first statement of a kind this fate.
func once(prefix string, f fate) func(string) fate {
	return func(statement string) fate {
		if !strings.HasPrefix(statement, prefix) {
			return delivered
		}
		now := f
		f = delivered
		return now
	}
}

func TestACutConnectionGivesExactlyOneEffect(t *testing.T) {
	y := newRig(t)
	for i, cut := range []struct {
		statement string
		fate
	}{{"COMMIT", replyLost}, {"COMMIT", requestLost}, {"INSERT", replyLost}} {
		id := y.tapped(once(cut.statement, cut.fate)).task()
		require.Len(t, must(y.Beads(ctx, Filter{})), i+1)
		claim := y.engine().tapped(once(cut.statement, cut.fate)).offer(request).Claim
		require.Equal(t, []any{claim.Run.ID, 1}, []any{y.get(id).Token, y.get(id).Claims})
		require.Len(t, must(y.Runs(ctx, RunFilter{})), i+1)
	}
}

func TestAnUnsettledDoubtIsReported(t *testing.T) {
	y := newRig(t)
	f := delivered
	gone := y.tapped(func(statement string) fate {
		if statement == "COMMIT" || f != delivered {
			f = requestLost
		}
		return f
	})
	gone.opts.Patience = 50 * time.Millisecond
	err := gone.Pause(ctx, true)
	require.True(t, IsUnavailable(err))
	require.ErrorContains(t, err, "may have been stored")
}

func TestASilentServerTimesOutWithAMessage(t *testing.T) {
	y := newRig(t)
	tries := 0
	o := y.tapped(func(statement string) fate {
		if statement != "START TRANSACTION" {
			return delivered
		}
		tries++
		return neverAnswered
	}).opts
	o.Patience = time.Second
	silent := must(connect(o, o.Database, o.Patience))
	defer silent.Close()
	require.ErrorContains(t, silent.Pause(ctx, true), "does not answer")
	require.Equal(t, 1, tries, "patience is spent once")

	ended, end := context.WithCancel(ctx)
	end()
	require.ErrorIs(t, y.Pause(ended, true), context.Canceled)
}

func TestOpenNamesWhyItCannotConnect(t *testing.T) {
	o := options(t, newName())
	o.Password = "wrong"
	_, _, err := Open(ctx, o)
	require.ErrorIs(t, err, ErrDenied)
	down := errors.New("down")
	o.Dial = func(context.Context) (net.Conn, error) { return nil, down }
	_, _, err = Open(ctx, o)
	require.ErrorIs(t, err, down)
	require.True(t, IsUnavailable(err))
}

// Each statement of each write is cut in turn, and then every later one.
func TestAnOutageAtAnyStatementChangesNothing(t *testing.T) {
	y := newRig(t)
	y.seed()
	left := -1
	flaky := y.tapped(func(statement string) fate {
		if statement == "COMMIT" && left >= 0 {
			left = -1
		}
		if left == 0 {
			return requestLost
		}
		left--
		return delivered
	}, func(o *Options) { o.HostLock = "" })
	epic, first := y.epic(), y.task()
	e := flaky.As(y.engine().actor)
	limit := within(budget.Limits{BeadUSD: 5, DayUSD: 9, DayMinutes: 9})
	var r *Run
	claim := func() error {
		offer, err := e.Claim(ctx, "api", limit)
		if err == nil {
			r = offer.Claim.Run
		}
		return err
	}
	for i, change := range []func() error{
		func() error {
			return errOf(flaky.Create(ctx, naming, bead.Spec{Title: "t", Parent: epic, BlockedBy: []string{first}}))
		},
		claim,
		func() error { return e.Launch(ctx, r, nil, "") },
		func() error {
			return errOf(e.Settle(ctx, r, Settlement{Result: troubled(alert.TrackScope("api"), alert.GitFailed)}))
		},
		func() error { return flaky.Start(ctx, Start{Engines: map[string]int{"api": 1}}) },
		claim,
		func() error { return errOf(e.Complete(ctx, r, "did it")) },
		func() error { return errOf(e.Settle(ctx, r, Settlement{Work: bead.Work{Commit: "abc"}})) },
		func() error { return flaky.Landed(ctx, must(y.Queue(ctx)), []string{"def"}) },
		claim,
		func() error { return flaky.Retire(ctx, e.actor, "died") },
		func() error {
			return errOf(flaky.Revert(ctx, naming, first, []string{first}, bead.Work{Commit: "inverse"}))
		},
		func() error {
			return errOf(flaky.Update(ctx, naming, epic, Edit{Status: bead.Cancelled, Cascade: true}))
		},
	} {
		before := must(y.Query(ctx, "SELECT dolt_hashof_db()"))
		for cut := 0; ; cut++ {
			left = cut
			err := change()
			if err == nil {
				break
			}
			require.True(t, IsUnavailable(err), "change %d, statement %d: %v", i, cut, err)
			require.Equal(t, before, must(y.Query(ctx, "SELECT dolt_hashof_db()")))
		}
	}
}

func TestAFrozenHolderOfTheTurnstileOnlyDelaysOthers(t *testing.T) {
	t.Parallel()
	gate := newHostLock(filepath.Join(t.TempDir(), "hostLock"))
	thaw := gate.enter(ctx)
	began := time.Now()
	gate.enter(ctx)()
	require.GreaterOrEqual(t, time.Since(began), hostLockWait)
	thaw()
	require.Eventually(t, func() bool { return len(gate.waiting) == 0 }, time.Minute, time.Millisecond)
}

func TestWritersStayInLineHoweverLongAQueueThatMoves(t *testing.T) {
	t.Parallel()
	const writers = 40
	path := filepath.Join(t.TempDir(), "hostLock")
	var inside, overlaps atomic.Int32
	var all sync.WaitGroup
	for range writers {
		all.Go(func() {
			defer newHostLock(path).enter(ctx)()
			if inside.Add(1) > 1 {
				overlaps.Add(1)
			}
			time.Sleep(2 * hostLockWait / writers) // its transaction
			inside.Add(-1)
		})
	}
	all.Wait()
	require.Zero(t, overlaps.Load())
}

func TestPeopleAndTheYardmasterPassAQueueOfEngines(t *testing.T) {
	t.Parallel()
	const engines = 40
	l := newWriteLocks(filepath.Join(t.TempDir(), "hostLock"))
	order := make(chan string, engines+2)
	var all sync.WaitGroup
	join := func(actors ...string) {
		waiting := func() int { return len(l.engines.waiting) + len(l.all.waiting) }
		want := waiting() + len(actors)
		for _, actor := range actors {
			all.Go(func() {
				defer l.enter(ctx, actor)()
				order <- actor
				time.Sleep(10 * time.Millisecond) // its transaction
			})
		}
		require.Eventually(t, func() bool { return waiting() >= want }, time.Minute, time.Millisecond)
	}
	leave := l.enter(ctx, "eng-first")
	join(slices.Repeat([]string{"eng-other"}, engines)...)
	join(Human, Yardmaster)
	leave()
	all.Wait()
	early := make([]string, engines/2)
	for i := range early {
		early[i] = <-order
	}
	require.Subset(t, early, []string{Human, Yardmaster})
}

func TestAHandOffTakesFewStatementsHoweverManyBeadsItFrees(t *testing.T) {
	y := newRig(t)
	first := y.task()
	for range 10 {
		y.task(first)
	}
	statements := 0
	e := y.engine().tapped(func(string) fate { statements++; return delivered })
	statements = 0
	e.deliverWork(e.start())
	queue := must(e.Queue(ctx))
	y.ok(e.RecordCandidates(ctx, queue, []string{"abc"}))
	y.ok(e.Landed(ctx, queue, []string{"abc"}))
	require.LessOrEqual(t, statements, 70)
}
