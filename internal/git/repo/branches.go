package repo

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Refusal is a push that reached the repo and was turned down. Its text has the host's own words.
type Refusal struct{ error }

// Unreachable is a failure to reach the repo, which waiting may end.
type Unreachable struct{ error }

func (e *Unreachable) Unwrap() error { return e.error }

// push fails with a *Refusal or an *Unreachable.
func push(ctx context.Context, g git, args ...string) (refused bool, err error) {
	out, err := g.run(ctx, append([]string{
		"push", "--porcelain", "--no-follow-tags", "--no-signed", "--no-recurse-submodules", remoteName,
	}, args...)...)
	if err == nil {
		return false, nil
	}
	for line := range strings.Lines(out) {
		if verdict, ok := strings.CutPrefix(line, "!\t"); ok {
			if g.log == nil { // otherwise err quotes both outputs already
				err = fmt.Errorf("%w\n%s", err, strings.TrimSpace(verdict))
			}
			return true, &Refusal{err}
		}
	}
	return false, &Unreachable{err}
}

// tryBranch finds out whether the repo takes c, by making a branch of it for a moment.
func (r *Repo) tryBranch(ctx context.Context, branch string, c Commit) error {
	if _, err := r.push(ctx, "+"+string(c)+":"+headRefs+branch); err != nil {
		return err
	}
	_, _ = r.push(ctx, swap(branch, c, "")...) // the question is answered even if the host keeps the branch
	return nil
}

// swap returns the arguments that move a branch to c only if it is at old.
// A missing branch is "", on either side.
func swap(branch string, old, c Commit) []string { return swapRef(headRefs+branch, old, c) }

func swapRef(ref string, old, c Commit) []string {
	return []string{"--force-with-lease=" + ref + ":" + string(old), string(c) + ":" + ref}
}

// HasBranch reports whether a branch is on the repo now.
func (r *Repo) HasBranch(ctx context.Context, name string) (bool, error) {
	tips, err := r.tips(ctx, name)
	return tips[name] != "", err
}

// EnsureBranch makes a branch on the repo from another, unless it exists.
func (r *Repo) EnsureBranch(ctx context.Context, name, from string) error {
	tips, err := r.tips(ctx, name)
	if err != nil || tips[name] != "" {
		return err
	}
	start, err := r.Fetch(ctx, from)
	if err != nil {
		return err
	}
	_, err = r.push(ctx, swap(name, "", start)...)
	if err == nil {
		return nil
	}
	if tips, _ := r.tips(ctx, name); tips[name] != "" {
		return nil // someone else made it meanwhile
	}
	return fmt.Errorf("make branch %s on %s: %w", name, r, err)
}

func (r *Repo) push(ctx context.Context, args ...string) (refused bool, err error) {
	g, err := r.remote(ctx)
	if err != nil {
		return false, err
	}
	return push(ctx, g, args...)
}

// CanPush checks that branches under prefix could be pushed. It changes nothing,
// and so cannot know what the repo's hooks would say.
func (r *Repo) CanPush(ctx context.Context, base, prefix string) error {
	prefix = strings.Trim(prefix, "/")
	var above []string
	for i, char := range prefix + "/" {
		if char == '/' {
			above = append(above, prefix[:i])
		}
	}
	tips, err := r.fetchBase(ctx, base, above...)
	if err != nil {
		return err
	}
	for _, name := range above {
		if tips[name] != "" {
			return fmt.Errorf("branch %s leaves no room for branches under %s/; rename it, or change `branch_prefix:`", name, prefix)
		}
	}
	if _, err := r.push(ctx, "--dry-run", "+"+string(tips[base])+":"+headRefs+prefix+"/doctor"); err != nil {
		return fmt.Errorf("cannot push to %s: %w; check your credentials and write access", r, err)
	}
	return nil
}

// PushBranch puts c, which is in the mirror, on a bead's branch. If the branch
// has commits that c lacks, its tip first goes to a rescue ref.
func (r *Repo) PushBranch(ctx context.Context, branch string, c Commit) error {
	return r.pushBranch(ctx, branch, c, nil, always)
}

// Owns fails once a bead's branch has passed to someone else.
type Owns func(context.Context) error

func always(context.Context) error { return nil }

// pushBranch is PushBranch, except that it makes no rescue ref for a tip that is listed as superseded.
func (r *Repo) pushBranch(ctx context.Context, branch string, c Commit, superseded []Commit, owns Owns) error {
	if err := r.pushLFS(ctx, c); err != nil {
		return &Unreachable{fmt.Errorf("push %s to %s: %w", branch, r, err)}
	}
	refused, err := r.push(ctx, string(c)+":"+headRefs+branch)
	if refused {
		err = r.replaceBranch(ctx, branch, c, superseded, owns, err)
	}
	if err != nil {
		return fmt.Errorf("push %s to %s: %w", branch, r, err)
	}
	return nil
}

// replaceBranch handles a refused push. It returns the refusal if the branch's history was not the reason. It calls owns
// after reading the tip that it will replace, so it never replaces a successor's tip.
func (r *Repo) replaceBranch(ctx context.Context, branch string, c Commit, superseded []Commit, owns Owns, refusal error) error {
	tips, err := r.sync(ctx, branch)
	old := tips[branch]
	if err != nil || old == "" {
		return refusal
	}
	if err := owns(ctx); err != nil {
		return err
	}
	if slices.Contains(superseded, old) {
		_, err = r.push(ctx, swap(branch, old, c)...)
		return err
	}
	if there, err := r.IsAncestor(ctx, c, old); err != nil || there {
		return err
	}
	if forward, err := r.IsAncestor(ctx, old, c); err != nil || forward {
		return refusal
	}
	rescue := rescueRef(branch[strings.LastIndex(branch, "/")+1:], old)
	if err := r.setRef(ctx, rescue, old); err != nil {
		return err
	}
	// The copy on the repo is for other machines. Some hosts allow no such refs.
	_, _ = r.push(ctx, string(old)+":"+rescue)
	_, err = r.push(ctx, swap(branch, old, c)...)
	return err
}

// DeleteBranches deletes landed branches in one push. A branch that has moved
// on, or that someone has checked out, stays.
func (r *Repo) DeleteBranches(ctx context.Context, landed map[string]Commit) error {
	if len(landed) == 0 {
		return nil
	}
	tips, err := r.tips(ctx, slices.Collect(maps.Keys(landed))...)
	if err != nil {
		return err
	}
	checkouts, err := r.checkouts(ctx)
	if err != nil {
		return err
	}
	var args []string
	for branch, c := range landed {
		if c != "" && tips[branch] == c && checkouts[branch] == "" {
			args = append(args, swap(branch, c, "")...)
		}
	}
	if len(args) > 0 {
		if _, err := r.push(ctx, args...); err != nil {
			return fmt.Errorf("delete landed branches on %s: %w", r, err)
		}
	}
	return r.forget(ctx, landed)
}

// forget drops the mirror's refs for landed branches.
func (r *Repo) forget(ctx context.Context, landed map[string]Commit) error {
	for branch, c := range landed {
		for _, ref := range []string{headRefs + branch, savedRefs + branch} {
			if r.mirrored(ref) != c {
				continue
			}
			if err := r.setRef(ctx, ref, ""); err != nil {
				return err
			}
		}
	}
	return nil
}
