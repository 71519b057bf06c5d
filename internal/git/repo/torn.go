package repo

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// landingNote describes the landing that is under way. If git is killed in the middle of one on this
// machine, the repo stays locked and its checkout half changed. The note lets the yard undo exactly that.
type landingNote struct {
	Checkout string // "" for a push
	Base     string
	From, To Commit
}

func (r *Repo) landingNote() string { return r.path("landing" + r.lander + ".json") }

// undoLanding clears up after a landing that did not finish, if there was one. What a person has changed since stays.
func (r *Repo) undoLanding(ctx context.Context, gitDied bool) error {
	info, err := os.Stat(r.landingNote())
	if err != nil {
		return nil
	}
	note, began := readJSON[landingNote](r.landingNote()), info.ModTime()
	local, err := r.locate(ctx)
	if err != nil {
		return err
	}
	if local != nil && gitDied {
		removeLandingLocks(ctx, local.gitDir, note, began)
	}
	if user := (git{dir: note.Checkout}); note.Checkout != "" && expectHead(ctx, user, note.Base, note.From) == nil {
		if err := restoreTornFiles(ctx, user.withEnv("GIT_LITERAL_PATHSPECS=1"), note, began); err != nil {
			return &Obstacle{Reason: fmt.Sprintf("a landing was cut short in %s, and its files cannot be put back: %v", note.Checkout, err)}
		}
	}
	return os.Remove(r.landingNote())
}

// removeLandingLocks removes the lock files that the landing took. A lock file from before the landing, or from long
// after it, belongs to a person.
func removeLandingLocks(ctx context.Context, gitDir string, note landingNote, began time.Time) {
	locks, _ := filepath.Glob(filepath.Join(gitDir, leaseRefs, "*.lock"))
	locks = append(locks, filepath.Join(gitDir, headRefs+note.Base+".lock"), filepath.Join(gitDir, "HEAD.lock"))
	if note.Checkout != "" {
		if own, err := (git{dir: note.Checkout}).run(ctx, "rev-parse", "--absolute-git-dir"); err == nil {
			locks = append(locks, own+"/index.lock", own+"/HEAD.lock", own+"/ORIG_HEAD.lock")
		}
	}
	for _, lock := range locks {
		if info, err := os.Lstat(lock); err == nil && !info.ModTime().Before(began) && info.ModTime().Sub(began) < landingTimeout {
			outwait(ctx, lock, workspaceLockLife)
		}
	}
}

// restoreTornFiles puts back the files that the fast-forward had removed, written or begun to write.
func restoreTornFiles(ctx context.Context, user git, note landingNote, began time.Time) error {
	changes, err := user.diffTrees(ctx, string(note.From), string(note.To))
	if err != nil {
		return err
	}
	var index, restore strings.Builder
	for _, e := range changes {
		if !isTorn(ctx, user, e, note.To, began) {
			continue
		}
		fmt.Fprintf(&index, "%s\t%s\x00", e.before, e.path)
		if e.before != absent {
			restore.WriteString(e.path + "\x00")
		} else if err := os.Remove(filepath.Join(user.dir, e.path)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	if index.Len() == 0 {
		return nil
	}
	if err := user.withInput(index.String()).do(ctx, "update-index", "-z", "--index-info"); err != nil {
		return err
	}
	return user.withInput(restore.String()).do(ctx, "checkout-index", "--force", "-u", "-z", "--stdin")
}

// isTorn reports whether the landing changed a file, and the file holds nothing but content from tip.
func isTorn(ctx context.Context, user git, e diffEntry, tip Commit, began time.Time) bool {
	path := filepath.Join(user.dir, e.path)
	info, err := os.Lstat(path)
	if err != nil {
		// Removing a file changes the time of the nearest folder that is left.
		for dir := filepath.Dir(path); err != nil; dir = filepath.Dir(dir) {
			info, err = os.Lstat(dir)
		}
		return e.before != absent && !info.ModTime().Before(began)
	}
	if e.deleted || info.IsDir() || info.ModTime().Before(began) {
		return false
	}
	written, err := os.ReadFile(path)
	if target, notLink := os.Readlink(path); notLink == nil {
		written, err = []byte(target), nil
	}
	var whole bytes.Buffer
	user.stdout = &whole
	return err == nil && user.do(ctx, "cat-file", "--filters", string(tip)+":"+e.path) == nil && bytes.HasPrefix(whole.Bytes(), written)
}
