package repo

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

const signTimeout = time.Minute

// mirror returns git for the mirror, making the mirror if there is none.
func (r *Repo) mirror(ctx context.Context) (git, error) {
	if err := r.makeMirror(); err != nil {
		return git{}, fmt.Errorf("make the mirror: %w", err)
	}
	s, err := r.userSettings(ctx)
	return git{dir: r.MirrorDir(), gitDir: r.MirrorDir(), config: s.config}, err
}

// inMirror runs one command in the mirror.
func (r *Repo) inMirror(ctx context.Context, args ...string) (string, error) {
	g, err := r.mirror(ctx)
	if err != nil {
		return "", err
	}
	return g.run(ctx, args...)
}

func (r *Repo) makeMirror() error {
	dir := r.MirrorDir()
	if exists(dir, "HEAD") {
		return nil
	}
	draft, err := tempDir(r.opts.StateDir, "mirror-draft-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(draft)
	files := map[string]string{
		"HEAD":               "ref: refs/heads/main\n",
		"config":             "[core]\n\tbare = true\n[gc]\n\tauto = 0\n\tpruneExpire = never\n",
		"objects/info/packs": "",
		"refs/.keep":         "",
	}
	if err := writeFiles(draft, files); err != nil {
		return err
	}
	if os.Rename(draft, dir) == nil || exists(dir, "HEAD") {
		return nil
	}
	// A damaged mirror is completed in place: workspaces borrow its objects.
	return writeFiles(dir, files)
}

func (r *Repo) mirrored(ref string) Commit { return readRef(r.MirrorDir(), ref) }

// setRef points a ref of the mirror at c, or deletes it if c is "".
func (r *Repo) setRef(ctx context.Context, ref string, c Commit) error {
	if r.mirrored(ref) == c {
		return nil
	}
	g, err := r.mirror(ctx)
	if err != nil {
		return err
	}
	if c == "" {
		return g.write(ctx, "update-ref", "-d", ref)
	}
	return g.write(ctx, "update-ref", ref, string(c))
}

func rescueRef(name string, c Commit) string { return rescueRefs + name + "/" + string(c) }

// Adopt makes sure that c is in the mirror, and reports whether it is. A commit whose push failed is taken from the
// bead's workspace on this machine. A commit that is no longer on its branch is fetched from the repo.
func (r *Repo) Adopt(ctx context.Context, beadID string, c Commit) bool {
	if r.holds(ctx, c) {
		return true
	}
	if w := r.Workspace(beadID); w.Exists() && w.rescue(ctx, c) == nil {
		return true
	}
	g, err := r.remote(ctx)
	return err == nil && fetch(ctx, g, remoteName, string(c)+":"+rescueRef(beadID, c)) == nil
}

// holds checks c's trees and files as well: a transfer may have been cut short.
func (r *Repo) holds(ctx context.Context, c Commit) bool {
	_, err := r.inMirror(ctx, "rev-list", "--quiet", "--objects", string(c)+"^{commit}", "--not", "--branches", "--")
	return err == nil
}

// Tidy packs the mirror. It drops no object, since a workspace may need any of them.
func (r *Repo) Tidy(ctx context.Context) error {
	g, err := r.mirror(ctx)
	if err != nil {
		return err
	}
	defer hold(ctx, r.path("locks", "tidy"), fetchWait)()
	if err := g.do(ctx, "repack", "-q", "-d", "-n", "--geometric=2", "--no-write-bitmap-index"); err != nil {
		return fmt.Errorf("pack the mirror: %w", err)
	}
	return g.write(ctx, "pack-refs", "--all")
}

// IsAncestor reports whether c is tip or one of its ancestors. Both must be in the mirror.
func (r *Repo) IsAncestor(ctx context.Context, c, tip Commit) (bool, error) {
	g, err := r.mirror(ctx)
	if err != nil {
		return false, err
	}
	return g.contains(ctx, tip, c)
}

// MergeBase returns the newest commit that both lead to, or "" if they are unrelated. Both must be in the mirror.
func (r *Repo) MergeBase(ctx context.Context, a, b Commit) (Commit, error) {
	g, err := r.mirror(ctx)
	if err != nil {
		return "", err
	}
	return g.mergeBase(ctx, a, b)
}

// SignedCommit writes a commit to the mirror, signed with the user's key.
func (r *Repo) SignedCommit(ctx context.Context, tree, message string, parents ...Commit) (Commit, error) {
	g, err := r.mirror(ctx)
	if err != nil {
		return "", err
	}
	return g.signedCommit(ctx, tree, message, parents)
}

func (g git) signedCommit(ctx context.Context, tree, message string, parents []Commit) (Commit, error) {
	c, err := g.withTimeout(signTimeout).commitTree(ctx, tree, message, parents, "-S")
	if err != nil {
		return "", fmt.Errorf("sign the commit: %w; unlock your signing key, or turn commit.gpgsign off", err)
	}
	return c, nil
}

// borrowed returns the files that let a git folder use the mirror's objects.
func (r *Repo) borrowed() map[string]string {
	files := map[string]string{"objects/info/alternates": filepath.Join(r.MirrorDir(), "objects") + "\n"}
	if shallow := readText(r.MirrorDir(), "shallow"); shallow != "" {
		files["shallow"] = shallow + "\n"
	}
	return files
}
