// Package repo drives the git program: the yard's bare mirror, one workspace
// per bead, scratch checkouts, and landing on the user's repository.
//
// The mirror holds every object that the yard has seen and is never pruned,
// because workspaces borrow from it. Many processes share it, and any of them
// may die or freeze, so every wait for a lock is bounded and a folder is built
// under another name and renamed when it is whole.
package repo

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"
)

// The namespaces of the mirror's refs.
const (
	headRefs   = "refs/heads/"           // the repo's branches, as last seen
	savedRefs  = "refs/railyard/saved/"  // by branch: work that has yet to reach the repo
	rescueRefs = "refs/railyard/rescue/" // by bead: work that was about to be reset or removed
	backupRefs = "refs/railyard/backup/" // by branch: workspace snapshots, while a bundle is written
)

// Commit is the full hash of a commit.
type Commit string

// Short abbreviates c for display.
func (c Commit) Short() string { return string(c[:min(len(c), 8)]) }

// Options says where a yard's git data lives.
type Options struct {
	Location string // the repo: a URL or a path, bare or not
	StateDir string // the yard's state folder
	Checkout string // the config's folder, whose identity, signing and credential settings apply
	Owner    string // the identity to commit under when git has none
	// Confine optionally changes a git command that is about to run in a workspace, so that it can write only to those folders.
	Confine func(cmd *exec.Cmd, writable ...string) error
	// Screen optionally keeps a workspace's commit from being pushed, by returning a *Withheld.
	Screen func(ctx context.Context, base, c Commit) error
}

// Repo is the user's repository together with the yard's mirror of it.
// It is safe for concurrent use.
type Repo struct {
	opts   Options
	lander string // sets the landing lock and note of Beside apart from the yardmaster's

	mu       sync.Mutex
	local    *localRepo
	settings settings
	readAt   time.Time
	seen     view
}

// Open does no I/O: the mirror is made when it is first needed.
func Open(o Options) *Repo {
	if abs, err := filepath.Abs(o.StateDir); err == nil {
		o.StateDir = abs
	}
	return &Repo{opts: o}
}

// MirrorDir is the folder of the yard's bare mirror.
func (r *Repo) MirrorDir() string { return r.path("mirror.git") }

func (r *Repo) path(parts ...string) string {
	return filepath.Join(r.opts.StateDir, filepath.Join(parts...))
}

func (r *Repo) String() string { return Redact(r.opts.Location) }

// CheckGit returns the version of git, and an error if it is missing or too old.
func CheckGit(ctx context.Context) (version string, err error) {
	out, err := git{}.run(ctx, "version")
	if err != nil {
		return "", fmt.Errorf("%w; install git 2.38 or later", err)
	}
	version, _, _ = strings.Cut(strings.TrimPrefix(out, "git version "), " ")
	var major, minor int
	if _, err := fmt.Sscanf(version, "%d.%d", &major, &minor); err != nil || major*1000+minor < 2038 {
		return version, fmt.Errorf("git %s cannot merge without a checkout; install git 2.38 or later", version)
	}
	return version, nil
}
