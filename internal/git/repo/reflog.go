package repo

import (
	"compress/zlib"
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// reflogEntry is one move of a ref in a workspace.
type reflogEntry struct {
	ref      string
	from, to Commit
	message  string
}

// reflog holds the moves of all of a workspace's own refs. It is how the yard finds commits that no ref leads to any more.
type reflog []reflogEntry

const stashRef = "refs/stash"

// reflogs reads the reflog files directly, so that a well-behaved run needs no git process for it.
func (w *Workspace) reflogs() (log reflog) {
	read := func(ref, path string) {
		for line := range strings.Lines(readText(path)) {
			who, message, _ := strings.Cut(strings.TrimSpace(line), "\t")
			if fields := strings.Fields(who); len(fields) > 2 && isHash(fields[0]) && isHash(fields[1]) {
				log = append(log, reflogEntry{ref, Commit(fields[0]), Commit(fields[1]), message})
			}
		}
	}
	logs := filepath.Join(w.gitDir(), "logs")
	_ = filepath.WalkDir(logs, func(path string, entry fs.DirEntry, err error) error {
		ref := strings.TrimPrefix(path, logs+"/")
		if err == nil && !entry.IsDir() && !strings.HasPrefix(ref, "refs/remotes/") {
			read(ref, path)
		}
		return nil
	})
	linked, _ := os.ReadDir(filepath.Join(w.gitDir(), "worktrees")) // usually absent
	for _, worktree := range linked {
		read(linkedHead+worktree.Name(), filepath.Join(w.gitDir(), "worktrees", worktree.Name(), "logs", "HEAD"))
	}
	return log
}

// linkedHead starts the name under which the HEAD of a linked worktree is listed.
const linkedHead = "worktrees/"

func isHash(text string) bool {
	return len(text) == len(emptyTree) && strings.Trim(text, "0123456789abcdef") == ""
}

// jumped reports whether the ref went to a commit that existed already, and so may have left others behind.
func (e reflogEntry) jumped() bool {
	action, _, _ := strings.Cut(e.message, ":")
	return e.ref != stashRef && slices.Contains([]string{"checkout", "reset", "branch", ""}, action)
}

// straight reports whether the branch has only ever gained commits, and nothing else has moved.
func (log reflog) straight(branch string) bool {
	return !slices.ContainsFunc(log, func(e reflogEntry) bool {
		own := e.ref == "HEAD" || e.ref == headRefs+branch
		action, _, _ := strings.Cut(e.message, ":")
		return !own || !slices.Contains([]string{"commit", "commit (merge)", "railyard", "merge " + baseLabel}, action)
	})
}

// madeHere lists the commits that were written in the workspace, stash entries among them.
func (log reflog) madeHere() (commits []Commit) {
	for _, e := range log {
		if !e.jumped() && !strings.HasSuffix(strings.ToLower(e.message), "fast-forward") && !strings.Contains(e.message, "(start): checkout") {
			commits = append(commits, e.to)
		}
	}
	return commits
}

// notIn returns, once each, those of the commits that still exist and that tip does not lead to.
func (w *Workspace) notIn(ctx context.Context, commits []Commit, tip Commit) ([]Commit, error) {
	var revs strings.Builder
	for _, c := range commits {
		fmt.Fprintln(&revs, c)
	}
	out, err := w.git().withInput(revs.String()+"^"+string(tip)+"\n").run(ctx, "rev-list", "--ignore-missing", "--stdin")
	var outside []Commit
	for hash := range strings.FieldsSeq(out) {
		if slices.Contains(commits, Commit(hash)) {
			outside = append(outside, Commit(hash))
		}
	}
	return outside, err
}

// looseCommits lists the commits among the workspace's own objects, apart from the yard's checkpoints.
// That finds those whose reflog git has deleted, along with a dropped stash or a removed worktree.
func (w *Workspace) looseCommits() (commits []Commit) {
	files, _ := fs.Glob(os.DirFS(w.gitDir()), "objects/??/*") // the pattern is valid
	for _, file := range files {
		hash := Commit(strings.ReplaceAll(strings.TrimPrefix(file, "objects/"), "/", ""))
		if isHash(string(hash)) && isLooseCommit(filepath.Join(w.gitDir(), file)) && !slices.Contains(w.checkpoints(), hash) {
			commits = append(commits, hash)
		}
	}
	return commits
}

func isLooseCommit(path string) bool {
	f, _, err := openRegular(path)
	if err != nil {
		return false
	}
	defer f.Close()
	header := make([]byte, len("commit "))
	content, err := zlib.NewReader(f)
	if err == nil {
		_, err = io.ReadFull(content, header)
	}
	return err == nil && string(header) == "commit "
}
