package fleet

import (
	"context"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"railyard/internal/config"
	"railyard/internal/store"
	"railyard/test/dolttest"
)

func TestMain(m *testing.M) { os.Exit(dolttest.Main(m)) }

// An hour is long enough for no file to age by itself.
var hourly = config.Heartbeat{Interval: config.Duration{Duration: time.Hour}, Stale: config.Duration{Duration: 6 * time.Hour}}

// machine is a few idle engines that have just started.
type machine struct {
	t       *testing.T
	store   *store.Store
	engines []*relay
}

func newMachine(t *testing.T, engines int) machine {
	info := dolttest.Info()
	s, _, err := store.Open(t.Context(), store.Options{
		User: info.User, Password: info.Password, Database: "fleet_" + strconv.FormatInt(time.Now().UnixNano(), 36),
		Dial: func(ctx context.Context) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, "tcp", net.JoinHostPort(info.Host, strconv.Itoa(info.Port)))
		},
	})
	require.NoError(t, err)
	t.Cleanup(func() { s.Close() })
	m, dir := machine{t: t, store: s}, filepath.Join(t.TempDir(), "heartbeats")
	for range engines {
		own, err := s.Register(t.Context(), store.Engine{ID: store.NewID("eng"), Track: "main"})
		require.NoError(t, err)
		r := &relay{store: own, dir: dir, own: time.Now()}
		require.NoError(t, r.join())
		m.engines = append(m.engines, r)
	}
	return m
}

// beat lets one engine beat, and tells whose heartbeats that has renewed.
func (m machine) beat(engine int, quiet time.Duration, idle bool) (renewed []int) {
	last := func(r *relay) time.Time {
		at, err := m.store.LastBeat(m.t.Context(), r.store.Actor())
		require.NoError(m.t, err)
		return at
	}
	var before []time.Time
	for _, r := range m.engines {
		before = append(before, last(r))
	}
	m.engines[engine].beat(m.t.Context(), hourly, quiet, idle)
	for i, r := range m.engines {
		if last(r).After(before[i]) {
			renewed = append(renewed, i)
		}
	}
	return renewed
}

func (m machine) backdate(name string, by time.Duration) {
	then := time.Now().Add(-by)
	require.NoError(m.t, os.Chtimes(m.engines[0].path(name), then, then))
}

func TestIdleEnginesShareOneWriteAndSpeakForNoneThatIsSilentOrBusy(t *testing.T) {
	const long = 24 * time.Hour
	m := newMachine(t, 4)
	assert.Equal(t, []int{0, 1, 2, 3}, m.beat(0, long, true))
	assert.Empty(t, m.beat(1, long, true), "that has just been done")

	assert.Equal(t, []int{1}, m.beat(1, long, false), "a busy engine writes its own")
	frozen, dead := m.engines[2].store.Actor(), m.engines[3].store.Actor()
	m.backdate(frozen, 2*time.Hour)
	m.backdate(dead, 7*time.Hour)
	m.backdate(relayStamp, 16*time.Minute)
	assert.Equal(t, []int{0}, m.beat(0, long, true))
	assert.NoFileExists(t, m.engines[0].path(dead))

	assert.Equal(t, []int{2}, m.beat(2, long, true), "one that was left out does not wait for the next shared write")
	assert.Equal(t, []int{0}, m.beat(0, 0, true), "one that has been active since its own last heartbeat reports that")
	m.engines[0].own = time.Now().Add(-long)
	assert.Equal(t, []int{0}, m.beat(0, 2*long, true), "after a long sleep, its row may have expired")

	m.backdate(relayStamp, 16*time.Minute)
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	m.engines[0].beat(ended, hourly, long, true)
	assert.Equal(t, []int{0, 2}, m.beat(2, long, true), "after a failed write, the next engine tries")
}

func TestAnEngineThatCannotTouchItsFileWritesItsOwnHeartbeat(t *testing.T) {
	m := newMachine(t, 2)
	m.engines[0].dir = filepath.Join(os.DevNull, "heartbeats")
	assert.Equal(t, []int{0}, m.beat(0, time.Hour, true))
}
