package config

import (
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Regenerate is a command that settles a conflict in generated files by writing them anew.
type Regenerate struct {
	Files []string `json:"files"`
	Run   string   `json:"run"`
	Dir   string   `json:"dir,omitzero"` // from the repository's root
}

// lockFileCommands holds, by the name of a lock file, the command that writes it in its own folder.
var lockFileCommands = map[string]string{
	"package-lock.json":   npmLock,
	"npm-shrinkwrap.json": npmLock,
	"pnpm-lock.yaml":      "pnpm install --lockfile-only --no-frozen-lockfile --ignore-scripts",
	"go.sum":              "go mod tidy && git diff --quiet -- go.mod", // if go.mod was not tidy, the new go.sum would not fit it
	"Cargo.lock":          "cargo update --workspace",
}

const npmLock = "npm install --package-lock-only --ignore-scripts --no-audit --no-fund"

// notProjects are folders whose lock files belong to someone else, or are a test's input.
var notProjects = []string{"node_modules", "vendor", "third_party", "testdata", "fixtures", "__fixtures__"}

// RegenerateFor returns the entries of merge.regenerate that suit the lock files among a repository's tracked files.
func RegenerateFor(tracked []string) (rules []Regenerate) {
	for _, file := range slices.Sorted(slices.Values(tracked)) {
		command, known := lockFileCommands[path.Base(file)]
		foreign := slices.ContainsFunc(strings.Split(file, "/"), func(folder string) bool { return slices.Contains(notProjects, folder) })
		if known && !foreign && !strings.ContainsAny(file, `*?[{\,!`) {
			dir, _ := path.Split(file)
			rules = append(rules, Regenerate{Files: []string{file}, Run: command, Dir: strings.TrimSuffix(dir, "/")})
		}
	}
	return rules
}

// RegenerateRule returns the first entry of merge.regenerate that covers a file.
func (c *Config) RegenerateRule(file string) (Regenerate, bool) {
	for _, rule := range c.Merge.Regenerate {
		if matchAny(rule.Files, file) {
			return rule, true
		}
	}
	return Regenerate{}, false
}

func (k *checker) regenerate() {
	for i, rule := range k.Merge.Regenerate {
		at := k.root.Key("merge").Key("regenerate").Index(i)
		switch {
		case len(rule.Files) == 0:
			k.fail(at, "the rule names no files; add `files:`, such as [package-lock.json]")
		case strings.TrimSpace(rule.Run) == "":
			k.fail(at, "the rule has no command; add `run:`, such as `npm install --package-lock-only`")
		case rule.Dir != "" && !filepath.IsLocal(rule.Dir):
			k.fail(at.Key("dir"), "dir %.100q leaves the repository; write it from the root, without ..", rule.Dir)
		}
		k.patterns(at.Key("files"), rule.Files)
	}
}
