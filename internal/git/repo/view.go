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
	config     []setting // what the checkout adds to the global configuration
	attributes string    // its info/attributes

	hasAttributes bool // some attributes do not come from a commit
	hasDrivers    bool
	readAt        time.Time
}

// viewFile holds a view's configuration in a git folder, whose own config includes it.
const viewFile = "railyard.config"

// shapesFiles reports whether a key says how files are merged.
func shapesFiles(key string) bool {
	section, rest, _ := strings.Cut(key, ".")
	named := strings.Contains(rest, ".")
	return section == "merge" && named || slices.Contains([]string{"merge.default", "core.attributesfile"}, key)
}

func (r *Repo) view(ctx context.Context) (view, error) {
	local, err := r.locate(ctx)
	if err != nil {
		return view{}, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if time.Since(r.seen.readAt) < settingsLife {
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

func readView(ctx context.Context, folder string) (view, error) {
	all, own, err := readConfig(ctx, folder, shapesFiles)
	v := view{config: own, readAt: time.Now()}
	if gitDir, outside := (git{dir: folder}).run(ctx, "rev-parse", "--path-format=absolute", "--git-common-dir"); outside == nil && folder != "" {
		v.attributes = readText(gitDir, "info", "attributes")
	}
	home, _ := os.UserHomeDir() // without one, there is no such file
	v.hasAttributes = v.attributes != "" || exists(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "git", "attributes")
	for _, s := range all {
		v.hasDrivers = v.hasDrivers || strings.HasSuffix(s.key, ".driver")
		v.hasAttributes = v.hasAttributes || s.key == "core.attributesfile" || s.key == "merge.default"
	}
	return v, err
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
	return map[string]string{viewFile: config.String(), "info/attributes": v.attributes + "\n"}
}
