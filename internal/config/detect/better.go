package detect

import (
	"context"
	"fmt"
	"os"
	"strings"

	"railyard/internal/config"
	"railyard/internal/config/yamlfile"
)

// Setting is a value that `ry init` writes because it serves better than the key's cautious default.
type Setting struct {
	Key   string
	Value string // in YAML. A list with an entry on each line starts with a line break
	Why   string
}

// String returns the setting as YAML with a comment.
func (s Setting) String() string {
	first, _, _ := strings.Cut(s.Value, "\n")
	return fmt.Sprintf("%s  # %s%s", strings.TrimRight(s.Key+": "+first, " "), s.Why, s.Value[len(first):])
}

// settings lists the better values outside the tracks, for a yard that lands on repo.
func (f Findings) settings(repo string) []Setting {
	all := []Setting{
		{"claim_order", "chain", "start first what most other work waits for"},
		{"merge.method", "squash", "one commit for each bead, in a straight line"},
		{"merge.stack", "true", "a bead may start on blockers that wait in the merge queue"},
		{"merge.guard", "[tests, files]", "weakened tests, secrets and junk wait for your approval"},
	}
	if f.HasHooks {
		all = append(all, Setting{"merge.hooks", "true", "the repository's commit hooks judge each change"})
	}
	if len(f.Regenerate) > 0 {
		var rules []string
		for _, r := range f.Regenerate {
			rule := fmt.Sprintf("files: %s, run: %q", list(r.Files), r.Run)
			if r.Dir != "" {
				rule += fmt.Sprintf(", dir: %q", r.Dir)
			}
			rules = append(rules, "\n    - {"+rule+"}")
		}
		all = append(all, Setting{"merge.regenerate", strings.Join(rules, ""), "a conflict in a lock file is settled by a command"})
	}
	if isHosted(repo) {
		all = append(all, Setting{"workspaces.push_every", "0", "unfinished work is not pushed, since git hosts limit pushes"})
	}
	return all
}

// isHosted reports whether a repository is on another machine.
func isHosted(repo string) bool {
	host, _, found := strings.Cut(repo, ":")
	return found && host != "file" && !strings.Contains(host, "/")
}

// Lacking lists the better values for the keys that a config's file leaves out. A key that is written is its owner's choice.
func Lacking(ctx context.Context, c *config.Config) (lacking []Setting, err error) {
	data, err := os.ReadFile(c.Path)
	if err != nil {
		return nil, err
	}
	root, err := yamlfile.Parse(c.Path, data, yamlfile.Limits{MB: 1, Items: 1000})
	if err != nil {
		return nil, err
	}
	// The config's folder says nothing about the yard unless it is a checkout of the yard's repository.
	f, err := Repo(ctx, c.Dir())
	if err != nil || c.Repo != c.Dir() && c.Repo != f.Root && c.Repo != f.Origin {
		f = Findings{}
	}
	for _, s := range f.settings(c.Repo) {
		at := root
		for key := range strings.SplitSeq(s.Key, ".") {
			at = at.Key(key)
		}
		if !at.Present() {
			lacking = append(lacking, s)
		}
	}
	for i, track := range c.Tracks {
		for _, found := range f.Tracks {
			if found.Check != "" && found.Dir == track.Dir && !root.Key("tracks").Index(i).Key("check").Present() {
				lacking = append(lacking, Setting{"check", text(found.Check), "in track " + track.Name + ": it must pass before a bead joins the merge queue"})
				break
			}
		}
	}
	return lacking, nil
}
