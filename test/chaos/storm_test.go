package chaos

import (
	"context"
	"database/sql"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/stretchr/testify/require"

	"railyard/internal/store/embedded"
	"railyard/test/dolttest"
	"railyard/test/rig"
)

// fault is one kind of harm. It strikes a process whose command line has the victim's text.
type fault struct {
	name, victim string
	strike       func(*storm, rig.Member) (struck bool)
}

var faults = []fault{
	{"kill engine", "/ry-engine ", (*storm).kill},
	{"freeze engine", "/ry-engine ", (*storm).freeze},
	{"kill agent", "/agent.sh", (*storm).kill},
	{"freeze agent", "/agent.sh", (*storm).freeze},
	{"kill yardmaster", "/ry-yardmaster ", (*storm).kill},
	{"freeze yardmaster", "/ry-yardmaster ", (*storm).freeze},
	{"kill Dolt", "/ry-dolt ", (*storm).kill},
	{"freeze Dolt", "/ry-dolt ", (*storm).freeze},
	{"cut connections", "/ry-dolt ", (*storm).cut},
}

// storm deals out faults. The seed fixes their order, and the scheduler the rest.
type storm struct {
	yard    *rig.Yard
	random  *rand.Rand
	pending sync.WaitGroup // thaws and writes
	seen    map[rig.Member]bool
	struck  map[string]int
}

func newStorm(y *rig.Yard, random *rand.Rand) *storm {
	return &storm{yard: y, random: random, seen: map[rig.Member]bool{}, struck: map[string]int{}}
}

// rage strikes with every kind of fault once a round, spread over the landing of that many beads.
func (s *storm) rage(rounds, beads int) {
	defer s.pending.Wait()
	var plan []fault
	for range rounds {
		plan = append(plan, faults...)
	}
	s.random.Shuffle(len(plan), func(i, j int) { plan[i], plan[j] = plan[j], plan[i] })
	for i, f := range plan {
		s.awaitLandings(i * beads * 9 / 10 / len(plan))
		s.pending.Go(func() { s.write(fmt.Sprint("message ", i)) })
		time.Sleep(s.upTo(300 * time.Millisecond))
		s.yard.Until("a process is there to "+f.name, func() bool { return s.try(f) })
		s.struck[f.name]++
	}
}

// awaitLandings keeps the storm in step with the work, but lets a struggling yard be struck again.
func (s *storm) awaitLandings(n int) {
	giveUp := time.Now().Add(stale)
	s.yard.Until("the work goes on", func() bool { return len(s.yard.Landings()) >= n || time.Now().After(giveUp) })
}

func (s *storm) try(f fault) bool {
	members := s.yard.Members()
	for _, m := range members {
		s.seen[m] = true
	}
	victims := slices.DeleteFunc(members, func(m rig.Member) bool { return !strings.Contains(m.Args, f.victim) })
	// An engine that has just started an agent has more to lose than an idle one.
	engines := s.yard.SharedLines("engines")
	if i := slices.IndexFunc(victims, func(m rig.Member) bool { return strings.Contains(m.Args, engines[len(engines)-1]) }); i >= 0 && s.random.IntN(4) > 0 {
		return f.strike(s, victims[i])
	}
	return len(victims) > 0 && f.strike(s, victims[s.random.IntN(len(victims))])
}

func (s *storm) upTo(d time.Duration) time.Duration { return time.Duration(s.random.Int64N(int64(d))) }

func (*storm) kill(m rig.Member) bool { return m.Signal(syscall.SIGKILL) == nil }

// freeze lasts beyond heartbeat.stale about half the time. Other faults go on meanwhile.
func (s *storm) freeze(m rig.Member) bool {
	if m.Signal(syscall.SIGSTOP) != nil {
		return false
	}
	length := s.upTo(2 * stale)
	s.pending.Go(func() {
		time.Sleep(length)
		_ = m.Signal(syscall.SIGCONT)
	})
	return true
}

// cut has the yard's server drop all its clients, whatever each is in the middle of.
func (s *storm) cut(rig.Member) bool {
	dirs, _ := filepath.Glob(filepath.Join(s.yard.Home, "*", "dolt"))
	info, running := embedded.Server{Dir: dirs[0]}.Running()
	if !running {
		return false
	}
	db, err := sql.Open("mysql", dolttest.DSN(info, ""))
	require.NoError(s.yard.T, err)
	defer db.Close()
	db.SetMaxOpenConns(1)
	ctx, cancel := context.WithTimeout(context.Background(), rig.Patience)
	defer cancel()
	var ids string
	if db.QueryRowContext(ctx, "SELECT GROUP_CONCAT(id) FROM information_schema.processlist WHERE id <> CONNECTION_ID()").Scan(&ids) != nil {
		return false
	}
	cut := false
	for id := range strings.SplitSeq(ids, ",") {
		_, err := db.ExecContext(ctx, "KILL CONNECTION "+id)
		cut = cut || err == nil
	}
	return cut
}

// write is a person's write that races a fault. It may fail, but must not be lost once acknowledged.
func (s *storm) write(subject string) {
	if s.yard.Try("message", "send", "--to", "human", "--subject", subject).Code != 0 {
		return
	}
	log, err := os.OpenFile(filepath.Join(s.yard.Shared, "acknowledged"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		s.yard.T.Error(err)
		return
	}
	defer log.Close()
	fmt.Fprintln(log, subject)
}
