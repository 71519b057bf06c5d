package repo

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// The mirror holds the content of Git LFS files as it holds git's objects. Git LFS looks there by itself in a checkout
// that borrows from the mirror, so only the mirror ever talks to the server, and no sandbox needs credentials.

const (
	lfsFilter  = "lfs"
	lfsObjects = "lfs/objects"
)

var (
	lfsHash      = regexp.MustCompile(`^[0-9a-f]{64}$`)
	addedPointer = regexp.MustCompile(`(?m)^\+oid sha256:([0-9a-f]{64})$`)
)

func (r *Repo) lfsObject(hash string) string {
	return filepath.Join(r.MirrorDir(), lfsObjects, hash[:2], hash[2:4], hash)
}

// lfsRemote returns git for the mirror, with the repo's LFS server as remoteName's.
func (r *Repo) lfsRemote(ctx context.Context) (git, error) {
	g, errRemote := r.remote(ctx)
	v, errView := r.view(ctx)
	local, errLocal := r.locate(ctx)
	if err := errors.Join(errRemote, errView, errLocal); err != nil {
		return g, err
	}
	for _, s := range v.all {
		if strings.HasPrefix(s.key, "lfs.") {
			g = g.withConfig(s)
		}
	}
	server := v.get("lfs.url")
	switch _, base := r.lastBase(); {
	case local != nil && !local.bare: // work lands in the checkout, and the user pushes it from there
		server = local.gitDir
		g = g.withConfig(setting{"lfs.pushurl", server})
	case server == "" && base != "":
		server, _ = g.run(ctx, "config", "--blob", string(base)+":.lfsconfig", "--get", "lfs.url") // usually absent
	}
	if server != "" {
		g = g.withConfig(setting{"lfs.url", server})
	}
	return g, nil
}

// fetchLFS brings the content of c's LFS files into the mirror, if it has any.
func (r *Repo) fetchLFS(ctx context.Context, c Commit) error {
	return r.fetchLFSFrom(ctx, c, r.lfsRemote)
}

func (r *Repo) fetchLFSFrom(ctx context.Context, c Commit, remote func(context.Context) (git, error)) error {
	v, err := r.view(ctx)
	// After `git lfs install --skip-smudge`, the user's checkout has only pointers too.
	if err != nil || !slices.Contains(v.filters(), lfsFilter) || strings.Contains(v.get("filter.lfs.process"), "--skip") {
		return err
	}
	s, err := r.survey(ctx, c)
	if err != nil || s.LFSFetched || !slices.Contains(s.Filters, lfsFilter) {
		return err
	}
	g, err := remote(ctx)
	if err != nil {
		return err
	}
	defer hold(ctx, r.path("locks", "lfs"), transferTimeout)()
	if err := g.withConfig(setting{"lfs.storage", "lfs"}, setting{"lfs.fetchrecentalways", "false"}).do(ctx, "lfs", "fetch", remoteName, string(c)); err != nil {
		return &Incomplete{fmt.Errorf("the Git LFS files of %s cannot be fetched: %w; check that `git lfs pull` works in your checkout", c.Short(), err)}
	}
	s.LFSFetched = true
	return writeJSON(r.surveyNote(c), s)
}

// pushLFS uploads the content of the LFS files that c adds to the base. It must arrive before the commits do.
func (r *Repo) pushLFS(ctx context.Context, c Commit) error {
	if !exists(r.MirrorDir(), lfsObjects) {
		return nil
	}
	g, err := r.lfsRemote(ctx)
	if err != nil {
		return err
	}
	patches, err := g.run(ctx, append([]string{
		"log", "--format=", "--patch", "--diff-merges=first-parent", "--root", "--no-renames", "--no-ext-diff", "--no-textconv", "--no-color", "-G^oid sha256:",
	}, r.beyondBases(c)...)...)
	if err != nil {
		return err
	}
	var hashes []string
	for _, match := range addedPointer.FindAllStringSubmatch(patches, -1) {
		if exists(r.lfsObject(match[1])) { // what the mirror lacks did not come from a workspace here
			hashes = append(hashes, match[1])
		}
	}
	slices.Sort(hashes)
	for some := range slices.Chunk(slices.Compact(hashes), 500) {
		if err := g.withConfig(setting{"lfs.storage", "lfs"}).do(ctx, append([]string{"lfs", "push", "--object-id", remoteName}, some...)...); err != nil {
			return fmt.Errorf("upload the Git LFS files: %w", err)
		}
	}
	return nil
}

// beyondBases returns the arguments that select c's commits, without those that have landed or that the others lead to.
func (r *Repo) beyondBases(c Commit, others ...Commit) []string {
	args := []string{string(c), "--ignore-missing", "--not"}
	for _, tip := range r.baseTips() {
		args = append(args, string(tip))
	}
	for _, other := range others {
		if other != "" {
			args = append(args, string(other))
		}
	}
	return append(args, "--")
}

// sendLFS copies to the mirror the content that Git LFS has stored in the workspace.
func (w *Workspace) sendLFS() error {
	return filepath.WalkDir(filepath.Join(w.gitDir(), lfsObjects), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || !lfsHash.MatchString(entry.Name()) || exists(w.repo.lfsObject(entry.Name())) {
			return nil
		}
		return w.repo.storeLFS(path, entry.Name())
	})
}

// storeLFS takes a file only if it has the right hash, since every other checkout will trust it.
func (r *Repo) storeLFS(path, hash string) error {
	from, _, err := openRegular(path)
	if err != nil {
		return err
	}
	defer from.Close()
	if err := os.MkdirAll(filepath.Dir(r.lfsObject(hash)), 0o755); err != nil {
		return err
	}
	to, err := os.CreateTemp(filepath.Join(r.MirrorDir(), "lfs"), "incoming-")
	if err != nil {
		return err
	}
	defer os.Remove(to.Name())
	sum := sha256.New()
	_, err = io.Copy(io.MultiWriter(to, sum), from)
	if err := errors.Join(err, to.Close()); err != nil || hex.EncodeToString(sum.Sum(nil)) != hash {
		return err
	}
	return os.Rename(to.Name(), r.lfsObject(hash))
}
