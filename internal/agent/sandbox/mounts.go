package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// rule is what becomes of a path.
type rule int

const (
	readable rule = iota
	writable
	needed
	hidden
	emptied
	replaced
)

type mount struct {
	path   string
	source string // for replaced
	rule   rule
}

// link is a symbolic link to make in an emptied folder. It yields to any other rule for its path.
type link struct{ path, target string }

// layOut turns rules into bubblewrap's arguments.
func layOut(asked []mount, links []link) (args []string) {
	mounts := resolve(asked)
	var sealed []string
	for _, m := range mounts {
		switch m.rule {
		case readable, needed:
			args = append(args, "--ro-bind", m.path, m.path)
		case writable:
			args = append(args, "--bind", m.path, m.path)
		case replaced:
			args = append(args, "--bind", m.source, m.path)
		case emptied:
			args = append(args, "--tmpfs", m.path)
		case hidden:
			if info, err := os.Stat(m.path); err == nil && !info.IsDir() {
				args = append(args, "--ro-bind", os.DevNull, m.path)
			} else {
				// It stays writable until the mounts below it have their places.
				args, sealed = append(args, "--tmpfs", m.path), append(sealed, "--remount-ro", m.path)
			}
		}
	}
	for _, l := range links {
		if ruleAt(mounts, l.path) == emptied {
			args = append(args, "--symlink", l.target, l.path)
		}
	}
	return slices.Concat(args, relink(asked, mounts), sealed)
}

// resolve gives each real path one rule, parents first. A rule on a link would leave its target as it was.
func resolve(asked []mount) (mounts []mount) {
	for _, m := range asked {
		var err error
		m.path, err = filepath.EvalSymlinks(m.path)
		if err != nil || !filepath.IsAbs(m.path) {
			continue
		}
		switch i := slices.IndexFunc(mounts, func(other mount) bool { return other.path == m.path }); {
		case i < 0:
			mounts = append(mounts, m)
		case m.rule != needed:
			mounts[i] = m
		}
	}
	slices.SortStableFunc(mounts, func(a, b mount) int { return len(a.path) - len(b.path) })
	var kept []mount
	for _, m := range mounts {
		if above := ruleAt(kept, m.path); m.rule != needed || above == emptied || above == replaced {
			kept = append(kept, m)
		}
	}
	return kept
}

// ruleAt finds the rule that covers a real path, among mounts that come parents first.
func ruleAt(mounts []mount, path string) rule {
	for _, m := range slices.Backward(mounts) {
		if within(m.path, path) {
			return m.rule
		}
	}
	return readable
}

// relink restores the symlinks that lead to shown paths, where an emptied or hidden folder has taken them away.
func relink(asked, mounts []mount) (args []string) {
	made := map[string]bool{}
	for _, m := range asked {
		for path := filepath.Clean(m.path); m.rule != hidden && path != filepath.Dir(path); path = filepath.Dir(path) {
			if _, err := os.Readlink(path); err != nil {
				continue
			}
			folder := Real(filepath.Dir(path))
			link := filepath.Join(folder, filepath.Base(path))
			if r := ruleAt(mounts, folder); (r == emptied || r == hidden) && !made[link] {
				args, made[link] = append(args, "--symlink", Real(path), link), true
			}
		}
	}
	return args
}

// Real resolves the links in as much of an absolute path as exists.
func Real(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil || path == filepath.Dir(path) {
		return resolved
	}
	return filepath.Join(Real(filepath.Dir(path)), filepath.Base(path))
}

// Holds reports whether path is dir or lies below it, by name or through links.
func Holds(dir, path string) bool { return within(dir, path) || within(Real(dir), Real(path)) }

func within(dir, path string) bool {
	return path == dir || strings.HasPrefix(path, strings.TrimSuffix(dir, "/")+"/")
}
