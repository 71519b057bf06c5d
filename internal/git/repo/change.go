package repo

import (
	"bytes"
	"context"
	"path"
	"slices"
	"strconv"
	"strings"
)

// Change sums up a landing.
type Change struct {
	Files          []string // a renamed file goes by its new name
	Added, Removed int      // lines
	DeletedTests   []string // test files that are gone, or renamed to no longer be tests
}

// Change sums up a span that is in the mirror.
func (r *Repo) Change(ctx context.Context, s Span) (Change, error) {
	out, err := r.inMirror(ctx, "diff-tree", "-r", "-z", "-M", "--raw", "--numstat", s.before(), string(s.Tip), "--")
	entries, stats := parseRaw(splitNUL(out))
	var change Change
	for _, e := range entries {
		change.Files = append(change.Files, e.path)
		if isTest(e.from) && (e.deleted || !isTest(e.path)) {
			change.DeletedTests = append(change.DeletedTests, e.from)
		}
	}
	for _, stat := range stats {
		if fields := strings.SplitN(stat, "\t", 3); len(fields) == 3 {
			added, _ := strconv.Atoi(fields[0]) // "-" for a binary file
			removed, _ := strconv.Atoi(fields[1])
			change.Added, change.Removed = change.Added+added, change.Removed+removed
		}
	}
	return change, err
}

// Diff is the patch of a span. If its Onto has moved on since Tip parted from it, that is left out.
func (r *Repo) Diff(ctx context.Context, s Span) (string, error) {
	return r.patch(ctx, s.before()+"..."+string(s.Tip))
}

// patch compares two revisions. Its form is the same whatever the user's config says, since programs read it.
func (r *Repo) patch(ctx context.Context, revisions ...string) (string, error) {
	form := []string{"diff", "--no-color", "--no-ext-diff", "--no-textconv", "--src-prefix=a/", "--dst-prefix=b/", "--submodule=short", "-M"}
	patch, err := r.inMirror(ctx, slices.Concat(form, revisions, []string{"--"})...)
	if err != nil || patch == "" {
		return "", err
	}
	return patch + "\n", nil
}

// diffEntry is one changed path.
type diffEntry struct {
	from, path    string // the same unless renamed
	before, after version
	deleted       bool
	newGitlink    bool // now a pointer to another repository's commit
}

// version is a file's mode and hash, as `git update-index --index-info` reads them. Both are zeros if the file is absent.
type version string

const absent version = "000000 0000000000000000000000000000000000000000"

// parseRaw reads the records of `git diff-tree --raw -z` and returns what follows them.
func parseRaw(items []string) (entries []diffEntry, rest []string) {
	for len(items) > 1 && strings.HasPrefix(items[0], ":") {
		fields := strings.Fields(items[0][1:]) // two modes, two hashes, the status
		names := 1
		if fields[4][0] == 'R' {
			names = 2
		}
		entries = append(entries, diffEntry{
			from: items[1], path: items[names],
			before: version(fields[0] + " " + fields[2]), after: version(fields[1] + " " + fields[3]),
			deleted:    fields[4] == "D",
			newGitlink: fields[1] == gitlinkMode && fields[0] != gitlinkMode,
		})
		items = items[1+names:]
	}
	return entries, items
}

// diffTrees lists the paths that differ between two trees or commits.
func (g git) diffTrees(ctx context.Context, from, to string) ([]diffEntry, error) {
	items, err := g.list(ctx, "diff-tree", "-r", "-z", "--raw", "--ignore-submodules=none", from, to, "--")
	entries, _ := parseRaw(items)
	return entries, err
}

// diffSince lists what c changes since it parted from base.
func (g git) diffSince(ctx context.Context, base, c Commit, flags ...string) ([]diffEntry, error) {
	if base == c {
		return nil, nil
	}
	args := slices.Concat([]string{"diff-tree", "-r", "-z", "--raw", "--ignore-submodules=none"}, flags)
	items, err := g.list(ctx, append(args, "--merge-base", string(base), string(c), "--")...)
	if err != nil { // there is no merge base, or more than one
		items, err = g.list(ctx, append(args, string(base), string(c), "--")...)
	}
	entries, _ := parseRaw(items)
	return entries, err
}

var (
	testFolders = []string{"test", "tests", "__tests__", "spec"}
	testNames   = []string{"*_test.*", "test_*", "*.test.*", "*.spec.*", "*_spec.*", "*Test.*", "*Tests.*"}
)

// isTest goes by the naming habits of the common languages.
func isTest(file string) bool {
	folder, name := path.Split(file)
	return slices.ContainsFunc(strings.Split(folder, "/"), func(f string) bool { return slices.Contains(testFolders, f) }) ||
		matchesAny(testNames, name)
}

func matchesAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, _ := path.Match(pattern, name) // the patterns are valid
		return matched
	})
}

func (v version) hash() string { return string(v[strings.IndexByte(string(v), ' ')+1:]) }

// blob reads a version of a file. It fails for one that is absent.
func (g git) blob(ctx context.Context, v version) ([]byte, error) {
	var content bytes.Buffer
	g.stdout = &content
	err := g.do(ctx, "cat-file", "blob", v.hash())
	return content.Bytes(), err
}

const emptyBlob = "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391"
