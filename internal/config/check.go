package config

import (
	"maps"
	"net/netip"
	"slices"
	"strings"
	"time"
	"unicode"

	"railyard/internal/config/yamlfile"
)

const maxOwner = 64

// checker goes over a config and keeps the first fault.
type checker struct {
	*Config
	root yamlfile.Value
	err  error
}

func (c *Config) check(root yamlfile.Value) error {
	k := &checker{Config: c, root: root}
	k.identity()
	k.branches()
	k.dolt()
	k.cluster()
	k.tracks()
	k.agents()
	k.sandboxPaths()
	k.ranges()
	k.money()
	k.notify()
	k.patterns(root.Key("merge").Key("protected"), c.Merge.Protected)
	k.regenerate()
	k.github()
	return k.err
}

func (k *checker) fail(at yamlfile.Value, format string, args ...any) {
	if k.err == nil {
		k.err = at.Errorf(format, args...)
	}
}

func (k *checker) identity() {
	switch {
	case k.Owner == "":
		k.fail(k.root.Key("owner"), "owner is missing; add a short name for yourself, such as `owner: alice`")
	case !isBranch(k.Owner) || strings.Contains(k.Owner, "/") || len(k.Owner) > maxOwner:
		k.fail(k.root.Key("owner"), "owner %.100q cannot be part of a branch name; use one short word, such as alice", k.Owner)
	case k.Repo == "":
		k.fail(k.root.Key("repo"), "repo is missing; add `repo: .` for the repository that this file is in, or a path or URL")
	case strings.HasPrefix(k.Repo, "-") || strings.ContainsFunc(k.Repo, unicode.IsControl):
		k.fail(k.root.Key("repo"), "repo %.100q is neither a path nor a URL; write one, such as ../app", k.Repo)
	}
}

func (k *checker) branches() {
	const rule = "use letters, digits, - and _, with / between parts"
	switch {
	case k.BaseBranch != "" && (!isBranch(k.BaseBranch) || k.BaseBranch == "HEAD"):
		k.fail(k.root.Key("base_branch"), "base_branch %.100q is not a branch name; %s", k.BaseBranch, rule)
	case !isBranch(k.BranchPrefix):
		k.fail(k.root.Key("branch_prefix"), "branch_prefix %.100q cannot start a branch name; %s", k.BranchPrefix, rule)
	case strings.HasPrefix(k.BranchPrefix+"/", k.BaseBranch+"/"):
		k.fail(k.root.Key("branch_prefix"), "git cannot keep branches under %s/ beside the branch %s; choose another branch_prefix", k.BranchPrefix, k.BaseBranch)
	}
}

func (k *checker) dolt() {
	if k.Dolt == nil {
		return
	}
	at := k.root.Key("dolt")
	if _, err := netip.ParseAddr(k.Dolt.Host); err != nil && !isName(k.Dolt.Host, ".-_") {
		k.fail(at.Key("host"), "host must be a name or an IP address alone; put the port under `port:` and the user under `user:`")
	}
	if name := k.Dolt.Database; !isName(name, "-_") || len(name) > maxDatabaseName {
		k.fail(at.Key("database"), "database %.100q is not a legal name; use up to %d letters, digits, - and _", name, maxDatabaseName)
	}
	k.count(at, "port", k.Dolt.Port, 65535)
	k.secretName(at.Key("password_secret"), k.Dolt.PasswordSecret)
	if k.Dolt.CAFile != "" && !k.Dolt.TLS {
		k.fail(at.Key("ca_file"), "ca_file has no use with `tls: false`; remove one of them")
	}
}

func (k *checker) ranges() {
	heartbeat, limits, logs := k.root.Key("heartbeat"), k.root.Key("limits"), k.root.Key("logs")
	k.length(heartbeat, "interval", k.Heartbeat.Interval)
	if h := k.Heartbeat; h.Stale.Duration <= h.Interval.Duration {
		k.fail(heartbeat.Key("stale"), "stale (%s) must be longer than interval (%s), or live engines would count as dead; set it to several intervals", h.Stale, h.Interval)
	}
	k.count(limits, "attempts", k.Limits.Attempts, 1000)
	k.count(limits, "conflicts", k.Limits.Conflicts, 1000)
	k.count(limits, "cycles", k.Limits.Cycles, 1000)
	k.count(limits, "iterations", k.Limits.Iterations, 100_000)
	k.count(limits, "step_failures", k.Limits.StepFailures, 1000)
	k.count(k.root.Key("workflow"), "max_review", k.Workflow.MaxReview, 100_000)
	k.amount(k.root.Key("workspaces"), "alert_gb", k.Workspaces.AlertGB)
	if k.Workspaces.PushEvery.Duration != 0 {
		k.length(k.root.Key("workspaces"), "push_every", k.Workspaces.PushEvery)
	}
	if k.Backup.Every.Duration != 0 {
		k.length(k.root.Key("backup"), "every", k.Backup.Every)
	}
	k.count(k.root.Key("backup"), "keep", k.Backup.Keep, 10_000)
	k.length(limits, "silence", k.Limits.Silence)
	k.length(limits, "model_silence", k.Limits.ModelSilence)
	k.length(limits, "tool", k.Limits.Tool)
	k.length(limits, "test", k.Limits.Test)
	k.count(k.root.Key("merge"), "batch", k.Merge.Batch, 1000)
	k.count(k.root.Key("merge"), "slots", k.Merge.Slots, 64)
	k.amount(k.root.Key("merge"), "max_file_mb", k.Merge.MaxFileMB)
	k.length(logs, "retention", k.Logs.Retention)
	k.count(logs, "run_mb", k.Logs.RunMB, 1024)
}

func (k *checker) money() {
	budget := k.root.Key("budget")
	k.amount(budget, "bead_usd", k.Budget.BeadUSD)
	k.amount(budget, "day_usd", k.Budget.DayUSD)
	k.amount(budget, "day_minutes", k.Budget.DayMinutes)
	for _, model := range slices.Sorted(maps.Keys(k.Prices)) {
		at, price := k.root.Key("prices").Key(model), k.Prices[model]
		if !at.Key("input").Present() || !at.Key("output").Present() {
			k.fail(at, "the price of %q is incomplete; set `input:` and `output:`, in dollars per million tokens", model)
		}
		k.amount(at, "input", price.Input)
		k.amount(at, "output", price.Output)
		k.amount(at, "cached", price.Cached)
	}
}

func (k *checker) count(section yamlfile.Value, key string, n, most int) {
	if n < 1 || n > most {
		k.fail(section.Key(key), "%s is %d; set it from 1 to %d", key, n, most)
	}
}

func (k *checker) length(section yamlfile.Value, key string, d Duration) {
	if d.Duration < time.Millisecond {
		k.fail(section.Key(key), "%s is %s; set it to 1ms or more", key, d)
	}
}

func (k *checker) amount(section yamlfile.Value, key string, n float64) {
	if n < 0 {
		k.fail(section.Key(key), "%s is %g; set it to 0 or more", key, n)
	}
}

func isAlphanumeric(r rune) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
}

// isName reports whether name is made of ASCII letters, digits and extra.
func isName(name, extra string) bool {
	return name != "" && !strings.ContainsFunc(name, func(r rune) bool {
		return !isAlphanumeric(r) && !strings.ContainsRune(extra, r)
	})
}

// isBranch applies git's rules for the name of a branch.
func isBranch(name string) bool {
	for part := range strings.SplitSeq(name, "/") {
		if part == "" || part[0] == '.' || strings.HasSuffix(part, ".lock") {
			return false
		}
	}
	forbidden := func(r rune) bool { return !unicode.IsPrint(r) || strings.ContainsRune(` ~^:?*[\`, r) }
	return !strings.ContainsFunc(name, forbidden) && !strings.Contains(name, "..") && !strings.Contains(name, "@{") &&
		name != "@" && name[0] != '-' && !strings.HasSuffix(name, ".")
}
