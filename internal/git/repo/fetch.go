package repo

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

const (
	remoteName = "railyard"

	askTimeout      = time.Minute      // for listing refs
	transferTimeout = 15 * time.Minute // for a fetch or push, which may carry a whole history

	fetchWait      = 5 * time.Second // for another process's fetch
	firstFetchWait = time.Minute     // for the one that fills the mirror
	fetchTries     = 3
)

// remote returns git for the mirror, with the repo as remoteName. The mirror's
// branches track the repo's, so a push updates them too.
func (r *Repo) remote(ctx context.Context) (git, error) {
	local, err := r.locate(ctx)
	if err != nil {
		return git{}, err
	}
	url := r.opts.Location
	if local != nil {
		url = local.gitDir
	}
	return r.reach(ctx, url)
}

// reach is remote for any repository.
func (r *Repo) reach(ctx context.Context, url string) (git, error) {
	g, err := r.mirror(ctx)
	return g.withTimeout(transferTimeout).withConfig(
		setting{"remote." + remoteName + ".url", url},
		setting{"remote." + remoteName + ".fetch", "+refs/heads/*:refs/heads/*"},
		setting{"http.lowSpeedLimit", "1"},
		setting{"http.lowSpeedTime", "120"},
	), err
}

func (r *Repo) lsRemote(ctx context.Context, args ...string) (string, error) {
	g, err := r.remote(ctx)
	if err != nil {
		return "", err
	}
	out, err := g.withTimeout(askTimeout).run(ctx, append([]string{"ls-remote"}, args...)...)
	if err != nil {
		return "", &Unreachable{fmt.Errorf("cannot reach %s: %w; check that `git ls-remote` works on it without a prompt", r, err)}
	}
	return out, nil
}

// tips returns where those of the branches that exist are on the repo now.
func (r *Repo) tips(ctx context.Context, branches ...string) (map[string]Commit, error) {
	local, err := r.locate(ctx)
	if err != nil {
		return nil, err
	}
	if tips, ok := local.tips(branches); ok {
		return tips, nil
	}
	args := []string{"--heads", remoteName}
	for _, b := range branches {
		args = append(args, headRefs+b)
	}
	out, err := r.lsRemote(ctx, args...)
	tips := map[string]Commit{}
	for line := range strings.Lines(out) {
		hash, ref, _ := strings.Cut(strings.TrimSpace(line), "\t")
		tips[strings.TrimPrefix(ref, headRefs)] = Commit(hash)
	}
	return tips, err
}

// tips reads branches without starting git, where they are kept as plain files.
func (l *localRepo) tips(branches []string) (map[string]Commit, bool) {
	if l == nil || !exists(l.gitDir, "HEAD") || exists(l.gitDir, "reftable") {
		return nil, false
	}
	tips := map[string]Commit{}
	for _, b := range branches {
		c := readRef(l.gitDir, headRefs+b)
		if strings.HasPrefix(string(c), "ref:") {
			return nil, false
		}
		if c != "" {
			tips[b] = c
		}
	}
	return tips, true
}

// Fetch returns the current tip of base, which is then in the mirror, as are
// those of the beads' branches that exist, with their reworks.
func (r *Repo) Fetch(ctx context.Context, base string, branches ...string) (Commit, error) {
	tips, err := r.fetchBase(ctx, base, withReworks(branches...)...)
	return tips[base], err
}

func (r *Repo) fetchBase(ctx context.Context, base string, branches ...string) (map[string]Commit, error) {
	tips, err := r.sync(ctx, append([]string{base}, branches...)...)
	if err != nil {
		return tips, err
	}
	if tips[base] == "" {
		return tips, fmt.Errorf("%s has no branch %q; commit to it and push it, or set `base_branch:` in railyard.yaml", r, base)
	}
	return tips, errors.Join(r.noteBase(base), r.syncTags(ctx))
}

// sync brings branches into the mirror and returns the tips of those that exist.
// It tries again because a branch may be deleted, or a ref locked, meanwhile.
func (r *Repo) sync(ctx context.Context, branches ...string) (map[string]Commit, error) {
	for try := 1; ; try++ {
		tips, err := r.tips(ctx, branches...)
		if err != nil || len(r.behind(tips)) == 0 {
			return tips, err
		}
		if slices.ContainsFunc(slices.Collect(maps.Values(tips)), func(c Commit) bool { return len(c) == hex.EncodedLen(sha256.Size) }) {
			return nil, fmt.Errorf("%s names its commits by SHA-256, and Railyard works only with git's default, SHA-1", r)
		}
		err = r.fetchTips(ctx, tips, branches)
		if err == nil {
			return tips, nil
		}
		if try == fetchTries || ctx.Err() != nil || errors.Is(err, context.DeadlineExceeded) {
			return nil, &Unreachable{fmt.Errorf("fetch from %s: %w", r, err)}
		}
		clearLocks(ctx, r.MirrorDir(), sharedLockLife)
	}
}

// behind returns refspecs for the branches whose tips in the mirror differ from the given ones.
func (r *Repo) behind(tips map[string]Commit) (refspecs []string) {
	for b, c := range tips {
		if r.mirrored(headRefs+b) != c {
			refspecs = append(refspecs, "+"+headRefs+b+":"+headRefs+b)
		}
	}
	return refspecs
}

// fetchTips updates tips to what it fetched, which may be newer. Processes take
// turns, so that of many who want the same commit only the first fetches it.
func (r *Repo) fetchTips(ctx context.Context, tips map[string]Commit, branches []string) error {
	wait := fetchWait
	if !exists(r.MirrorDir(), headRefs) && r.mirrored(headRefs+branches[0]) == "" {
		wait = firstFetchWait
	}
	defer hold(ctx, r.path("locks", "fetch"), wait)()
	refspecs := r.behind(tips)
	if len(refspecs) == 0 {
		return nil
	}
	if err := r.fetchFromRepo(ctx, refspecs...); err != nil {
		return err
	}
	for b := range tips {
		tips[b] = r.mirrored(headRefs + b)
	}
	return nil
}

func fetch(ctx context.Context, g git, from string, refspecs ...string) error {
	args := []string{
		"fetch", "--no-tags", "--no-prune", "--no-write-fetch-head", "--no-auto-maintenance",
		"--no-recurse-submodules", "--update-shallow", "--refmap=", from,
	}
	return g.do(ctx, append(args, refspecs...)...)
}

// DefaultBranch returns the branch that the repo's HEAD names. Where HEAD names
// none that exists, it settles for main, master or the only branch.
func (r *Repo) DefaultBranch(ctx context.Context) (string, error) {
	out, err := r.lsRemote(ctx, "--symref", remoteName, "HEAD", headRefs+"*")
	if err != nil {
		return "", err
	}
	head, only, branches := "", "", map[string]bool{}
	for line := range strings.Lines(out) {
		value, ref, _ := strings.Cut(strings.TrimSpace(line), "\t")
		if name, ok := strings.CutPrefix(value, "ref: "+headRefs); ok && ref == "HEAD" {
			head = name
		} else if name, ok := strings.CutPrefix(ref, headRefs); ok {
			branches[name], only = true, name
		}
	}
	for _, name := range []string{head, "main", "master"} {
		if branches[name] {
			return name, nil
		}
	}
	switch len(branches) {
	case 0:
		return "", fmt.Errorf("%s has no commits; make a first one", r)
	case 1:
		return only, nil
	}
	return "", fmt.Errorf("%s has no default branch; set `base_branch:` in railyard.yaml", r)
}

// IsCheckout reports whether the repo is a person's checkout, whose HEAD says what they are working on.
func (r *Repo) IsCheckout(ctx context.Context) (bool, error) {
	local, err := r.locate(ctx)
	return local != nil && !local.bare, err
}

// Root returns the commit at the far end of a branch's first-parent line.
func (r *Repo) Root(ctx context.Context, branch string) (Commit, error) {
	tip, err := r.Fetch(ctx, branch)
	if err != nil {
		return "", err
	}
	out, err := r.inMirror(ctx, "rev-list", "--first-parent", "--max-parents=0", string(tip), "--")
	return Commit(out), err
}
