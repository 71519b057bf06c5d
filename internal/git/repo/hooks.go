package repo

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// HookName is the name under which git calls a hook.
type HookName string

// The hooks that can judge a change, in the order in which git runs them.
const (
	PreCommit HookName = "pre-commit"
	CommitMsg HookName = "commit-msg"
)

// Hook is one of the repository's hooks.
type Hook struct {
	Name HookName
	// Path is from the repository's root if the base has the hook. It is absolute for one that only the user's machine has.
	Path string
	// Husky hooks are run by `sh -e` with node_modules/.bin on the PATH, and need not be executable.
	Husky bool
}

const huskyFolder = ".husky"

// Hooks finds the hooks that a commit in the user's checkout would meet, and husky's even where it is not installed.
// One that is under version control is taken from base, which is in the mirror.
func (r *Repo) Hooks(ctx context.Context, base Commit) (hooks []Hook, err error) {
	mirror, err := r.mirror(ctx)
	if err != nil {
		return nil, err
	}
	modeInBase := func(file string) string {
		mode, _ := mirror.run(ctx, "ls-tree", "--format=%(objectmode)", string(base), "--", file) // a path outside the tree has none
		return mode
	}
	top, folder, configured := r.hooksFolder(ctx)
	huskyAt := huskyFolder
	if inTree, err := filepath.Rel(top, strings.TrimSuffix(folder, "/_")); err == nil && path.Base(inTree) == huskyFolder {
		huskyAt, folder = inTree, ""
	} else if configured {
		huskyAt = ""
	}
	for _, name := range []HookName{PreCommit, CommitMsg} {
		if file := path.Join(huskyAt, string(name)); huskyAt != "" && modeInBase(file) != "" {
			hooks = append(hooks, Hook{Name: name, Path: file, Husky: true})
		}
		if folder == "" {
			continue
		}
		file := filepath.Join(folder, string(name))
		if target, err := filepath.EvalSymlinks(file); err == nil {
			file = target
		}
		inTree, _ := filepath.Rel(top, file) // both are absolute
		switch mode := modeInBase(inTree); {
		case mode == "100755":
			hooks = append(hooks, Hook{Name: name, Path: inTree})
		case isExecutable(file):
			hooks = append(hooks, Hook{Name: name, Path: file})
		}
	}
	return hooks, nil
}

// hooksFolder returns the root of the user's checkout and the folder of its hooks, and whether core.hooksPath names that.
// Both are "" if the config is not in a checkout.
func (r *Repo) hooksFolder(ctx context.Context) (top, folder string, configured bool) {
	g := git{dir: r.opts.Checkout}
	out, err := g.run(ctx, "rev-parse", "--path-format=absolute", "--show-toplevel", "--git-common-dir")
	if err != nil || r.opts.Checkout == "" {
		return "", "", false
	}
	top, gitDir, _ := strings.Cut(out, "\n")
	// The last value is the yard's own, with which it turns hooks off for its commands.
	values, _ := g.list(ctx, "config", "-z", "--type=path", "--get-all", "core.hooksPath")
	if len(values) < 2 {
		return top, filepath.Join(gitDir, "hooks"), false
	}
	folder = values[len(values)-2]
	if !filepath.IsAbs(folder) {
		folder = filepath.Join(top, folder)
	}
	return top, filepath.Clean(folder), true
}

func isExecutable(file string) bool {
	info, err := os.Stat(file)
	return err == nil && info.Mode().IsRegular() && info.Mode()&0o100 != 0
}

// The files through which hooks are run, from a workspace's root. A sandbox can see them there.
const (
	hookCopies = ".git/ry-hooks"
	// HookMessage holds the message for commit-msg.
	HookMessage = ".git/COMMIT_EDITMSG"
)

// PlaceHook readies a hook and the commit's message in the workspace, and returns the path of the program from its root.
// The hook runs where it is, unless the work changes its folder. Then a copy of the base's folder takes its place.
func (w *Workspace) PlaceHook(ctx context.Context, h Hook, p Proposal, message string) (program string, err error) {
	root, err := os.OpenRoot(w.Path())
	if err != nil {
		return "", err
	}
	defer root.Close()
	if err := errors.Join(root.RemoveAll(hookCopies), root.Mkdir(hookCopies, 0o755), root.WriteFile(HookMessage, []byte(message), 0o644)); err != nil {
		return "", err
	}
	if filepath.IsAbs(h.Path) {
		return path.Join(hookCopies, filepath.Base(h.Path)), copyHooks(root, filepath.Dir(h.Path))
	}
	program, err = w.baseHook(ctx, h, p)
	if helper := path.Join(path.Dir(program), "_"); err == nil && h.Husky && !w.holds(helper+"/husky.sh") {
		// Hooks written for husky 8 read this file, which husky makes when it is installed.
		err = errors.Join(root.MkdirAll(helper, 0o755), root.WriteFile(helper+"/.gitignore", []byte("*\n"), 0o644), root.WriteFile(helper+"/husky.sh", nil, 0o644))
	}
	return program, err
}

func (w *Workspace) baseHook(ctx context.Context, h Hook, p Proposal) (program string, err error) {
	own := path.Dir(h.Path)
	if own == "." {
		own = h.Path
	}
	changes, err := w.git().diffTrees(ctx, string(p.Base), string(p.Commit))
	if err != nil || !slices.ContainsFunc(changes, func(e diffEntry) bool { return strings.HasPrefix(e.path+"/", own+"/") }) {
		return "./" + h.Path, err
	}
	copies := filepath.Join(w.Path(), hookCopies)
	g := w.git().withEnv("GIT_WORK_TREE="+copies, "GIT_INDEX_FILE="+filepath.Join(copies, ".index"), "GIT_LITERAL_PATHSPECS=1")
	return path.Join(hookCopies, h.Path), g.do(ctx, "restore", "--source="+string(p.Base), "--", own)
}

// mostHookBytes keeps a hook that lies among large programs from having them all copied.
const mostHookBytes = 64 << 20

// copyHooks copies a folder of the user's, since a hook may call the files beside it.
func copyHooks(root *os.Root, folder string) error {
	var size int64
	return fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		from, to := filepath.Join(folder, name), path.Join(hookCopies, name)
		if err != nil || entry.IsDir() {
			return errors.Join(err, root.MkdirAll(to, 0o755))
		}
		info, err := os.Stat(from)
		if err != nil || !info.Mode().IsRegular() || path.Ext(name) == ".sample" {
			return nil // a link that leads nowhere or to a folder, or one of git's examples
		}
		size += info.Size()
		if size > mostHookBytes {
			return fmt.Errorf("the folder of hooks %s holds more than %d MB; give the hooks a folder of their own", folder, mostHookBytes>>20)
		}
		content, err := os.ReadFile(from)
		return errors.Join(err, root.WriteFile(to, content, info.Mode().Perm()))
	})
}
