package repo

import (
	"context"
	"fmt"
	"hash/fnv"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// A scratch checkout keeps dependencies and compiler caches from one commit to the
// next, because making them takes long. It never keeps build output: the compiled form
// of a deleted source would let a commit pass that fails in a fresh clone.

const keptFile = "kept.json"

var (
	// toolFolders belong to package managers and build tools, which check for themselves what is out of date.
	toolFolders = []string{"node_modules", "bower_components", ".pnpm-store", ".yarn", ".bundle", ".gradle", ".m2", ".tox", ".nox", "Pods"}
	// toolMarkers are the files by which a Python environment or a cache, such as Cargo's, declares itself.
	toolMarkers = []string{"pyvenv.cfg", "CACHEDIR.TAG"}
	// outputFolders hold build output, even if setup made them. Python's bytecode goes by whole seconds, which may hide an edit.
	outputFolders = []string{"build", "_build", "dist", "out", "output", "target", "bin", "obj", "lib", "gen", "generated", "__pycache__"}
	// manifests are the names of the files that say which dependencies a project has.
	manifests = []string{
		"*.lock", "*.lockb", "*-lock.json", "*-lock.yaml", "package.json", "npm-shrinkwrap.json", "pnpm-workspace.yaml", ".npmrc",
		"go.mod", "go.work", "Cargo.toml", "pyproject.toml", "setup.py", "setup.cfg", "Pipfile", "*requirements*", "tox.ini",
		"Gemfile", "*.gemspec", "composer.json", "pom.xml", "*.gradle", "*.gradle.kts", "mix.exs", "Podfile",
	}
)

// keptFolders lists the ignored folders that may outlive the commit that they were made for.
type keptFolders struct {
	Commit Commit
	// Tools are kept until a manifest changes, or until a source file is deleted of which they may hold a copy.
	Tools []string
	// Guessed folders only look like caches, so they are also dropped when any file is deleted.
	Guessed []string
	// Installed folders were made by setup. They are also dropped when a source file changes of which they may hold a copy.
	Installed []string
}

// Installed holds a fingerprint of each ignored folder that setup made and that no tool is known to own.
type Installed map[string]uint64

// Installed looks at the checkout between setup and the tests.
func (s *Scratch) Installed(ctx context.Context) (Installed, error) {
	dirs, err := s.ignoredFolders(ctx)
	installed := Installed{}
	for _, dir := range dirs {
		if !s.toolOwns(dir) && !slices.Contains(outputFolders, path.Base(dir)) {
			installed[dir] = fingerprint(filepath.Join(s.Path(), dir))
		}
	}
	return installed, err
}

// Keep lets dependencies and caches outlive the next Checkout. Call it after c has passed.
// A folder that setup made counts as dependencies if the tests left it as it was.
func (s *Scratch) Keep(ctx context.Context, c Commit, installed Installed) error {
	dirs, err := s.ignoredFolders(ctx)
	if err != nil {
		return err
	}
	kept := keptFolders{Commit: c}
	for _, dir := range dirs {
		afterSetup, setupMadeIt := installed[dir]
		switch name := path.Base(dir); {
		case s.toolOwns(dir):
			kept.Tools = append(kept.Tools, dir)
		case slices.Contains(outputFolders, name):
		case strings.Contains(strings.ToLower(name), "cache"):
			kept.Guessed = append(kept.Guessed, dir)
		case setupMadeIt && afterSetup == fingerprint(filepath.Join(s.Path(), dir)):
			kept.Installed = append(kept.Installed, dir)
		}
	}
	return writeJSON(s.aside(keptFile), kept)
}

// kept returns the folders of the last Keep that are still good for c. Any doubt makes the run cold.
func (s *Scratch) kept(ctx context.Context, c Commit) []string {
	kept := readJSON[keptFolders](s.aside(keptFile))
	if len(kept.Tools)+len(kept.Guessed)+len(kept.Installed) == 0 {
		return nil
	}
	changes, err := s.git().diffTrees(ctx, string(kept.Commit), string(c))
	if err != nil || slices.ContainsFunc(changes, func(e diffEntry) bool { return matchesAny(manifests, path.Base(e.path)) }) {
		return nil
	}
	deleted := slices.DeleteFunc(slices.Clone(changes), func(e diffEntry) bool { return !e.deleted })
	dirs := slices.DeleteFunc(kept.Tools, func(dir string) bool { return s.holdsNamesake(dir, deleted) })
	if len(deleted) == 0 {
		dirs = append(dirs, kept.Guessed...)
		dirs = append(dirs, slices.DeleteFunc(kept.Installed, func(dir string) bool { return s.holdsNamesake(dir, changes) })...)
	}
	stillIgnored, _ := s.git().withInput(strings.Join(dirs, "\x00")).list(ctx, "check-ignore", "-z", "--stdin") // fails if none is
	return stillIgnored
}

func (s *Scratch) ignoredFolders(ctx context.Context) (dirs []string, err error) {
	// In a submodule, git would run whatever filters the tests had configured there.
	entries, err := s.git().list(ctx, "status", "--porcelain", "-z", "--no-renames", "--ignore-submodules", "--untracked-files=normal", "--ignored=matching")
	if err != nil {
		return nil, fmt.Errorf("list the ignored folders in %s: %w", s.Path(), err)
	}
	for _, entry := range entries {
		if dir, ok := strings.CutPrefix(entry, "!! "); ok && strings.HasSuffix(dir, "/") {
			dirs = append(dirs, strings.TrimSuffix(dir, "/"))
		}
	}
	return dirs, nil
}

func (s *Scratch) toolOwns(dir string) bool {
	return slices.ContainsFunc(strings.Split(dir, "/"), func(name string) bool { return slices.Contains(toolFolders, name) }) ||
		slices.ContainsFunc(toolMarkers, func(marker string) bool { return exists(s.Path(), dir, marker) })
}

// fingerprint changes when anything in a folder is added, removed or written.
func fingerprint(dir string) uint64 {
	sum := fnv.New64a()
	_ = filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err == nil {
			fmt.Fprintln(sum, path, info.Size(), info.ModTime().UnixNano())
		}
		return nil
	})
	return sum.Sum64()
}

// holdsNamesake reports whether a folder has a file that is named like one of the sources, whatever the extensions.
func (s *Scratch) holdsNamesake(dir string, sources []diffEntry) (found bool) {
	stem := func(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }
	stems := map[string]bool{}
	for _, e := range sources {
		stems[stem(e.path)] = true
	}
	_ = filepath.WalkDir(filepath.Join(s.Path(), dir), func(file string, entry fs.DirEntry, err error) error {
		found = err == nil && !entry.IsDir() && stems[stem(file)]
		if found || len(stems) == 0 {
			return filepath.SkipAll
		}
		return nil
	})
	return found
}
