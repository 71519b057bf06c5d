package repo

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"
)

const (
	leaseRefs = "refs/railyard/lease/" // on the repo, by yard
	emptyTree = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"
)

// Fence keeps a deposed yardmaster from landing, which no lease in a database
// can do: its push may be under way already.
//
// Whoever raises the fence puts a commit of its own in a ref on the repo. Each
// landing moves that ref to the new base in the same atomic push, and names both
// old values. Git leaves out a ref that would not change, and then checks nothing.
type Fence struct {
	repo *Repo
	ref  string
	at   Commit // where this holder last put the ref; "" if it cannot be sure
}

// Fence returns a yard's fence, not yet raised. It is for one goroutine at a time.
func (r *Repo) Fence(yardID string) *Fence { return &Fence{repo: r, ref: leaseRefs + yardID} }

// Up reports whether the fence has been raised, and no landing has failed since.
func (f *Fence) Up() bool { return f.at != "" }

// Raise makes every landing that began earlier fail, unless it is through already.
//
// It reads the ref, calls leads to check that this process still holds the lease, and only then swaps the ref. So a
// yardmaster that is deposed at any point cannot undo its successor's swap. A checkout gets no ref: it serves one
// machine, whose landing lock is enough.
func (f *Fence) Raise(ctx context.Context, leads func(context.Context) error) error {
	f.at = ""
	r := f.repo
	if local, err := r.locate(ctx); err != nil || local != nil && !local.bare {
		return err
	}
	listed, err := r.lsRemote(ctx, remoteName, f.ref)
	if err != nil {
		return err
	}
	old, _, _ := strings.Cut(listed, "\t")
	g, err := r.remote(ctx)
	if err != nil {
		return err
	}
	mine, err := r.leaseCommit(ctx, g)
	if err == nil {
		err = leads(ctx)
	}
	if err != nil {
		return err
	}
	if _, err := push(ctx, g.withTimeout(askTimeout), f.swap(Commit(old), mine)...); err != nil {
		return &Obstacle{Reason: fmt.Sprintf("%s refused the push of the yardmaster's lease: %v\n"+
			"If it takes no atomic pushes or no refs under %s, set `merge.fence: false` and run no standby.", r, err, leaseRefs)}
	}
	f.at = mine
	return nil
}

// leaseCommit writes a commit that nobody has made before.
func (r *Repo) leaseCommit(ctx context.Context, g git) (Commit, error) {
	id, err := r.Identity(ctx)
	if err != nil {
		return "", err
	}
	g = g.withConfig(setting{"user.name", id.Name}, setting{"user.email", id.Email})
	return g.commitTree(ctx, emptyTree, "Take the yardmaster's lease\n\n"+rand.Text()+"\n", nil)
}

func (f *Fence) swap(old, c Commit) []string {
	return append(swapRef(f.ref, old, c), "--atomic")
}

// Land is Repo.Land, except that the repo refuses it if another yardmaster has raised the fence since.
func (f *Fence) Land(ctx context.Context, base string, expected, tip Commit) error {
	return f.repo.land(ctx, base, expected, tip, f)
}

// push adds the lease to the push that lands tip.
func (f *Fence) push(ctx context.Context, g git, tip Commit, args []string) (refused bool, err error) {
	if f == nil || !f.Up() {
		return push(ctx, g, args...)
	}
	args, f.at = append(args, f.swap(f.at, tip)...), ""
	refused, err = push(ctx, g, args...)
	if err == nil {
		f.at = tip
	}
	return refused, err
}

// CanLand tries what a fenced landing asks of the repo beyond the push of a branch: an atomic push, of a ref beside the
// yard's lease. It removes that ref again. A checkout is landed in without a push.
func (r *Repo) CanLand(ctx context.Context, yardID string, tip Commit) error {
	if local, err := r.locate(ctx); err != nil || local != nil && !local.bare {
		return err
	}
	probe := leaseRefs + yardID + "-doctor"
	if _, err := r.push(ctx, "--atomic", "+"+string(tip)+":"+probe); err != nil {
		return fmt.Errorf("%s did not take an atomic push of a ref under %s, which a landing needs: %w\nIf it never does, set `merge.fence: false` and run no standby", r, leaseRefs, err)
	}
	_, _ = r.push(ctx, ":"+probe) // the question is answered even if the host keeps the ref
	return nil
}
