package repo

import (
	"context"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"
)

// IsURL tells a URL, scp-like ones included, from a path, by git's own rule:
// a colon before any slash.
func IsURL(location string) bool {
	host, _, found := strings.Cut(location, ":")
	return found && host != "" && !strings.Contains(host, "/")
}

// Normalize gives every spelling of one repository the same name, free of credentials.
func Normalize(location string) string {
	if path, ok := localPath(location); ok {
		if abs, err := filepath.Abs(path); err == nil {
			path = abs
		}
		if resolved, err := filepath.EvalSymlinks(path); err == nil {
			path = resolved
		}
		return strings.TrimSuffix(path, "/.git")
	}
	host, path, _ := strings.Cut(location, ":")
	if rest, ok := strings.CutPrefix(path, "//"); ok {
		host, path, _ = strings.Cut(rest, "/")
	}
	host = host[strings.LastIndex(host, "@")+1:]
	for _, port := range []string{":22", ":80", ":443", ":9418"} {
		host = strings.TrimSuffix(host, port)
	}
	return strings.ToLower(host) + "/" + strings.TrimSuffix(strings.Trim(path, "/"), ".git")
}

// Redact returns location for display. Over HTTP the user name goes along with
// the password, since it is often a token.
func Redact(location string) string {
	scheme, rest, ok := strings.Cut(location, "://")
	authority, _, _ := strings.Cut(rest, "/")
	at := strings.LastIndex(authority, "@")
	if !ok || at < 0 {
		return location
	}
	if strings.Contains(scheme, "http") {
		return scheme + "://" + rest[at+1:]
	}
	user, _, _ := strings.Cut(rest[:at], ":")
	return scheme + "://" + user + rest[at:]
}

// hidePasswords redacts every URL in text.
func hidePasswords(text string) string {
	for word := range strings.FieldsSeq(text) {
		if clean := Redact(word); clean != word {
			text = strings.ReplaceAll(text, word, clean)
		}
	}
	return text
}

func localPath(location string) (string, bool) {
	if path, ok := strings.CutPrefix(location, "file://"); ok {
		if plain, err := url.PathUnescape(path); err == nil {
			path = plain
		}
		return path, true
	}
	return location, !IsURL(location)
}

// localRepo is a repo on this machine.
type localRepo struct {
	gitDir string // the common one, if the location is a linked worktree
	top    string // the main checkout, if the location is inside it
	bare   bool
}

// locate returns nil for a repo that is reached over the network.
func (r *Repo) locate(ctx context.Context) (*localRepo, error) {
	path, ok := localPath(r.opts.Location)
	r.mu.Lock()
	defer r.mu.Unlock()
	if !ok || r.local != nil {
		return r.local, nil
	}
	g := git{dir: path}.withConfig(setting{"safe.bareRepository", "all"})
	out, err := g.run(ctx, "rev-parse", "--path-format=absolute", "--git-common-dir", "--git-dir", "--is-bare-repository", "--show-cdup")
	if err != nil {
		return nil, &Unreachable{fmt.Errorf("cannot open the repo %s: %w; check `repo:` in railyard.yaml", r, err)}
	}
	lines := strings.Split(out, "\n")
	r.local = &localRepo{gitDir: lines[0], bare: lines[2] == "true"}
	if inCheckout := len(lines) > 3; inCheckout && lines[0] == lines[1] {
		r.local.top = filepath.Join(Normalize(path), lines[3])
	}
	return r.local, nil
}
