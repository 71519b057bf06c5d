package repo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// The mirror holds the commits of submodules too, and a submodule's checkout borrows from it like any other. So a
// submodule is downloaded once for the whole yard, and no sandbox needs credentials.

const (
	modulesFile = ".gitmodules"
	gitlinkMode = "160000"
)

// submodule is one entry of a .gitmodules file, with the commit that is wanted there.
type submodule struct {
	name, path string
	commit     Commit
	declared   string // its URL as the file has it, which may be relative
	url        string
	userCopy   string // the git folder that the user's checkout has for it, if any
	trusted    bool   // its URL comes from the user or from the base, and not from a bead
	skipped    bool
}

// declaredIn reads a .gitmodules file, given as a blob.
func (g git) declaredIn(ctx context.Context, blob string) (declared []submodule) {
	var file view
	file.all, _ = g.listConfig(ctx, func(string) bool { return true }, "--no-includes", "--blob", blob) // absent, or in conflict
	for _, s := range file.all {
		section, ok := strings.CutSuffix(s.key, ".path")
		name := strings.TrimPrefix(section, "submodule.")
		if ok && filepath.IsLocal(name) && filepath.IsLocal(s.value) {
			declared = append(declared, submodule{
				name: name, path: path.Clean(s.value), declared: file.get(section + ".url"), skipped: file.get(section+".update") == "none",
			})
		}
	}
	return declared
}

// submodules lists those in g's index that are to be checked out. Their parent is nil for the repository itself.
func (r *Repo) submodules(ctx context.Context, g git, parent *submodule) (found []submodule, err error) {
	declared := g.declaredIn(ctx, ":"+modulesFile)
	if len(declared) == 0 {
		return nil, ctx.Err()
	}
	if parent == nil {
		err = r.applyUserSettings(ctx, declared)
	}
	args := []string{"ls-files", "-z", "--stage", "--"}
	for _, m := range declared {
		args = append(args, m.path)
	}
	entries, listErr := g.literal().list(ctx, args...)
	commits := map[string]Commit{}
	for _, entry := range entries {
		about, file, _ := strings.Cut(entry, "\t")
		if fields := strings.Fields(about); fields[0] == gitlinkMode && (fields[2] == "0" || fields[2] == "2") { // in a conflict, the work's
			commits[file] = Commit(fields[1])
		}
	}
	for _, m := range declared {
		m.commit = commits[m.path]
		if parent != nil {
			m.inherit(*parent)
		}
		if m.commit != "" && !m.skipped {
			found = append(found, m)
		}
	}
	return found, errors.Join(err, listErr)
}

func (m *submodule) inherit(parent submodule) {
	m.url, m.trusted = resolveURL(parent.url, m.declared), parent.trusted
	if parent.userCopy != "" {
		m.userCopy = filepath.Join(parent.userCopy, "modules", m.name)
	}
}

// applyUserSettings completes the repository's own submodules with what the user's checkout and the base say of them.
func (r *Repo) applyUserSettings(ctx context.Context, declared []submodule) error {
	v, errView := r.view(ctx)
	mirror, errMirror := r.mirror(ctx)
	local, errLocal := r.locate(ctx)
	if err := errors.Join(errView, errMirror, errLocal); err != nil {
		return err
	}
	top := submodule{url: r.opts.Location, userCopy: v.gitDir}
	if local != nil && !local.bare {
		top.url = cmp.Or(v.url("remote.origin.url"), Normalize(top.url))
	}
	var landed []submodule
	for _, tip := range r.baseTips() {
		landed = append(landed, mirror.declaredIn(ctx, string(tip)+":"+modulesFile)...)
	}
	for i := range declared {
		m, section := &declared[i], "submodule."+declared[i].name
		m.inherit(top)
		m.trusted = slices.ContainsFunc(landed, func(l submodule) bool { return l.declared == m.declared })
		if own := v.url(section + ".url"); own != "" {
			m.url, m.trusted = own, true
		}
		if update := v.get(section + ".update"); update != "" {
			m.skipped = update == "none"
		}
		m.skipped = m.skipped || v.get(section+".active") == "false"
	}
	return nil
}

// url reads a key that holds a URL, or a path that may be relative to the checkout.
func (v view) url(key string) string { return resolveURL(filepath.Dir(v.gitDir), v.get(key)) }

// resolveURL applies a submodule's relative URL to that of the repository that holds it.
func resolveURL(parent, declared string) string {
	if !strings.HasPrefix(declared, "./") && !strings.HasPrefix(declared, "../") {
		return declared
	}
	hostEnd := 0
	if scheme, rest, ok := strings.Cut(parent, "://"); ok {
		host, _, _ := strings.Cut(rest, "/")
		hostEnd = len(scheme + "://" + host)
	} else if IsURL(parent) {
		hostEnd = strings.Index(parent, ":") + 1
	}
	return parent[:hostEnd] + path.Join(parent[hostEnd:], declared)
}

// fetchSubmodule brings a submodule's commit into the mirror, from the user's copy if that has it.
func (r *Repo) fetchSubmodule(ctx context.Context, m submodule) error {
	ref := foreignRefs + "submodules/" + string(m.commit)
	if r.mirrored(ref) != "" {
		return nil
	}
	defer hold(ctx, r.path("locks", "submodules"), transferTimeout)()
	from := func(location string, trusted bool) error {
		remote := func(ctx context.Context) (git, error) { return r.reachSubmodule(ctx, location, trusted) }
		g, err := remote(ctx)
		if err != nil {
			return err
		}
		if err := fetch(ctx, g, remoteName, string(m.commit)); err != nil {
			return err
		}
		return r.fetchLFSFrom(ctx, m.commit, remote)
	}
	if m.userCopy != "" && exists(m.userCopy, "HEAD") && from(m.userCopy, true) == nil {
		return r.setRef(ctx, ref, m.commit)
	}
	if err := from(m.url, m.trusted); err != nil {
		remedy := fmt.Sprintf("push that commit, point the submodule at another, or leave it out with `git config submodule.%s.update none` in the checkout of railyard.yaml", m.name)
		if !m.trusted {
			remedy = "a URL that the base does not have is fetched without credentials, so use a public one, or ask a person to add the submodule"
		}
		return &Incomplete{fmt.Errorf("the commit %s of the submodule %s cannot be fetched from %s: %w; %s", m.commit.Short(), m.path, Redact(m.url), err, remedy)}
	}
	return r.setRef(ctx, ref, m.commit)
}

// reachSubmodule is reach, except that a bead cannot have the yard read other repositories with the user's credentials.
func (r *Repo) reachSubmodule(ctx context.Context, location string, trusted bool) (git, error) {
	g, errReach := r.reach(ctx, location)
	v, errView := r.view(ctx)
	if err := errors.Join(errReach, errView); err != nil || trusted {
		return g, err
	}
	g.config = slices.DeleteFunc(slices.Concat(g.config, v.all), func(s setting) bool {
		return !strings.HasPrefix(s.key, "remote."+remoteName+".") && !strings.HasPrefix(s.key, "protocol.")
	})
	g = g.withEnv("HOME="+os.DevNull, "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1", "GIT_PROTOCOL_FROM_USER=0")
	return g.withConfig(setting{"protocol.ssh.allow", "never"}), nil
}

// fillSubmodules makes each submodule in a checkout of resetTree's exactly its commit.
func (r *Repo) fillSubmodules(ctx context.Context, g git, parent *submodule) error {
	if !exists(g.dir, modulesFile) {
		return nil
	}
	found, err := r.submodules(ctx, g, parent)
	if err != nil {
		return err
	}
	for _, m := range found {
		if !isPlainPath(g.dir, m.path) {
			return fmt.Errorf("the submodule %s is behind a symbolic link", m.path)
		}
		private := filepath.Join(filepath.Dir(g.gitDir), "modules", url.PathEscape(m.path), "git")
		if err := r.fillSubmodule(ctx, m, r.confined(filepath.Join(g.dir, m.path), private)); err != nil {
			return err
		}
	}
	return nil
}

func (r *Repo) fillSubmodule(ctx context.Context, m submodule, g git) error {
	if err := r.fetchSubmodule(ctx, m); err != nil {
		return err
	}
	files, err := r.gitDirFiles(ctx, Redact(m.url))
	if err != nil {
		return err
	}
	if err := resetTree(ctx, g, m.commit, files, func() []string { return nil }); err != nil {
		return err
	}
	return r.fillSubmodules(ctx, g, &m)
}

// isPlainPath reports whether name exists in root, and no symbolic link leads to it.
func isPlainPath(root, name string) bool {
	top, errTop := filepath.EvalSymlinks(root)
	resolved, errName := filepath.EvalSymlinks(filepath.Join(root, name))
	return errTop == nil && errName == nil && resolved == filepath.Join(top, name)
}
