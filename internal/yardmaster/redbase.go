package yardmaster

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"railyard/internal/bead"
	"railyard/internal/config"
	"railyard/internal/repo"
	"railyard/internal/store"
	"railyard/internal/suite"
	"railyard/internal/train"
)

// redPoll is how often a red base is asked whether it has moved.
const redPoll = 3 * time.Second

// redBase is a base whose own tests fail. Nobody is charged on it, and each
// waiting bead is tried alone once, since it may be the one that mends it.
type redBase struct {
	tip      repo.Commit
	track    config.Track
	why      string
	tried    map[int64]bool // by place in the queue
	failures int
	retestAt time.Time
}

func (r *redBase) untried(queue []*bead.Bead) []*bead.Bead {
	if i := slices.IndexFunc(queue, func(b *bead.Bead) bool { return !r.tried[b.QueueSeq] }); i >= 0 {
		return queue[i : i+1]
	}
	return nil
}

// runs reports whether a track's suite is the one that the base fails.
func (r *redBase) runs(track config.Track) bool { return suite.Digest(track) == suite.Digest(r.track) }

// excuses reports whether a car need not pass that suite. A bead that only owed it did not break it, since the base fails it too.
func (r *redBase) excuses(c *config.Config, car car) bool {
	return !slices.ContainsFunc(c.TracksFor(car.bead.Track, car.Paths), r.runs)
}

// backOff keeps a slow suite from running all night on a base that nobody mends.
func (r *redBase) backOff() {
	r.failures++
	r.retestAt = time.Now().Add(bead.Backoff(r.failures, 5*time.Second, 30*time.Minute))
}

func (s *stack) turnRed(ctx context.Context, track config.Track, failure *suite.Failure) error {
	why := fmt.Sprintf("%s fails its own tests, so only a bead that passes them can land: %s", s.base, failure.Evidence(2<<10))
	s.log.Warn(why)
	s.red, s.alerted = &redBase{tip: s.tip, track: track, why: why, tried: map[int64]bool{}}, true
	s.failing = suite.Digest(track)
	s.red.backOff()
	if err := s.store.Raise(ctx, store.BaseScope, store.RedBase, why); err != nil {
		return err
	}
	if rest := s.cars[s.landed:]; len(rest) > 1 || s.red.excuses(s.config, rest[0]) {
		return nil
	}
	return s.setAside(ctx, s.cars[s.landed].bead)
}

// setAside holds a bead that has failed alone on the red base.
func (s *stack) setAside(ctx context.Context, b *bead.Bead) error {
	s.red.tried[b.QueueSeq] = true
	return s.store.Delay(ctx, []*bead.Bead{b}, s.red.why, true)
}

// turnGreen ends the alert once a landing has passed the suite that failed.
func (s *stack) turnGreen(ctx context.Context, passed []config.Track) error {
	if !s.alerted || s.failing != "" && !slices.ContainsFunc(passed, func(t config.Track) bool { return suite.Digest(t) == s.failing }) {
		return nil
	}
	err := s.store.Clear(ctx, store.BaseScope)
	s.alerted = err != nil
	return err
}

// onRedBase takes one step: it tries the next bead alone, or tests the base again if that is due.
func (s *stack) onRedBase(ctx context.Context, queue, next []*bead.Bead) (wait time.Duration, err error) {
	red := s.red
	track, unknown := s.yard.Config().Track(red.track.Name)
	if s.tip != red.tip || unknown != nil || suite.Digest(track) != suite.Digest(red.track) {
		if s.red = nil; s.tip == red.tip {
			s.failing = ""
		}
		return 0, s.delayAll(ctx, "", false)
	}
	if len(next) > 0 {
		return 0, s.tryAlone(ctx, next[0])
	}
	// Every bead has been set aside by now, so one that is not held was released by a person.
	asked := slices.ContainsFunc(queue, func(b *bead.Bead) bool { return !b.Held })
	if asked || time.Now().After(red.retestAt) {
		failure, err := s.testBase(ctx, track, train.Rerun, queue[:1])
		if err != nil {
			return 0, err
		}
		if failure == nil {
			s.red = nil
			return 0, cmp.Or(s.store.Clear(ctx, store.BaseScope), s.delayAll(ctx, "", false))
		}
		red.backOff()
	}
	return redPoll, s.store.Delay(ctx, queue, red.why, true)
}

func (s *stack) tryAlone(ctx context.Context, b *bead.Bead) error {
	if err := s.couple(ctx, b); err != nil || len(s.cars) == 0 {
		return err
	}
	tracks := s.tracksOf(s.suitesOf(s.cars[0]))
	if s.red.excuses(s.config, s.cars[0]) {
		tracks = slices.DeleteFunc(tracks, s.red.runs)
	}
	failure, err := s.test(ctx, 1, tracks, train.Remembered)
	if err != nil {
		return err
	}
	if failure == nil {
		return s.land(ctx, 1, tracks)
	}
	return s.setAside(ctx, b)
}
