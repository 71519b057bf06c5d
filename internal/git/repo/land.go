package repo

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"time"
)

const (
	landingTimeout = 5 * time.Minute // for the push, most of whose objects were already pushed with the branches
	landingWait    = 2 * time.Minute // for a dead yardmaster's push
	checkoutWait   = time.Minute     // for another process's landing in the user's checkout
)

// ErrBaseMoved means that the base is no longer where the candidate was built.
var ErrBaseMoved = errors.New("the base branch has moved")

// Obstacle is something in the way of a landing that only a person can remove.
type Obstacle struct {
	Reason string
	// Refused is set where the repo turned the push down. The cause may then lie in the commits.
	Refused bool
	cause   error
}

func (o *Obstacle) Unwrap() error { return o.cause }

func (o *Obstacle) Error() string { return o.Reason }

// Land moves base from expected to tip, which must descend from it. It returns
// ErrBaseMoved, an *Obstacle, or another error if the outcome is unknown. Once
// begun it ignores ctx: a checkout must not be left half updated.
func (r *Repo) Land(ctx context.Context, base string, expected, tip Commit) error {
	return r.land(ctx, base, expected, tip, nil)
}

func (r *Repo) land(ctx context.Context, base string, expected, tip Commit, fence *Fence) error {
	forward, err := r.IsAncestor(ctx, expected, tip)
	if err != nil {
		return err
	}
	if !forward {
		return fmt.Errorf("%s does not descend from %s, and %s is never forced", tip.Short(), expected.Short(), base)
	}
	checkout, err := r.checkoutOf(ctx, base)
	if err != nil {
		return err
	}
	if err := r.pushLFS(ctx, tip); err != nil {
		return &Obstacle{Reason: fmt.Sprintf("cannot land on %s of %s: %v", base, r, err), cause: err}
	}
	ctx = context.WithoutCancel(ctx)
	if checkout != "" {
		defer hold(ctx, r.path("locks", "checkout"), checkoutWait)()
	}
	log, err := r.beginLanding()
	if err != nil {
		return fmt.Errorf("take the landing lock: %w", err)
	}
	defer endLanding(log)
	if err := writeJSON(r.landingNote(), landingNote{Checkout: checkout, Base: base, From: expected, To: tip}); err != nil {
		return err
	}
	if checkout != "" {
		err = r.landInCheckout(ctx, checkout, base, expected, tip, log)
	} else {
		err = r.landByPush(ctx, base, expected, tip, fence, log)
	}
	if err == nil {
		err = os.Remove(r.landingNote())
	} else {
		err = errors.Join(err, r.undoLanding(ctx, killed(err)))
	}
	if err != nil {
		return r.explainLanding(ctx, base, expected, tip, err)
	}
	_ = r.setRef(ctx, headRefs+base, tip) // only spares the next fetch
	return nil
}

func (r *Repo) landByPush(ctx context.Context, base string, expected, tip Commit, fence *Fence, log *os.File) error {
	g, err := r.remote(ctx)
	if err != nil {
		return err
	}
	g.log, g.timeout = log, landingTimeout
	refused, err := fence.push(ctx, g, tip, swap(base, expected, tip))
	switch {
	case refused:
		return &Obstacle{Reason: fmt.Sprintf("%s refused the push to %s: %v", r, base, err), Refused: true}
	case err != nil:
		return fmt.Errorf("push %s to %s: %w", base, r, err)
	}
	return nil
}

// explainLanding judges a failure by where the base is now: it may have moved,
// or the landing may have worked and only its reply been lost.
func (r *Repo) explainLanding(ctx context.Context, base string, expected, tip Commit, failure error) error {
	now, err := r.Fetch(ctx, base)
	if err != nil || now == expected {
		return failure
	}
	if landed, err := r.IsAncestor(ctx, tip, now); err != nil || landed {
		return err
	}
	return ErrBaseMoved
}

func (r *Repo) landingLock() string { return r.path("locks", "landing"+r.lander) }

// beginLanding returns a locked file for git to write its output to. Git then holds the lock for as long as it runs, and
// gets no broken pipe if this process dies. The file is new each time, in case a daemon that git started still holds the
// last one.
func (r *Repo) beginLanding() (*os.File, error) {
	path := r.landingLock()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.RemoveAll(path)); err != nil {
		return nil, err
	}
	log, err := os.OpenFile(path, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	_ = syscall.Flock(int(log.Fd()), syscall.LOCK_EX) // without flock, a successor just does not wait
	return log, nil
}

// endLanding unlocks explicitly, which frees the copies that daemons inherited.
func endLanding(log *os.File) {
	_ = syscall.Flock(int(log.Fd()), syscall.LOCK_UN)
	log.Close()
}

// AwaitLanding waits, for two minutes at most, until no landing is under way: the push of a yardmaster
// that was killed goes on without it. If git was killed too, AwaitLanding clears up what it left half done.
func (r *Repo) AwaitLanding(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, landingWait)
	defer cancel()
	defer hold(ctx, r.landingLock(), landingWait)()
	if ctx.Err() != nil {
		return nil // it is still under way, and the fence decides
	}
	return r.undoLanding(context.WithoutCancel(ctx), true)
}
