package repo

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"strings"
)

// borrowerConfig configures a workspace or scratch checkout. Its origin is the
// mirror, and its pushes come back to itself, so `git push` reaches nobody.
const borrowerConfig = `[core]
	bare = false
	logAllRefUpdates = true
	precomposeUnicode = true
	ignoreCase = %t
[user]
	name = %s
	email = %s
[commit]
	gpgSign = false
[tag]
	gpgSign = false
[gc]
	auto = 0
[maintenance]
	auto = false
[push]
	default = current
[remote "origin"]
	url = %s
	pushurl = .
	fetch = +refs/heads/*:refs/remotes/origin/*
[include]
	path = ` + viewFile + "\n"

// writeGitDir writes a git folder that borrows the mirror's objects. It does in
// well under a millisecond what would take git five processes.
func (r *Repo) writeGitDir(ctx context.Context, dir, head string, refs map[string]string) error {
	id, err := r.Identity(ctx)
	if err != nil {
		return err
	}
	v, err := r.view(ctx)
	if err != nil {
		return err
	}
	ignoreCase := exists(r.MirrorDir(), "head")
	files := r.borrowed()
	files["config"] = fmt.Sprintf(borrowerConfig, ignoreCase, quote(id.Name), quote(id.Email), quote(r.MirrorDir()))
	files["refs/.keep"], files["hooks/.keep"], files["info/exclude"] = "", "", ""
	maps.Copy(files, v.files())
	maps.Copy(files, refs)
	if err := writeFiles(dir, files); err != nil {
		return err
	}
	return replaceFile(filepath.Join(dir, "HEAD"), head+"\n") // last, for it marks the folder as whole
}

func quote(value string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(value) + `"`
}

// inTree returns git for one of the yard's own work trees. Both folders are named, so that git does not find a
// repository further up when .git is damaged.
func inTree(tree, gitDir string) git {
	return git{dir: tree, gitDir: gitDir, env: []string{"GIT_WORK_TREE=" + tree}, config: []setting{
		{"core.splitIndex", "false"},
		{"core.untrackedCache", "false"},
		{"core.safecrlf", "false"},
		{"commit.gpgSign", "false"},
		{"rerere.enabled", "false"},
		{"checkout.workers", "0"},
		{"checkout.thresholdForParallelism", "500"},
	}}
}
