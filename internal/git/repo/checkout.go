package repo

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// checkouts maps the branches that are checked out in a local repo to their folders.
func (r *Repo) checkouts(ctx context.Context) (map[string]string, error) {
	local, err := r.locate(ctx)
	if local == nil || local.bare && !exists(local.gitDir, "worktrees") {
		return nil, err
	}
	lines, err := git{}.withEnv("GIT_DIR="+local.gitDir).list(ctx, "worktree", "list", "--porcelain", "-z")
	folders, folder := map[string]string{}, ""
	for i, line := range lines {
		if path, ok := strings.CutPrefix(line, "worktree "); ok {
			folder = path
		}
		if i == 0 && local.top != "" {
			folder = local.top // git names its own folder where that is kept apart
		}
		if branch, ok := strings.CutPrefix(line, "branch "+headRefs); ok {
			folders[branch] = folder
		}
	}
	return folders, err
}

// checkoutOf returns the user's folder in which base is checked out, or "".
// It returns an *Obstacle while the user is in the middle of changing base.
func (r *Repo) checkoutOf(ctx context.Context, base string) (string, error) {
	local, err := r.locate(ctx)
	if local == nil {
		return "", err
	}
	gitDirs := []string{local.gitDir}
	linked, _ := os.ReadDir(filepath.Join(local.gitDir, "worktrees")) // usually absent
	for _, entry := range linked {
		gitDirs = append(gitDirs, filepath.Join(local.gitDir, "worktrees", entry.Name()))
	}
	for _, dir := range gitDirs {
		if op := operationOn(dir, base); op != "" {
			return "", &Obstacle{Reason: fmt.Sprintf("a %s of %s is under way in %s; finish or abort it", op, base, r)}
		}
	}
	folders, err := r.checkouts(ctx)
	return folders[base], err
}

// operationOn names what is half done to a branch in one worktree's git folder.
func operationOn(gitDir, branch string) string {
	switch {
	case readText(gitDir, "rebase-merge/head-name") == headRefs+branch,
		readText(gitDir, "rebase-apply/head-name") == headRefs+branch:
		return "rebase"
	case readText(gitDir, "BISECT_START") == branch:
		return "bisect"
	case !onBranch(gitDir, branch):
		return ""
	}
	return operation(gitDir)
}

// operations lists the files by which git knows that something is half done.
var operations = []struct{ file, name string }{
	{"rebase-merge", "rebase"},
	{"rebase-apply", "rebase or am"},
	{"MERGE_HEAD", "merge"},
	{"CHERRY_PICK_HEAD", "cherry-pick"},
	{"REVERT_HEAD", "revert"},
	{"sequencer", "cherry-pick or revert"},
}

func operation(gitDir string) string {
	for _, op := range operations {
		if exists(gitDir, op.file) {
			return op.name
		}
	}
	return ""
}

func onBranch(gitDir, branch string) bool {
	return readText(gitDir, "HEAD") == "ref: "+headRefs+branch
}

// landInCheckout fast-forwards the user's checkout, keeping their edits.
func (r *Repo) landInCheckout(ctx context.Context, folder, base string, expected, tip Commit, log *os.File) error {
	if !exists(folder, ".git") {
		return &Obstacle{Reason: fmt.Sprintf("%s is checked out in %s, which is gone; run `git worktree prune`", base, folder)}
	}
	mirror, err := r.mirror(ctx)
	if err != nil {
		return err
	}
	user := git{dir: folder, timeout: transferTimeout}
	if err := mirror.send(ctx, user, fmt.Sprintf("%s\n^%s\n", tip, expected)); err != nil {
		return fmt.Errorf("copy the landing to %s: %w", folder, err)
	}
	if err := expectHead(ctx, user, base, expected); err != nil {
		return err
	}
	landing := user.withEnv("GIT_REFLOG_ACTION=railyard").withConfig(setting{"branch." + base + ".mergeOptions", ""})
	landing.log = log
	// Without --no-overwrite-ignore, git would replace an ignored file such as .env.
	if err := landing.do(ctx, "merge", "-q", "--ff-only", "--no-overwrite-ignore", "--no-autostash", string(tip)); err != nil {
		return &Obstacle{Reason: fmt.Sprintf("cannot update %s in %s; commit, stash or move what is in the way: %v", base, folder, err), cause: err}
	}
	return expectHead(ctx, user, base, tip)
}

func expectHead(ctx context.Context, user git, branch string, c Commit) error {
	out, err := user.run(ctx, "rev-parse", "HEAD", "--symbolic-full-name", "HEAD")
	if err == nil && out != string(c)+"\n"+headRefs+branch {
		return &Obstacle{Reason: fmt.Sprintf("%s left %s at %s during the landing", user.dir, branch, c.Short())}
	}
	return err
}
