package repo

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"
)

// settingsLife is how long a correction to the user's git configuration may go unnoticed.
const settingsLife = 30 * time.Second

// carried lists the prefixes of the keys that follow the user from their checkout.
var carried = []string{"user.", "commit.gpgsign", "gpg.", "credential.", "http.", "url.", "ssh.", "core.sshcommand"}

// Identity is who the yard commits as.
type Identity struct {
	Name, Email string
	Signs       bool // the user's commit.gpgsign is on
}

type settings struct {
	identity Identity
	config   []setting // what the checkout adds to the global configuration
}

// Identity is the user's git identity, or failing that the yard's owner.
func (r *Repo) Identity(ctx context.Context) (Identity, error) {
	s, err := r.userSettings(ctx)
	return s.identity, err
}

func (r *Repo) userSettings(ctx context.Context) (settings, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if time.Since(r.readAt) < settingsLife {
		return r.settings, nil
	}
	s, err := readSettings(ctx, r.opts)
	if err != nil {
		return s, fmt.Errorf("read your git configuration: %w", err)
	}
	r.settings, r.readAt = s, time.Now()
	return s, nil
}

func readSettings(ctx context.Context, o Options) (settings, error) {
	all, own, err := readConfig(ctx, o.Checkout, func(key string) bool {
		return slices.ContainsFunc(carried, func(prefix string) bool { return strings.HasPrefix(key, prefix) })
	})
	id := identityIn(all, o.Owner)
	return settings{identity: id, config: append(own, setting{"user.name", id.Name}, setting{"user.email", id.Email})}, err
}

// readConfig returns the wanted lines that are in force in a checkout, and those of them that are not global.
func readConfig(ctx context.Context, checkout string, wanted func(key string) bool) (all, own []setting, err error) {
	global, err := git{gitDir: os.DevNull}.listConfig(ctx, wanted)
	all = global
	if err == nil && exists(checkout) {
		all, err = git{dir: checkout}.listConfig(ctx, wanted)
	}
	// Git reads the global lines itself, and a repeated http.extraHeader would be sent twice.
	for _, line := range all {
		if len(global) > 0 && global[0] == line {
			global = global[1:]
		} else {
			own = append(own, line)
		}
	}
	return all, own, err
}

func (g git) listConfig(ctx context.Context, wanted func(key string) bool, flags ...string) ([]setting, error) {
	lines, err := g.list(ctx, append([]string{"config", "--list", "-z"}, flags...)...)
	var config []setting
	for _, line := range lines {
		key, value, hasValue := strings.Cut(line, "\n")
		if !hasValue {
			value = "true"
		}
		if wanted(key) {
			config = append(config, setting{key, value})
		}
	}
	return config, err
}

func identityIn(config []setting, owner string) Identity {
	last := map[string]string{}
	for _, s := range config {
		last[s.key] = s.value
	}
	owner = cmp.Or(owner, "railyard")
	return Identity{
		Name:  cmp.Or(os.Getenv("GIT_AUTHOR_NAME"), last["user.name"], owner),
		Email: cmp.Or(os.Getenv("GIT_AUTHOR_EMAIL"), last["user.email"], owner+"@railyard.invalid"),
		Signs: !slices.Contains([]string{"", "false", "no", "off", "0"}, strings.ToLower(last["commit.gpgsign"])),
	}
}
