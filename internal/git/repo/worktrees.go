package repo

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// worktreeAmong returns a folder with changes that is a linked worktree of the workspace, or "".
func (w *Workspace) worktreeAmong(changes []diffEntry) string {
	linked, _ := os.ReadDir(filepath.Join(w.gitDir(), "worktrees"))
	for _, worktree := range linked {
		pointer := readText(w.gitDir(), "worktrees", worktree.Name(), "gitdir")
		root, _ := filepath.EvalSymlinks(w.Path()) // as git records it
		dir, err := filepath.Rel(root, filepath.Dir(pointer))
		if err == nil && slices.ContainsFunc(changes, func(e diffEntry) bool { return !e.deleted && strings.HasPrefix(e.path, dir+"/") }) {
			return dir
		}
	}
	return ""
}
