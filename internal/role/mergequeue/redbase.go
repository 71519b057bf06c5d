package mergequeue

import (
	"context"
	"fmt"
	"slices"
	"time"

	"railyard/internal/config"
	"railyard/internal/git/repo"
	"railyard/internal/rules/alert"
	"railyard/internal/rules/bead"
	"railyard/internal/rules/train"
	"railyard/internal/yard/suite"
)

// redPoll is how often a red base is asked whether it has moved.
const redPoll = 3 * time.Second

// redBase is a base whose own tests fail. No bead is charged an attempt on it, and each waiting bead is tried alone
// once, since that bead may be the one that fixes the base.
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

// excuses reports whether a car may skip the suite that the base fails. A bead that needs the suite only because an
// earlier train failed it did not break it, since the base fails it too.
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
	s.queue.Log.Warn(why)
	s.queue.red, s.queue.cleared = &redBase{tip: s.tip, track: track, why: why, tried: map[int64]bool{}}, false
	s.queue.failing = suite.Digest(track)
	s.queue.red.backOff()
	if err := s.queue.Store.Raise(ctx, alert.BaseScope, alert.RedBase, why); err != nil {
		return err
	}
	if rest := s.cars[s.landed:]; len(rest) > 1 || s.queue.red.excuses(s.queue.config, rest[0]) {
		return nil
	}
	return s.setAside(ctx, s.cars[s.landed].bead)
}

// setAside holds a bead that has failed alone on the red base.
func (s *stack) setAside(ctx context.Context, b *bead.Bead) error {
	s.queue.red.tried[b.QueueSeq] = true
	return s.queue.Store.Delay(ctx, []*bead.Bead{b}, s.queue.red.why, true)
}

// turnGreen ends the alert once a landing has passed the suite that failed.
func (s *stack) turnGreen(ctx context.Context, passed []config.Track) error {
	if s.queue.cleared || s.queue.failing != "" && !slices.ContainsFunc(passed, func(t config.Track) bool { return suite.Digest(t) == s.queue.failing }) {
		return nil
	}
	err := s.queue.Store.Clear(ctx, alert.BaseScope)
	s.queue.cleared = err == nil
	return err
}

// onRedBase takes one step: it tries the next bead alone, or tests the base again if that is due.
func (s *stack) onRedBase(ctx context.Context, queue, next []*bead.Bead) (wait time.Duration, err error) {
	red := s.queue.red
	track, unknown := s.queue.Settings.Config().Track(red.track.Name)
	if s.tip != red.tip || unknown != nil || suite.Digest(track) != suite.Digest(red.track) {
		s.queue.red = nil
		if s.tip == red.tip {
			s.queue.failing = ""
		}
		return 0, s.queue.delayAll(ctx, "", false)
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
			s.queue.red = nil
			if err := s.queue.Store.Clear(ctx, alert.BaseScope); err != nil {
				return 0, err
			}
			return 0, s.queue.delayAll(ctx, "", false)
		}
		red.backOff()
	}
	return redPoll, s.queue.Store.Delay(ctx, queue, red.why, true)
}

func (s *stack) tryAlone(ctx context.Context, b *bead.Bead) error {
	if err := s.addCar(ctx, b); err != nil || len(s.cars) == 0 {
		return err
	}
	tracks := s.tracksOf(s.suitesOf(s.cars[0]))
	if s.queue.red.excuses(s.queue.config, s.cars[0]) {
		tracks = slices.DeleteFunc(tracks, s.queue.red.runs)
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
