package repo

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"strings"
)

// borrowerConfig configures a workspace or scratch checkout. Its origin is the
// mirror, or a submodule's own repository. Its pushes come back to itself, so `git push` reaches nobody.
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
[submodule]
	active = .
` + includeView

// writeGitDir writes a git folder that borrows the mirror's objects. It does in
// well under a millisecond what would take git five processes.
func (r *Repo) writeGitDir(ctx context.Context, dir, head string, refs map[string]string) error {
	files, err := r.cloneFiles(ctx)
	if err != nil {
		return err
	}
	maps.Copy(files, refs)
	return writeWhole(dir, head, files)
}

func writeWhole(gitDir, head string, files map[string]string) error {
	if err := writeFiles(gitDir, files); err != nil {
		return err
	}
	return replaceFile(filepath.Join(gitDir, "HEAD"), head+"\n") // last, for it marks the folder as whole
}

// cloneFiles returns the files of a git folder that sees the repository as the user's checkout does.
func (r *Repo) cloneFiles(ctx context.Context) (map[string]string, error) {
	files, errFiles := r.gitDirFiles(ctx, r.MirrorDir())
	v, errView := r.view(ctx)
	maps.Copy(files, v.files())
	maps.Copy(files, r.refFiles())
	return files, cmp.Or(errFiles, errView)
}

// gitDirFiles returns the files that every borrowing git folder has.
func (r *Repo) gitDirFiles(ctx context.Context, origin string) (map[string]string, error) {
	id, err := r.Identity(ctx)
	ignoreCase := exists(r.MirrorDir(), "head")
	files := r.borrowed()
	files["config"] = fmt.Sprintf(borrowerConfig, ignoreCase, quote(id.Name), quote(id.Email), quote(origin))
	files["refs/.keep"], files["hooks/.keep"] = "", ""
	return files, err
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

// confined is inTree in the yard's sandbox, where git can write only to those two folders. A filter of the user's may be
// one of the repository's own scripts, which a bead can change.
func (r *Repo) confined(tree, gitDir string) git {
	g := inTree(tree, gitDir).withEnv("GIT_INDEX_FILE=" + filepath.Join(gitDir, "index"))
	g.confine = r.opts.Confine
	return g
}
