package store

import (
	"context"
	"database/sql"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"railyard/internal/rules/bead"
	"railyard/internal/rules/claim"
	"railyard/test/dolttest"
)

func TestMain(m *testing.M) { os.Exit(dolttest.Main(m)) }

var (
	ctx     = context.Background()
	naming  = Naming{BranchPrefix: "ry/alice", Tracks: []string{"api", "web"}}
	request = claim.RunRequest{AgentSpec: claim.AgentSpec{Role: "developer", Runtime: "claude", Model: "opus"}, Day: "2026-01-02"}
	policy  = bead.Policy{Attempts: 2, Cycles: 2}
)

// rig is a yard with an empty database, acting as a person. Its helpers fail the test on any error.
type rig struct {
	*Store
	t testing.TB
}

// spare holds databases that earlier tests are done with: emptying one is far quicker than migrating another.
var spare = make(chan string, 64)

func options(t testing.TB, database string) Options {
	info := dolttest.Info()
	return Options{
		User: info.User, Password: info.Password, Database: database, Patience: time.Minute,
		HostLock: filepath.Join(t.TempDir(), "hostLock"),
		Dial: func(ctx context.Context) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, "tcp", net.JoinHostPort(info.Host, strconv.Itoa(info.Port)))
		},
	}
}

func newName() string { return strings.ReplaceAll(NewID("yard"), "-", "_") }

func open(t testing.TB, o Options) rig {
	s, _, err := Open(ctx, o)
	require.NoError(t, err)
	t.Cleanup(func() { s.Close() })
	return rig{s, t}
}

// newRig also checks, when the test ends, that all derived state is right.
func newRig(t *testing.T) rig {
	t.Parallel()
	name := newName()
	select {
	case name = <-spare:
	default:
	}
	y := open(t, options(t, name))
	t.Cleanup(func() {
		y.checkDerivedState(t)
		y.empty()
		spare <- name
	})
	return y
}

// newOwnRig has a database that no other test has used or will use.
func newOwnRig(t *testing.T) rig {
	t.Parallel()
	return open(t, options(t, newName()))
}

func (y rig) empty() {
	for _, statement := range []string{"CALL dolt_reset('--hard')", "DELETE FROM heartbeats", "DELETE FROM agent_logs", "DELETE FROM test_runs"} {
		y.exec(statement)
	}
}

// reopen connects again, as another process would.
func (y rig) reopen(change func(*Options)) rig {
	o := y.opts
	change(&o)
	return open(y.t, o)
}

func (y rig) ok(err error) {
	y.t.Helper()
	require.NoError(y.t, err)
}

func (y rig) exec(statement string, args ...any) {
	y.t.Helper()
	y.ok(y.db.Exec(statement, args...).Error)
}

func (y rig) number(query string) int {
	var n sql.NullInt64
	y.ok(y.pool.QueryRowContext(ctx, query).Scan(&n))
	return int(n.Int64)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func errOf[T any](_ T, err error) error { return err }

// add creates a bead on the api track, unless the spec or its parent names another.
func (y rig) add(spec bead.Spec) string {
	y.t.Helper()
	if spec.Title == "" {
		spec.Title = "Some work"
	}
	if spec.Track == "" && spec.Parent == "" {
		spec.Track = "api"
	}
	beads, err := y.Create(ctx, naming, spec)
	y.ok(err)
	return beads[0].ID
}

func (y rig) task(blockers ...string) string { return y.add(bead.Spec{BlockedBy: blockers}) }
func (y rig) epic(blockers ...string) string {
	return y.add(bead.Spec{Type: bead.Epic, BlockedBy: blockers})
}

func (y rig) child(parent string, blockers ...string) string {
	return y.add(bead.Spec{Parent: parent, BlockedBy: blockers})
}

func (y rig) get(id string) *Bead { return must(y.Bead(ctx, id)) }

// is checks the statuses under which beads are counted: ready if claimable.
func (y rig) is(want bead.Status, ids ...string) {
	y.t.Helper()
	for _, id := range ids {
		require.Equal(y.t, want, y.get(id).Counted())
	}
}

func (y rig) set(id string, status bead.Status) Edited {
	y.t.Helper()
	edited, err := y.Update(ctx, naming, id, Edit{Status: status})
	y.ok(err)
	return edited
}

func (y rig) finish(id, commit string) {
	y.t.Helper()
	y.ok(errOf(y.Finish(ctx, y.get(id), "did it", bead.Work{Commit: commit})))
}

func (y rig) land(id string) {
	y.t.Helper()
	y.ok(y.Landed(ctx, []*Bead{y.get(id)}, []string{"merge-" + id}))
}

func (y rig) engine() rig {
	return rig{must(y.Register(ctx, Engine{ID: NewID("eng"), Track: "api", Process: Process{PID: 7, PIDStart: 8, Host: "h", Machine: "m"}})), y.t}
}

func (y rig) offer(request claim.RunRequest) Offer { return must(y.Claim(ctx, "api", request)) }

// start claims and launches the next bead.
func (y rig) start() *Run {
	y.t.Helper()
	claim := y.offer(request).Claim
	require.NotNil(y.t, claim)
	y.ok(y.Launch(ctx, claim.Run, nil, ""))
	return claim.Run
}

func (y rig) settle(r *Run, result Result) *Bead {
	return must(y.Settle(ctx, r, Settlement{Result: result, Policy: policy}))
}

// deliverWork completes a run with a commit.
func (y rig) deliverWork(r *Run) *Bead {
	must(y.Complete(ctx, r, "did it"))
	return must(y.Settle(ctx, r, Settlement{Result: Result{Status: bead.RunCompleted}, Work: bead.Work{Commit: "work-" + r.ID}, Policy: policy}))
}

// skipWaits ends every back-off and hold, as time would.
func (y rig) skipWaits() {
	y.exec("UPDATE beads SET not_before = NULL")
	y.exec("UPDATE alerts SET retry_at = '2000-01-01' WHERE retry_at IS NOT NULL")
}

func (y rig) subjects(reader string) []string {
	subjects := []string{}
	for _, m := range must(y.Inbox(ctx, reader, false)) {
		subjects = append(subjects, m.Subject)
	}
	return subjects
}

// checkDerivedState works out readiness, child counts and tallies from scratch, without the rules in bead.
func (y rig) checkDerivedState(t require.TestingT) {
	beads := must(y.Beads(ctx, Filter{}))
	index, open, done := map[string]*Bead{}, map[string]int{}, map[string]int{}
	counts := Counts{}
	for _, b := range beads {
		index[b.ID] = b
		if b.Status == bead.Done {
			done[b.Parent]++
		} else if b.Status != bead.Cancelled {
			open[b.Parent]++
		}
		if counts[b.Track] == nil {
			counts[b.Track] = map[bead.Status]int{}
		}
		counts[b.Track][b.Counted()]++
	}
	unblocked := func(b *Bead) bool {
		for _, id := range b.BlockedBy {
			if !index[id].Status.Finished() {
				return false
			}
		}
		return true
	}
	for _, b := range beads {
		ready := b.Status.Waiting() && !b.Container && open[b.ID] == 0 && unblocked(b)
		for up := index[b.Parent]; up != nil && up.Container; up = index[up.Parent] {
			ready = ready && up.Status != bead.Draft && up.Status != bead.Blocked && unblocked(up)
		}
		require.Equal(t, ready, b.Ready, "readiness of %+v", b)
		require.Equal(t, [2]int{open[b.ID], done[b.ID]}, [2]int{b.OpenChildren, b.DoneChildren}, "children of %+v", b)
		require.Equal(t, b.Status.Finished(), b.FinishedAt != nil, "%+v", b)
		require.False(t, b.Status == bead.Ready && !ready, "ready by hand, but waits: %+v", b)
		require.False(t, b.Status == bead.Blocked && b.Reason == "", "blocked without a reason: %+v", b)
		require.False(t, b.Snoozed && unblocked(b), "slept through its blockers: %+v", b)
		require.False(t, b.Token != "" && !b.Status.Taken(), "a token without a claim: %+v", b)
		require.False(t, b.Container && b.Status.Finished() && open[b.ID] > 0, "closed before its children: %+v", b)
		require.False(t, b.Container && b.Status.Waiting() && open[b.ID] == 0 && done[b.ID] > 0, "open after its children: %+v", b)
	}
	require.Equal(t, counts, must(y.Counts(ctx)))
	require.Equal(t, y.number("SELECT seq FROM yard"), y.number("SELECT COUNT(*) FROM events"), "events have gaps")
}

// always gives every track the same request.
func always(r claim.RunRequest) Requests { return func(string) claim.RunRequest { return r } }
