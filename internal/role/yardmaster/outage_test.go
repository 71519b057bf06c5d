package yardmaster

import (
	"bytes"
	"context"
	"io"
	"math"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"railyard/internal/role/mergequeue"
	"railyard/internal/rules/alert"
	"railyard/internal/rules/bead"
	"railyard/internal/store"
	"railyard/internal/sys/proc"
	"railyard/internal/yard"
	"railyard/test/rig"
)

func TestMain(m *testing.M) {
	proc.Guard()
	os.Exit(m.Run())
}

// rationed is a connection to the test's own server. Once the allowance is
// used up, it garbles every further query and transaction, which the server refuses.
type rationed struct {
	net.Conn
	allowance *atomic.Int64
	inside    bool // a transaction
}

func (c *rationed) Write(packet []byte) (int, error) {
	query, ok := bytes.CutPrefix(packet[3:], []byte{0, 3})
	switch {
	case !ok:
	case c.inside:
		c.inside = string(query) != "COMMIT" && string(query) != "ROLLBACK"
	case c.allowance.Add(-1) < 0:
		packet = slices.Concat(packet[:5], []byte("!"), query[1:])
	default:
		c.inside = string(query) == "START TRANSACTION"
	}
	return c.Conn.Write(packet)
}

// openRationed opens the rig's yard in this process, over rationed connections.
func openRationed(t *testing.T, r *rig.Yard, allowance *atomic.Int64) *yard.Yard {
	for _, variable := range r.Env {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	y, err := yard.Open(t.Context(), r.Dir)
	require.NoError(t, err)
	defer y.Store.Close()
	at := y.Database()
	y.Store, _, err = store.Open(t.Context(), store.Options{
		User: at.User, Password: at.Password, Database: y.Config().Database(), Patience: rig.Patience,
		Dial: func(ctx context.Context) (net.Conn, error) {
			conn, err := new(net.Dialer).DialContext(ctx, "tcp", net.JoinHostPort(at.Host, strconv.Itoa(at.Port)))
			return &rationed{Conn: conn, allowance: allowance}, err
		},
	})
	require.NoError(t, err)
	t.Cleanup(y.Close)
	return y
}

func TestADatabaseThatFailsAtAnyStepChangesNoVerdict(t *testing.T) {
	ctx, allowance := t.Context(), new(atomic.Int64)
	allowance.Store(math.MaxInt64)
	r := rig.New(t, rig.Options{Test: "[ ! -e bad ]"})
	first, bad, last := r.HandIn("first", "touch first"), r.HandIn("bad", "touch bad"), r.HandIn("last", "touch last")
	y := openRationed(t, r, allowance)

	queued := func() int {
		queue, err := y.Store.Queue(ctx)
		require.NoError(t, err)
		return len(queue)
	}
	// outlast lets a step get one query further each time, and starts over whenever a bead has left the queue.
	outlast := func(step func() error) (failures int) {
		for n := int64(0); ; n++ {
			before := queued()
			allowance.Store(n)
			err := step()
			allowance.Store(math.MaxInt64)
			if err == nil {
				return failures
			}
			require.ErrorContains(t, err, "syntax error")
			failures++
			if queued() != before {
				n = -1
			}
		}
	}
	require.Positive(t, outlast(func() error { _, err := mergequeue.Rehearse(ctx, y, first); return err }))
	require.NoError(t, lead(ctx, y, io.Discard, func(m *master) error {
		// drain works a new queue until it is empty, or has found the base red.
		drain := func() error {
			news := make(chan struct{}, 1)
			queue := m.queue("", news)
			defer queue.Close()
			for {
				wait, err := queue.Advance(ctx)
				if err != nil || wait == 0 || len(r.AlertsSent(alert.RedBase)) > 0 {
					return err
				}
				select {
				case <-news:
				case <-time.After(wait):
				}
			}
		}
		require.Greater(t, outlast(drain), 10)
		require.Equal(t, []string{first, last}, r.Landings())
		r.RequireBead(first, bead.Done, 0)
		r.RequireBead(last, bead.Done, 0)
		r.RequireBead(bad, bead.Open, 1)

		r.PushChange("main", "touch bad")
		innocent := r.HandIn("innocent", "touch innocent")
		// As after a crash between storing a candidate and pushing it.
		b, err := m.store.Bead(ctx, innocent)
		require.NoError(t, err)
		require.NoError(t, m.store.RecordCandidates(ctx, []*bead.Bead{b}, []string{b.Commit}))
		require.Positive(t, outlast(drain))
		require.Positive(t, outlast(func() error { _, err := newPatrol(m).round(ctx); return err }))
		r.RequireBead(innocent, bead.Merging, 0)
		require.Len(t, r.AlertsSent(alert.RedBase), 1)

		question := r.Tell("yardmaster", "Status", "How is it going?")
		r.Ry("message", "send", "--from", innocent, "--to", "yardmaster", "--subject", "A plea")
		require.Positive(t, outlast(func() error { _, err := m.supervisor().Round(ctx); return err }))
		require.Contains(t, r.Thread(question)[1].Body, "The supervisor is off")
		require.Contains(t, r.Ry("inbox"), "A plea")

		// As if the bead had run out of attempts just before the supervisor was turned off.
		r.SQL("UPDATE beads SET status = 'blocked', triage = 'due' WHERE id = '" + bad + "'")
		require.Positive(t, outlast(func() error { _, err := m.supervisor().Round(ctx); return err }))
		told := slices.DeleteFunc(r.Inbox(), func(m store.Message) bool { return m.Bead != bad })
		require.Len(t, told, 1)
		require.Contains(t, told[0].Body, "The supervisor is off")
		return nil
	}))
}
