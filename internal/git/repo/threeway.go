package repo

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Every three-way merge of the yard is decided here, for the merge queue and for workspaces alike. The attributes are
// those of the side that is merged into, which is the base, and the drivers are the user's.

const attributesFile = ".gitattributes"

// merged is the outcome of a three-way merge. Its objects are in the mirror.
type merged struct {
	tree      string // with conflict markers, if there are conflicts
	conflicts map[string]stages
	blended   []string // the files whose contents both sides changed
}

// stages holds the versions of a conflicted file. One that a side does not have is "".
type stages struct{ ancestor, ours, theirs version }

func (m merged) conflicted() []string { return slices.Sorted(maps.Keys(m.conflicts)) }

// MergeTree merges two commits in the mirror, by the attributes of ours and the user's merge drivers.
// It returns the merged tree, or else "" and the paths that conflict.
func (r *Repo) MergeTree(ctx context.Context, ours, theirs Commit) (tree string, conflicts []string, err error) {
	return r.MergeAndSettle(ctx, ours, theirs, nil)
}

// MergeAndSettle is MergeTree, except that it regenerates the conflicted files if s has a command for each of them.
func (r *Repo) MergeAndSettle(ctx context.Context, ours, theirs Commit, s *Settler) (tree string, conflicts []string, err error) {
	m, err := r.threeWay(ctx, ours, theirs)
	if err != nil {
		return "", nil, err
	}
	if plan, covered := s.plan(m); covered == len(m.conflicts) {
		m, err = r.settle(ctx, ours, m, s, plan)
	}
	if err != nil || len(m.conflicts) > 0 {
		return "", m.conflicted(), err
	}
	return m.tree, nil, nil
}

// threeWay first merges without attributes, which is quick and nearly always the answer. Git before 2.43 reads
// attributes only from a work tree, so if any could bear on the outcome, it merges again in one.
func (r *Repo) threeWay(ctx context.Context, ours, theirs Commit, flags ...string) (merged, error) {
	mirror, err := r.mirror(ctx)
	if err != nil {
		return merged{}, err
	}
	plain := mirror.withConfig(setting{"attr.tree", emptyTree}, setting{"core.attributesFile", os.DevNull}, setting{"merge.default", "text"})
	m, err := plain.mergeTree(ctx, ours, theirs, flags)
	if err != nil || len(m.blended) == 0 {
		return m, err
	}
	v, err := r.view(ctx)
	if err != nil {
		return m, err
	}
	files, err := mirror.attributesOver(ctx, ours, m.blended)
	if err != nil || len(files) == 0 && !v.hasAttributes() {
		return m, err
	}
	dir, err := tempDir(r.path("tmp"), "merge-")
	if err != nil {
		return m, err
	}
	defer os.RemoveAll(dir)
	// The folder has the attribute files and nothing else. Its git folder writes straight to the mirror's objects.
	g := inTree(dir, filepath.Join(dir, ".git")).withEnv("GIT_OBJECT_DIRECTORY=" + filepath.Join(r.MirrorDir(), "objects")).withConfig(v.config...)
	files[".git/HEAD"], files[".git/refs/.keep"], files[".git/info/attributes"] = string(ours), "", v.info("attributes")
	if shallow, ok := r.borrowed()["shallow"]; ok {
		files[".git/shallow"] = shallow
	}
	if err := writeFiles(dir, files); err != nil {
		return m, err
	}
	drivers, err := g.driversOf(ctx, m.blended)
	if err != nil {
		return m, err
	}
	collisions := m.conflicts
	if v.hasDrivers() && needsProgram(drivers) {
		m, err = r.mergeWithDrivers(ctx, ours, theirs, flags)
	} else {
		m, err = g.mergeTree(ctx, ours, theirs, flags)
	}
	if err != nil {
		return m, err
	}
	maps.DeleteFunc(collisions, func(file string, _ stages) bool {
		_, stands := m.conflicts[file]
		return stands || drivers[file] != "union"
	})
	return r.mendUnions(ctx, mirror, m, collisions)
}

// mergeWithDrivers merges in a whole checkout and in the sandbox, because a driver is often one of the repository's own scripts.
func (r *Repo) mergeWithDrivers(ctx context.Context, ours, theirs Commit, flags []string) (merged, error) {
	mirror, err := r.mirror(ctx)
	if err != nil {
		return merged{}, err
	}
	scratch, release, err := r.borrowScratch(ctx, ours)
	if err != nil {
		return merged{}, err
	}
	defer release()
	g := inTree(scratch.Path(), filepath.Join(scratch.Path(), ".git")).withTimeout(transferTimeout)
	g.confine = r.opts.Confine
	m, err := g.mergeTree(ctx, ours, theirs, flags)
	if err != nil {
		return m, err
	}
	revs := fmt.Sprintf("%s\n^%s^{tree}\n", m.tree, ours)
	for _, s := range m.conflicts { // a stage may itself be the outcome of a merge
		for _, v := range []version{s.ancestor, s.ours, s.theirs} {
			if v.isFile() {
				revs += v.hash() + "\n"
			}
		}
	}
	return m, g.send(ctx, mirror, revs, "--local")
}

func (v version) isFile() bool { return strings.HasPrefix(string(v), "100") }

func (g git) mergeTree(ctx context.Context, ours, theirs Commit, flags []string) (merged, error) {
	args := slices.Concat([]string{"merge-tree", "--write-tree", "--messages", "-z"}, flags, []string{string(ours), string(theirs)})
	out, err := g.run(ctx, args...)
	m := parseMerge(out)
	switch {
	case exited(err, 1) && m.tree != "" && len(m.conflicts) == 0:
		m.conflicts["."] = stages{} // some conflicts between renamed folders belong to no file
	case err != nil && (!exited(err, 1) || m.tree == ""):
		return merged{}, err
	}
	return m, nil
}

// parseMerge reads the output of `git merge-tree -z`: the tree, a record for each stage of each conflict, an empty
// record, and then the messages. A message is a count, that many paths, its type and its text.
func parseMerge(out string) merged {
	listing, messages, _ := strings.Cut(out, "\x00\x00")
	tree, listing, _ := strings.Cut(listing, "\x00")
	m := merged{tree: tree, conflicts: map[string]stages{}}
	for _, record := range splitNUL(listing) {
		entry, file, _ := strings.Cut(record, "\t")
		s, v := m.conflicts[file], version(entry[:len(absent)])
		switch entry[len(entry)-1] {
		case '1':
			s.ancestor = v
		case '2':
			s.ours = v
		default:
			s.theirs = v
		}
		m.conflicts[file] = s
	}
	for fields := strings.Split(messages, "\x00"); ; {
		count, err := strconv.Atoi(fields[0])
		if err != nil || len(fields) <= count+3 {
			return m
		}
		if fields[count+1] == "Auto-merging" {
			m.blended = addOnce(m.blended, fields[1])
		}
		fields = fields[count+3:]
	}
}

// attributesOver reads those attribute files of c that apply to the given files.
func (g git) attributesOver(ctx context.Context, c Commit, files []string) (map[string]string, error) {
	wanted := map[string]bool{attributesFile: true}
	for _, file := range files {
		for dir := path.Dir(file); dir != "."; dir = path.Dir(dir) {
			wanted[path.Join(dir, attributesFile)] = true
		}
	}
	// Git checks out no folder named .git, and the yard must not write into one.
	names := slices.DeleteFunc(slices.Collect(maps.Keys(wanted)), func(name string) bool {
		return slices.Contains(strings.Split(strings.ToLower(name), "/"), ".git") || !filepath.IsLocal(name)
	})
	return g.readFiles(ctx, c, names)
}

// readFiles reads files of a commit with one process, and leaves out those that it lacks.
func (g git) readFiles(ctx context.Context, c Commit, names []string) (map[string]string, error) {
	var questions, answers strings.Builder
	for _, name := range names {
		fmt.Fprintf(&questions, "%s:%s\x00", c, name)
	}
	g.stdout = &answers
	if err := g.withInput(questions.String()).do(ctx, "cat-file", "-z", "--batch=%(objectsize)"); err != nil {
		return nil, err
	}
	found, rest := map[string]string{}, answers.String()
	for _, name := range names {
		if after, missing := strings.CutPrefix(rest, string(c)+":"+name+" missing\n"); missing {
			rest = after
			continue
		}
		header, body, _ := strings.Cut(rest, "\n")
		size, err := strconv.Atoi(header)
		if err != nil || size >= len(body) {
			return nil, fmt.Errorf("read %s of %s: git answered %.100q", name, c.Short(), header)
		}
		found[name], rest = body[:size], body[size+1:]
	}
	return found, nil
}

// versions looks files up in a tree or commit, and leaves out those that it lacks.
func (g git) versions(ctx context.Context, tree string, files []string) (map[string]version, error) {
	entries, err := g.literal().list(ctx, append([]string{"ls-tree", "-z", "--full-tree", tree, "--"}, files...)...)
	found := map[string]version{}
	for _, entry := range entries {
		about, name, _ := strings.Cut(entry, "\t")
		fields := strings.Fields(about) // the mode, the type and the hash
		found[name] = version(fields[0] + " " + fields[2])
	}
	return found, err
}

// literal is git that takes no character of a path as a wildcard.
func (g git) literal() git { return g.withEnv("GIT_LITERAL_PATHSPECS=1") }

// driversOf returns the value of each file's merge attribute, or else merge.default.
func (g git) driversOf(ctx context.Context, files []string) (map[string]string, error) {
	answers, err := g.withInput(strings.Join(files, "\x00")).list(ctx, "check-attr", "-z", "--stdin", "merge")
	fallback := sync.OnceValue(func() string {
		name, _ := g.run(ctx, "config", "--get", "merge.default") // it is seldom set
		return cmp.Or(name, "text")
	})
	drivers := map[string]string{}
	for answer := range slices.Chunk(answers, 3) { // the path, the attribute and its value
		file, driver := answer[0], answer[len(answer)-1]
		if driver == "unspecified" {
			driver = fallback()
		}
		drivers[file] = driver
	}
	return drivers, err
}

// needsProgram reports whether any of the drivers is not git's own.
func needsProgram(drivers map[string]string) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(drivers)), func(driver string) bool {
		return !slices.Contains([]string{"set", "unset", "text", "binary", "union"}, driver)
	})
}
