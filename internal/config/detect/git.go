package detect

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path"
	"slices"
	"strings"
)

// checkout is a folder to ask git about.
type checkout struct{ dir string }

func open(ctx context.Context, dir string) (checkout, error) {
	root, err := checkout{dir}.run(ctx, "rev-parse", "--show-toplevel")
	switch {
	case ctx.Err() != nil:
		return checkout{}, ctx.Err()
	case errors.Is(err, exec.ErrNotFound):
		return checkout{}, errors.New("git is not on PATH; install git 2.38 or later")
	case err != nil:
		return checkout{}, fmt.Errorf("%s is not a git repository with a work tree (%w); go to your checkout, or run `git init` and make a commit", dir, err)
	}
	return checkout{root}, nil
}

func (c checkout) run(ctx context.Context, args ...string) (string, error) {
	out, err := exec.CommandContext(ctx, "git", append([]string{"-C", c.dir}, args...)...).Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("git %s: %s", args[0], bytes.TrimSpace(exit.Stderr))
	}
	return strings.TrimSuffix(string(out), "\n"), err
}

// ask is for questions that may have no answer, in which case git prints none.
func (c checkout) ask(ctx context.Context, args ...string) string {
	out, _ := c.run(ctx, args...)
	return out
}

// baseBranch prefers origin's default branch, then the usual names, then the
// current one, provided that it exists here.
func (c checkout) baseBranch(ctx context.Context) (string, error) {
	remote := strings.TrimPrefix(c.ask(ctx, "symbolic-ref", "-q", "refs/remotes/origin/HEAD"), "refs/remotes/origin/")
	branches := strings.Fields(c.ask(ctx, "for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads"))
	for _, name := range []string{remote, "main", "master", c.ask(ctx, "branch", "--show-current")} {
		if slices.Contains(branches, name) {
			return name, nil
		}
	}
	if c.ask(ctx, "rev-parse", "-q", "--verify", "HEAD") == "" {
		return "", fmt.Errorf("%s has no commit yet, and agents need one to branch from; run `git add . && git commit --allow-empty -m Start`", c.dir)
	}
	return "", fmt.Errorf("%s is on no branch, so there is none to land work on; run `git switch BRANCH`, or `git switch -c main`", c.dir)
}

// hasHooks reports whether a commit here meets a pre-commit or commit-msg hook, or would once husky is installed.
func (c checkout) hasHooks(ctx context.Context, root tree) bool {
	folder := c.ask(ctx, "rev-parse", "--path-format=absolute", "--git-path", "hooks")
	return slices.ContainsFunc([]string{"pre-commit", "commit-msg"}, func(name string) bool {
		_, err := exec.LookPath(path.Join(folder, name))
		return err == nil || root.has(".husky/"+name)
	})
}

// tree is the committed content of a folder.
type tree struct {
	dir   string   // from the repository's root, which is "."
	files []string // at any depth, relative to dir, sorted
	show  func(file string) string
	ci    []job // of the whole repository
}

func readTree(ctx context.Context, git checkout, branch string) (tree, error) {
	ref := "refs/heads/" + branch
	list, err := git.run(ctx, "ls-tree", "-r", "-z", "--name-only", ref)
	if err != nil {
		return tree{}, fmt.Errorf("list the files of %s: %w; check the repository with `git fsck`", branch, err)
	}
	files := strings.FieldsFunc(list, func(r rune) bool { return r == 0 })
	slices.Sort(files)
	show := func(file string) string { return git.ask(ctx, "cat-file", "blob", ref+":"+file) }
	root := tree{dir: ".", files: files, show: show}
	root.ci = readCI(root)
	return root, nil
}

// sub returns a folder of the root tree.
func (t tree) sub(dir string) tree {
	if dir == "." {
		return t
	}
	sub := tree{dir: dir, show: t.show, ci: t.ci}
	for _, file := range t.files {
		if rest, ok := strings.CutPrefix(file, dir+"/"); ok {
			sub.files = append(sub.files, rest)
		}
	}
	return sub
}

// has reports whether any of the files is there.
func (t tree) has(files ...string) bool {
	return slices.ContainsFunc(files, func(file string) bool {
		_, found := slices.BinarySearch(t.files, file)
		return found
	})
}

// holds reports whether a file at any depth has a name that fits a pattern.
func (t tree) holds(patterns ...string) bool {
	return slices.ContainsFunc(t.files, func(file string) bool {
		return slices.ContainsFunc(patterns, func(pattern string) bool {
			matched, _ := path.Match(pattern, path.Base(file))
			return matched
		})
	})
}

// read returns "" for a file that is not there.
func (t tree) read(file string) string {
	if !t.has(file) {
		return ""
	}
	return strings.TrimPrefix(t.show(path.Join(t.dir, file)), "\ufeff")
}
