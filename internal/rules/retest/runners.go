package retest

import (
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"railyard/internal/rules/testreport"
)

// runner says how one test runner is started, and how it is told to run less.
type runner struct {
	format testreport.Format
	// starts lists the words that start it. A program counts by its name without folder or extension.
	starts []string
	// conflicts are the options with which it cannot be narrowed, mostly because they already select tests.
	conflicts []string
	// narrow gives all its arguments for running these tests, and reports whether they can be selected.
	narrow func(Line, []testreport.Test) ([]word, bool)
}

var runners = []runner{
	{testreport.GoTest, []string{"go test"}, []string{"-args", "-C"}, narrowGo},
	{testreport.Pytest, []string{"pytest"}, []string{"--"}, narrowPytest},
	{testreport.Jest, []string{"jest", "react-scripts test"}, []string{"--", "-t", "--testNamePattern", "--shard", "--runTestsByPath"}, narrowJest},
	{testreport.Vitest, []string{"vitest"}, []string{"--", "-t", "--testNamePattern", "--shard"}, narrowVitest},
	{testreport.Mocha, []string{"mocha", "_mocha"}, []string{"--", "-g", "--grep", "-f", "--fgrep", "-i", "--invert"}, narrowMocha},
	{testreport.NodeTest, []string{"node", "tsx"}, []string{"--", "--test-shard"}, narrowNode},
	{testreport.Cargo, []string{"cargo test"}, nil, narrowCargo},
}

// runnerOf finds a runner in a command, behind whatever wraps it, and the index of its first argument.
func runnerOf(words []string) (_ runner, args int, found bool) {
	for i, w := range words {
		if slices.Contains([]string{"install", "add", "echo", "cd", "make"}, w) { // what follows is only a name
			break
		}
		if i > 0 && words[i-1] == "--with" { // as in `uv run --with pytest`
			continue
		}
		program := strings.TrimSuffix(path.Base(w), ".js")
		next := i + 1
		if next < len(words) && strings.HasPrefix(words[next], "+") { // as in `cargo +nightly test`
			next++
		}
		for _, r := range runners {
			switch {
			case r.format == testreport.NodeTest && !slices.Contains(words[i:], "--test"):
			case slices.Contains(r.starts, program):
				return r, i + 1, true
			case next < len(words) && slices.Contains(r.starts, program+" "+words[next]):
				return r, next + 1, true
			}
		}
	}
	return runner{}, 0, false
}

var (
	goModule   = regexp.MustCompile(`(?m)^module\s+"?([^\s"]+)`)
	goSwitches = strings.Fields("a asan benchmem buildvcs cover failfast fullpath json modcacherw msan race short trimpath v work x")
)

func narrowGo(l Line, tests []testreport.Test) ([]word, bool) {
	var folders []string
	goMod, _ := fs.ReadFile(l.files, l.inCheckout("go.mod"))
	if module := goModule.FindSubmatch(goMod); module != nil {
		for _, name := range each(tests, class) {
			below, inside := strings.CutPrefix(name+"/", string(module[1])+"/")
			if testFiles, _ := fs.Glob(l.files, l.inCheckout(below+"*_test.go")); inside && len(testFiles) > 0 {
				folders = append(folders, "./"+below)
			} else if !inside {
				folders = nil // another module of a workspace has failed, too
				break
			}
		}
	}
	args := l.arguments()
	if len(folders) > 0 {
		args = l.options(func(option string) bool { return !slices.Contains(goSwitches, strings.TrimLeft(option, "-")) })
		args = append(args, literal(folders...)...)
	}
	outermost := each(tests, func(t testreport.Test) string { return regexp.QuoteMeta(strings.Split(t.Name, "/")[0]) })
	return append(args, literal("-run", "^("+strings.Join(outermost, "|")+")$")...), true
}

var (
	pytestKeyword = regexp.MustCompile(`^[\pL\pN_.+-]+$`)
	pytestDetails = regexp.MustCompile(`[\[ ].*`)
)

// narrowPytest selects by keywords, since pytest refuses the id of a test that does not exist.
func narrowPytest(l Line, tests []testreport.Test) ([]word, bool) {
	choices := each(tests, func(t testreport.Test) string {
		function := pytestDetails.ReplaceAllString(t.Name, "")
		keywords := strings.FieldsFunc(function, func(r rune) bool { return r == ':' || r == '.' })
		if t.Class != "" {
			keywords = append([]string{path.Base(t.Class)}, keywords...)
		}
		return strings.Join(slices.DeleteFunc(keywords, func(k string) bool { return !pytestKeyword.MatchString(k) }), " and ")
	})
	args := append(l.arguments(), literal("-k", strings.Join(choices, " or "))...)
	// Plugins add options, so a path cannot be told from an option's value. Files are named only where the line has neither.
	onlyOptions := !slices.ContainsFunc(l.arguments(), func(w word) bool { return !strings.HasPrefix(w.value, "-") })
	if files := each(tests, class); onlyOptions && !slices.Contains(files, "") {
		args = append(args, literal(l.existing(files)...)...)
	}
	return args, !slices.Contains(choices, "")
}

func narrowJest(l Line, tests []testreport.Test) ([]word, bool) {
	files := each(tests, func(t testreport.Test) string { return regexp.QuoteMeta(fileFilter(t)) })
	return selectByFileAndTitle(l, tests, files), true
}

func narrowVitest(l Line, tests []testreport.Test) ([]word, bool) {
	return selectByFileAndTitle(l, tests, each(tests, fileFilter)), true
}

// selectByFileAndTitle ends its options with one that takes a single value, so that none takes the files for its own.
func selectByFileAndTitle(l Line, tests []testreport.Test, files []string) []word {
	args := l.arguments()
	if !l.has("--passWithNoTests") {
		args = append(args, literal("--passWithNoTests")...)
	}
	titles := each(tests, func(t testreport.Test) string { return titlePattern(t.Name) })
	return slices.Concat(args, literal("-t", "(^| )("+strings.Join(titles, "|")+")$"), literal(files...))
}

// fileFilter is the end of a test's path, without the name of its project or a way up from the runner's folder.
func fileFilter(t testreport.Test) string {
	return strings.TrimLeft(t.Class[strings.LastIndex(t.Class, " ")+1:], "./-")
}

// titlePattern matches a test's name as runners join it: with spaces. A title may itself hold what looks like a separator.
func titlePattern(name string) string {
	return strings.ReplaceAll(regexp.QuoteMeta(name), testreport.Separator, " (> |› )?")
}

var mochaHook = regexp.MustCompile(`(^| > )"(before|after) (all|each)" hook.*`)

// narrowMocha selects all the tests of a group whose hook has failed.
func narrowMocha(l Line, tests []testreport.Test) ([]word, bool) {
	titles := each(tests, func(t testreport.Test) string {
		if mochaHook.MatchString(t.Name) {
			return titlePattern(mochaHook.ReplaceAllString(t.Name, ""))
		}
		return titlePattern(t.Name) + "$"
	})
	return append(l.arguments(), literal("--grep", "^ ?("+strings.Join(titles, "|")+")")...), !slices.Contains(titles, "")
}

var nodeOptionWithValue = regexp.MustCompile(`^(-r|-C|--require|--import|--(experimental-)?loader|--conditions|--env-file.*|--disable-warning|--tsconfig|` +
	`--test-(reporter.*|concurrency|timeout|.*-pattern|isolation|coverage-.*|global-setup))$`)

// narrowNode selects a test's outermost group, because a subtest runs only if the test around it does.
func narrowNode(l Line, tests []testreport.Test) ([]word, bool) {
	args := literal(each(tests, func(t testreport.Test) string {
		outermost, _, _ := strings.Cut(t.Name, testreport.Separator)
		return "--test-name-pattern=^" + regexp.QuoteMeta(outermost) + "($| > )"
	})...)
	// Node knows where a test was declared. After a build step, that may be a source which it cannot run.
	files := l.existing(each(tests, class))
	built := slices.ContainsFunc(l.before, func(c command) bool { return c.words[0].value != "export" })
	if len(files) == 0 || built {
		return append(args, l.arguments()...), true
	}
	for i, file := range files {
		files[i] = "./" + file
	}
	return slices.Concat(args, l.options(nodeOptionWithValue.MatchString), literal(files...)), true
}

func narrowCargo(l Line, tests []testreport.Test) ([]word, bool) {
	var args []word
	if !l.has("--no-fail-fast") {
		args = literal("--no-fail-fast")
	}
	args = append(args, l.arguments()...)
	if !l.has("--") {
		args = append(args, literal("--")...)
	}
	// The name of a documentation test is "FILE - ITEM", and a filter for it cannot hold a space.
	filters := each(tests, func(t testreport.Test) string { return t.Name[strings.LastIndex(t.Name, " ")+1:] })
	inDocs := slices.ContainsFunc(tests, func(t testreport.Test) bool { return strings.Contains(t.Name, ".") })
	if !inDocs && !l.has("--exact") {
		args = append(args, literal("--exact")...)
	}
	return append(args, literal(filters...)...), true
}
