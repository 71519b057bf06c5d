package detect

import (
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"path"
	"slices"
	"strings"
	"unicode"

	"railyard/internal/config"
)

const (
	maxTracks = 8
	maxDepth  = 2 // of a project's folder: apps/web, and no deeper
)

// asides are folders whose manifests are not the repository's own projects.
var asides = []string{"vendor", "node_modules", "third_party", "testdata", "test", "tests", "fixtures", "example", "examples", "doc", "docs", "fuzz"}

func (f *Findings) findTracks(ctx context.Context, git checkout, root tree) {
	projects := findProjects(root)
	if len(projects) > maxTracks {
		f.note("Only %d of the %d projects found became tracks; add the others under `tracks:`, or their tests will not run.", maxTracks, len(projects))
		projects = projects[:maxTracks]
	}
	for _, p := range projects {
		track := config.Track{
			Name:         f.freeName(trackName(p, len(projects))),
			Language:     p.language,
			FilePatterns: patterns(p, projects),
			EngineSlots:  2,
			Dir:          p.dir,
			Setup:        p.setup,
			Check:        p.check,
			Test:         cmp.Or(p.test, config.NoTest),
		}
		f.Tracks = append(f.Tracks, track)
		if p.test == "" {
			f.note("Track %s has no committed tests, so with `test: none` its work lands untested; set `test:` once it has some.", track.Name)
		}
		if program := missingProgram(p.setup, p.check, p.test); program != "" {
			f.note("Track %s needs %s, which is not installed; install it before you start the yard.", track.Name, program)
		}
		if p.litter != "" && git.ask(ctx, "check-ignore", "--", path.Join(p.dir, p.litter, "x.pyc")) == "" {
			f.note("Add %s/ to .gitignore and commit that, or it will land with the work of track %s.", p.litter, track.Name)
		}
	}
}

// missingProgram returns the first program that starts one of the commands and is not on PATH, or "".
func missingProgram(commands ...string) string {
	for _, command := range commands {
		program, _, _ := strings.Cut(command, " ")
		if _, err := exec.LookPath(program); err != nil && !strings.Contains(program, "/") && program != "" {
			return program
		}
	}
	return ""
}

// findProjects returns at least one project, outer ones first.
func findProjects(root tree) []project {
	var found []project
	for _, dir := range manifestDirs(root) {
		for _, p := range projectsIn(root.sub(dir)) {
			covers := func(outer project) bool {
				return outer.workspace && outer.toolchain == p.toolchain && within(dir, outer.dir)
			}
			if !slices.ContainsFunc(found, covers) {
				found = append(found, p)
			}
		}
	}
	plain := plainProject(root)
	builtByMake := plain.test != "" && (plain.language == "c" || plain.language == "c++")
	if len(found) == 0 || found[0].dir != "." && builtByMake {
		return append([]project{plain}, found...)
	}
	return found
}

// projectsIn returns the folder's tested projects, or else its first one. An
// untested manifest beside a tested one is usually there for tooling.
func projectsIn(t tree) []project {
	var all, tested []project
	for _, tool := range toolchains {
		if !t.has(tool.manifests...) {
			continue
		}
		p := tool.describe(t)
		p.tree, p.toolchain = t, tool.name
		all = append(all, p)
		if p.test != "" {
			tested = append(tested, p)
		}
	}
	if len(tested) > 0 {
		return tested
	}
	all[0].test = makeTest(t)
	return all[:1]
}

func manifestDirs(root tree) []string {
	var dirs []string
	for _, file := range root.files {
		parts := strings.Split(file, "/")
		marks := func(tool toolchain) bool { return slices.Contains(tool.manifests, path.Base(file)) }
		if len(parts) <= maxDepth+1 && !slices.ContainsFunc(parts, isAside) && slices.ContainsFunc(toolchains, marks) {
			dirs = append(dirs, path.Dir(file))
		}
	}
	slices.SortFunc(dirs, func(a, b string) int { return strings.Compare(sortKey(a), sortKey(b)) })
	return slices.Compact(dirs)
}

// sortKey puts the root, ".", before every folder.
func sortKey(dir string) string { return strings.TrimPrefix(dir, ".") }

// isAside also holds for hidden names, and for those that a glob would misread.
func isAside(name string) bool {
	special := func(r rune) bool { return !unicode.IsPrint(r) || strings.ContainsRune(`*?[]{},!~\`+"\ufffd", r) }
	return slices.Contains(asides, name) || name[0] == '.' || name != strings.TrimSpace(name) || strings.ContainsFunc(name, special)
}

func within(inner, outer string) bool {
	return outer == "." || strings.HasPrefix(inner+"/", outer+"/")
}

func trackName(p project, count int) string {
	switch {
	case p.dir != ".":
		return cmp.Or(slug(path.Base(p.dir)), p.toolchain)
	case count == 1:
		return "app"
	case p.toolchain == "node":
		return "frontend"
	}
	return "backend"
}

func (f *Findings) freeName(name string) string {
	free := name
	for n := 2; slices.ContainsFunc(f.Tracks, func(t config.Track) bool { return t.Name == free }); n++ {
		free = fmt.Sprintf("%s-%d", name, n)
	}
	return free
}

// patterns gives a project its folder. One at the root gets the top folders that
// hold no other project. What that leaves unmatched runs every track's tests.
func patterns(p project, all []project) []string {
	if p.dir != "." {
		return []string{p.dir + "/**"}
	}
	if !slices.ContainsFunc(all, func(other project) bool { return other.dir != "." }) {
		return []string{"**"}
	}
	var globs []string
	for _, file := range p.files {
		top, _, nested := strings.Cut(file, "/")
		holdsProject := func(other project) bool { return within(other.dir, top) }
		switch {
		case isAside(top) || slices.ContainsFunc(all, holdsProject):
		case nested:
			globs = append(globs, top+"/**")
		case p.toolchain == "go" && (top == "go.mod" || top == "go.sum"):
			globs = append(globs, top)
		case p.toolchain == "go" && path.Ext(top) == ".go":
			globs = append(globs, "*.go")
		}
	}
	slices.Sort(globs)
	return slices.Compact(globs)
}
