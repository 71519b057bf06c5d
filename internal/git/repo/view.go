package repo

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// view is how the user's checkout sees the repository's files, beyond what is committed. The yard's own checkouts get
// the same.
type view struct {
	all    []setting // the whole configuration that is in force there
	config []setting // those of the checkout's own lines that the yard's checkouts get
	gitDir string    // "" if there is no checkout
	stamp  uint64    // of the checkout's config file
	readAt time.Time
}

const (
	// viewFile holds a view's configuration in a git folder, whose own config includes it.
	viewFile    = "railyard.config"
	includeView = "[include]\n\tpath = " + viewFile + "\n"
	// endOfExcludes parts the user's excludes from those that setup or an agent adds in a workspace.
	endOfExcludes = "# The lines above come from your checkout."
)

// shapesFiles reports whether a key says how files are checked out, stored, compared, merged or ignored.
func shapesFiles(key string) bool {
	section, rest, _ := strings.Cut(key, ".")
	named := strings.Contains(rest, ".")
	return named && slices.Contains([]string{"merge", "filter", "diff"}, section) || slices.Contains([]string{
		"merge.default", "core.attributesfile", "core.excludesfile", "core.autocrlf", "core.eol", "lfs.fetchinclude", "lfs.fetchexclude",
	}, key)
}

func (r *Repo) view(ctx context.Context) (view, error) {
	local, _ := r.locate(ctx) // work is saved even while the repo is out of reach
	r.mu.Lock()
	defer r.mu.Unlock()
	// A new filter must not wait for the next reading, or files that it is to encrypt would be committed as they are.
	if time.Since(r.seen.readAt) < settingsLife && r.seen.stamp == r.seen.currentStamp() {
		return r.seen, nil
	}
	folder := r.opts.Checkout
	if local != nil && !local.bare {
		folder = cmp.Or(local.top, Normalize(r.opts.Location))
	}
	v, err := readView(ctx, folder)
	if err != nil {
		return v, fmt.Errorf("read your git configuration: %w", err)
	}
	r.seen = v
	return v, nil
}

func readView(ctx context.Context, folder string) (v view, err error) {
	if gitDir, outside := (git{dir: folder}).run(ctx, "rev-parse", "--path-format=absolute", "--git-common-dir"); outside == nil && folder != "" {
		v.gitDir = gitDir
	}
	v.stamp, v.readAt = v.currentStamp(), time.Now()
	v.all, v.config, err = readConfig(ctx, folder, func(string) bool { return true })
	v.config = slices.DeleteFunc(v.config, func(s setting) bool { return !shapesFiles(s.key) })
	for _, name := range v.filters() {
		if encrypts(name) { // git passes over a filter that fails, unless it is required
			v.config = append(v.config, setting{"filter." + name + ".required", "true"})
		}
	}
	// Git LFS finds the mirror's objects only in their usual place.
	v.config = append(v.config, setting{"lfs.storage", "lfs"})
	return v, err
}

func (v view) currentStamp() uint64 {
	if v.gitDir == "" {
		return 0
	}
	return fingerprint(filepath.Join(v.gitDir, "config"))
}

// get returns the value of a key, whose section and name must be in lower case.
func (v view) get(key string) string {
	for _, s := range slices.Backward(v.all) {
		if s.key == key {
			return s.value
		}
	}
	return ""
}

// info reads a file in the info folder of the checkout.
func (v view) info(name string) string {
	if v.gitDir == "" {
		return ""
	}
	return readText(v.gitDir, "info", name)
}

// hasAttributes reports whether some attributes do not come from a commit.
func (v view) hasAttributes() bool {
	home, _ := os.UserHomeDir() // without one, there is no such file
	return v.info("attributes")+v.get("core.attributesfile")+v.get("merge.default") != "" ||
		exists(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "git", "attributes")
}

func (v view) hasDrivers() bool {
	return slices.ContainsFunc(v.all, func(s setting) bool { return strings.HasSuffix(s.key, ".driver") })
}

// filters names the filters that the checkout can apply to a file that it stores.
func (v view) filters() (names []string) {
	for _, s := range v.all {
		rest, isFilter := strings.CutPrefix(s.key, "filter.")
		if verb := filepath.Ext(rest); isFilter && s.value != "" && (verb == ".clean" || verb == ".process") {
			names = addOnce(names, strings.TrimSuffix(rest, verb))
		}
	}
	return names
}

// files returns the files that give a git folder this view.
func (v view) files() map[string]string {
	var config strings.Builder
	for _, s := range v.config {
		section, name, _ := strings.Cut(s.key, ".")
		if i := strings.LastIndex(name, "."); i >= 0 {
			section, name = section+" "+quote(name[:i]), name[i+1:]
		}
		fmt.Fprintf(&config, "[%s]\n\t%s = %s\n", section, name, quote(s.value))
	}
	files := map[string]string{
		viewFile: config.String(), "info/attributes": v.info("attributes") + "\n", "info/exclude": v.info("exclude") + "\n" + endOfExcludes + "\n",
	}
	if v.gitDir == "" {
		return files
	}
	// git-crypt looks for its keys in the git folder in which it runs.
	const keys = "git-crypt/keys"
	entries, _ := os.ReadDir(filepath.Join(v.gitDir, keys)) // usually absent
	for _, entry := range entries {
		if key, err := os.ReadFile(filepath.Join(v.gitDir, keys, entry.Name())); err == nil {
			files[keys+"/"+entry.Name()] = string(key)
		}
	}
	return files
}

// viewFiles returns the files that bring a workspace's view up to date, and that keep what was added there.
func (w *Workspace) viewFiles(ctx context.Context) (map[string]string, error) {
	v, err := w.repo.view(ctx)
	if err != nil {
		return nil, err
	}
	files, own := v.files(), readText(w.gitDir(), "info/exclude")
	if _, added, found := strings.Cut(own, endOfExcludes); found {
		own = strings.TrimSpace(added)
	}
	files["info/exclude"] += own + "\n"
	files["packed-refs"] = w.repo.packedRefs(readText(w.gitDir(), "packed-refs"))
	if config := readText(w.gitDir(), "config"); !strings.Contains(config, viewFile) {
		files["config"] = config + "\n" + includeView
	}
	return files, nil
}
