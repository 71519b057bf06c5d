package web

import (
	"context"
	"slices"
	"sync"
	"time"

	"railyard/internal/store"
	"railyard/internal/yard/ops"
)

const pollEvery = 100 * time.Millisecond

// place is a stream's position: after a line of a run's log or, if there is no run, after an event of the yard.
type place struct {
	run   string
	after int64
}

// poller asks the database on behalf of all streams, so that many cost it
// little more than one. Each stream keeps its own place, so a slow one neither
// misses anything nor holds up the others.
type poller struct {
	ctx  context.Context
	feed ops.Feed
	read func(context.Context, place) (batch, error)

	joining sync.Mutex
	next    *round // nil while no stream waits

	polling     sync.Mutex
	fingerprint store.Fingerprint
	running     []string       // the runs that had not ended at that fingerprint
	quiet       map[place]bool // the places that nothing followed at that fingerprint
}

// round is one look at the database.
type round struct {
	places map[place]func() (batch, error) // each with the read that its streams share; nil if nothing follows it
	err    error
	done   chan struct{}
}

// await returns what follows a place at the next round, which may be nothing.
func (p *poller) await(at place) (batch, error) {
	r := p.join(at)
	<-r.done
	if read := r.places[at]; read != nil {
		return read()
	}
	return batch{last: at.after}, r.err
}

func (p *poller) join(at place) *round {
	p.joining.Lock()
	defer p.joining.Unlock()
	if p.next == nil {
		p.next = &round{places: map[place]func() (batch, error){}, done: make(chan struct{})}
		time.AfterFunc(pollEvery, p.poll)
	}
	p.next.places[at] = nil
	return p.next
}

func (p *poller) poll() {
	p.polling.Lock()
	defer p.polling.Unlock()
	p.joining.Lock()
	r := p.next
	p.next = nil
	p.joining.Unlock()
	r.err = p.sift(r)
	close(r.done)
}

// sift assigns a read to each place that may have something new after it.
func (p *poller) sift(r *round) error {
	if err := p.takeFingerprint(); err != nil {
		return err
	}
	lines := map[string]int64{}
	for at := range r.places {
		if line, listed := lines[at.run]; at.run != "" && !p.quiet[at] && (!listed || at.after < line) {
			lines[at.run] = at.after
		}
	}
	logged, err := p.feed.RunsPast(p.ctx, lines)
	if err != nil {
		return err
	}
	for at := range r.places {
		stirs := at.after < p.fingerprint.Seq
		if at.run != "" {
			stirs = slices.Contains(logged, at.run) || !slices.Contains(p.running, at.run)
		}
		p.quiet[at] = !stirs
		if stirs {
			r.places[at] = sync.OnceValues(func() (batch, error) { return p.read(p.ctx, at) })
		}
	}
	return nil
}

func (p *poller) takeFingerprint() error {
	fingerprint, err := p.feed.Fingerprint(p.ctx)
	if err != nil || fingerprint == p.fingerprint {
		return err
	}
	if fingerprint.Rev != p.fingerprint.Rev {
		p.running, err = p.feed.RunningRuns(p.ctx)
		if err != nil {
			p.fingerprint = store.Fingerprint{}
			return err
		}
	}
	p.fingerprint, p.quiet = fingerprint, map[place]bool{}
	return nil
}
