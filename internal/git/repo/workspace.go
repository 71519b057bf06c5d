package repo

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"
)

const workspaceWait = 10 * time.Second

// Workspace is the checkout in which a bead's agents work. It has refs, a stash
// and a configuration of its own, and borrows the mirror's objects.
//
// Its methods do not lock it. Callers hold Lock around those that change it,
// and call these only while no agent runs there. Check is safe at any time.
type Workspace struct {
	// Settle, if set, regenerates files that conflict when Prepare merges.
	Settle *Settler

	repo       *Repo
	id         string
	lastSealed atomic.Pointer[sealed]
	lastSent   atomic.Pointer[[]Commit]
}

// state is what the yard knows of a workspace. It is kept out of the agent's reach.
type state struct {
	Branch     string `json:"branch"`
	BaseBranch string `json:"base_branch"`
	Base       Commit `json:"base"`
	// BuiltOn is the newest commit of the base that the work includes. It lags behind Base while a conflict is open.
	BuiltOn   Commit   `json:"built_on,omitempty"`
	Start     Commit   `json:"start,omitempty"`     // the branch as the latest run got it
	Saved     Commit   `json:"saved,omitempty"`     // the branch as the latest run, or `ry complete` by hand, left it
	Pushed    Commit   `json:"pushed,omitempty"`    // the branch on the repo, when last pushed or taken in
	Conflicts []string `json:"conflicts,omitempty"` // handed to the agent and not yet resolved
	// Unmarked holds the Conflicts that have no markers, such as a binary or a deleted file. Each maps to the file's stamp
	// from when it was handed to the agent.
	Unmarked map[string]string `json:"unmarked,omitempty"`
	Reading  Commit            `json:"reading,omitempty"` // what a read-only phase was given, and must leave
	Nested   []string          `json:"nested,omitempty"`  // repositories that the agent made inside
	// Proposed sends pushes to the rework branch. While that exists, proposal is the tip of the pull request's branch, and
	// TakenIn the last such tip that was merged.
	Proposed bool   `json:"proposed,omitempty"`
	TakenIn  Commit `json:"taken_in,omitempty"`
	proposal Commit
}

// Workspace returns a bead's workspace, which need not exist. It does no I/O.
func (r *Repo) Workspace(beadID string) *Workspace { return &Workspace{repo: r, id: beadID} }

// Workspaces lists the workspaces on this machine, by id.
func (r *Repo) Workspaces() ([]*Workspace, error) {
	entries, err := os.ReadDir(r.path("workspaces"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("list workspaces: %w", err)
	}
	var all []*Workspace
	for _, entry := range entries {
		if w := r.Workspace(entry.Name()); w.Exists() {
			all = append(all, w)
		}
	}
	return all, nil
}

// ID is the bead's id.
func (w *Workspace) ID() string { return w.id }

// Path is the work tree. It is the same for all of a bead's runs.
func (w *Workspace) Path() string { return w.repo.path("workspaces", w.id) }

// Exists reports whether the workspace has been made in full.
func (w *Workspace) Exists() bool { return exists(w.Path()) && exists(w.aside("state.json")) }

// Record is a path outside the work tree for the record of the last run's
// processes. Its folder exists after Lock.
func (w *Workspace) Record() string { return w.aside("run.json") }

// Lock keeps other processes from changing the workspace. After ten seconds it
// goes ahead regardless, for the holder may be a frozen engine.
func (w *Workspace) Lock(ctx context.Context) (unlock func()) {
	return hold(ctx, w.aside("lock"), workspaceWait)
}

// Folders are all that Remove frees: the work tree, and what is kept beside it, such as a sandbox's caches.
func (w *Workspace) Folders() []string { return []string{w.Path(), w.aside("")} }

// aside names one of the yard's own files about the workspace.
func (w *Workspace) aside(name string) string { return w.repo.path("workspace-state", w.id, name) }

func (w *Workspace) gitDir() string { return filepath.Join(w.Path(), ".git") }

func (w *Workspace) git() git {
	g := inTree(w.Path(), w.gitDir())
	g.confine = w.repo.opts.Confine
	return g
}

// committer is git with an identity and the user's filters, whatever the agent did to the configuration.
func (w *Workspace) committer(ctx context.Context) (git, error) {
	id, errID := w.repo.Identity(ctx)
	v, errView := w.repo.view(ctx)
	return w.git().withConfig(v.config...).withConfig(setting{"user.name", id.Name}, setting{"user.email", id.Email}), errors.Join(errID, errView)
}

func (w *Workspace) tip(branch string) Commit { return readRef(w.gitDir(), headRefs+branch) }

func (w *Workspace) load() (*state, error) {
	var st state
	data, err := os.ReadFile(w.aside("state.json"))
	if err == nil {
		err = json.Unmarshal(data, &st)
	}
	if err != nil {
		return nil, fmt.Errorf("%s has no usable workspace: %w", w.id, err)
	}
	return &st, nil
}

func (w *Workspace) store(st *state) error {
	data, err := json.Marshal(st)
	if err != nil {
		return err
	}
	if string(data) == readText(w.aside("state.json")) {
		return nil
	}
	return replaceFile(w.aside("state.json"), string(data))
}

// baseRefs returns the ref files through which the agent sees the base.
func (st *state) baseRefs() map[string]string {
	line := string(st.Base) + "\n"
	return map[string]string{headRefs + st.BaseBranch: line, originRefs + st.BaseBranch: line}
}

// writeGitDir writes the git folder of a workspace whose branch is at start.
func (w *Workspace) writeGitDir(ctx context.Context, dir string, st *state, start Commit) error {
	refs := st.baseRefs()
	refs[headRefs+st.Branch] = string(start) + "\n"
	return w.repo.writeGitDir(ctx, dir, "ref: "+headRefs+st.Branch, refs)
}

// WorkspaceError is a failure that lies in one workspace, and that other beads would not meet.
type WorkspaceError struct {
	Path  string
	Cause error
}

func (e *WorkspaceError) Error() string { return e.Cause.Error() }
func (e *WorkspaceError) Unwrap() error { return e.Cause }

func (w *Workspace) failed(doing string, err error) error {
	return &WorkspaceError{w.Path(), fmt.Errorf("%s the workspace of %s: %w", doing, w.id, err)}
}

// own is git for the yard's own moves of the branch, which the reflog must not show as the agent's.
func (w *Workspace) own() git { return w.git().withEnv("GIT_REFLOG_ACTION=railyard") }
