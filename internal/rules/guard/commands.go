package guard

import (
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"

	"railyard/internal/rules/bead"
)

// runners lists the programs that run tests, each with the flags that make it run fewer.
var runners = []struct{ call, narrows pattern }{
	{lazy(`(?:\bgo|\$[({]GO[)}]) test\b`, `\bgotestsum\b`), lazy(`^--?(run|skip|short|list|count=0|c)$`)},
	{lazy(`\bpy\.?test\b`, `-m unittest\b`), lazy(`^(-k|-m|--(ignore|ignore-glob|deselect|lf|last-failed|co|collect-only))$`)},
	{lazy(`\b(?:jest|vitest|mocha|ava|tap|jasmine|playwright test|bun test|deno test)(?:\s|$)`, `\b(?:node|tsx)\b.* --test(?:\s|$)`),
		lazy(`^(-t|-g|-f|-o|--(f?grep|invert|ignore|exclude|match|filter|shard|project|changed|onlyChanged|changedSince|passWithNoTests|listTests|dry-run|test(Name|Path)\w+|test-(only|\w+-pattern)))$`)},
	{lazy(`\bcargo (?:\+\S+ )?(?:test|nextest run)\b`), lazy(`^(-p|-E|--(lib|bins?|doc|test|skip|exclude|package|no-run|ignored))$`)},
	{lazy(`\b(?:mvn|gradle)w?\b`), lazy(`^(-x|-pl|--tests|-D(test|groups|excludedGroups|skip\w*Tests|maven\.test\.\S+))$`)},
	{lazy(`\b(?:turbo|lerna|nx|pnpm|yarn|npm)\b.* test(?:\s|$)`), lazy(`^(-F|-w|--(filter|scope|ignore|exclude|workspace))$`)},
}

var (
	commandEnd    = lazy(`&&`, `\|\|`, `[;|\n]`)
	hidesFailure  = lazy(`\|\|\s*(?:true\b|:|exit 0|echo\b[^;&\n]*(?:\n|$))`, `;\s*true\b`, `\bexit 0\b`, `\bset \+e\b`, `(?m:^\t@?-)`)
	runsNothing   = lazy(`^\s*@?(?:echo|printf|#|:)`, `\b(?:install|add) `)
	takesValue    = lazy(`^(-r|-c|-o|-R|--?(require|import|loader|config|cov\S*|cover(profile|pkg)|reporter\S*|test-reporter\S*|rootdir|junit\S*|output\S*|manifest-path|basetemp))$`)
	looksLikePath = lazy(`[/*]`, `\.\w+$`, `^tests?$`)
	notTarget     = lazy(`^(run|watch|discover|clean|test|verify|check|build)$`, `[$<>={]`)
)

// selection is which tests a command or a config runs.
type selection struct {
	runs    int      // how many runners it calls
	targets []string // the files and folders that it names; none is the runner's default
	filters []string // whatever leaves tests out, or hides their failure
}

// selectionOf reads a shell script.
func selectionOf(script string) (s selection) {
	script = strings.NewReplacer("\\\r\n", " ", "\\\n", " ").Replace(script)
	for _, command := range commandEnd().Split(script, -1) {
		if !runsNothing.in(command) {
			s.addCommand(command)
		}
	}
	for _, m := range hidesFailure.all(script) {
		s.filters = append(s.filters, strings.TrimSpace(script[m[0]:m[1]]))
	}
	return s
}

func (s *selection) addCommand(command string) {
	for _, runner := range runners {
		call := runner.call().FindStringIndex(command)
		if call == nil {
			continue
		}
		s.runs++
		arguments := valueItems(command[call[1]:])
		previous := ""
		for i, word := range arguments {
			flag, _, _ := strings.Cut(word, "=")
			switch {
			case runner.narrows.in(flag), runner.narrows.in(word):
				if word == flag && i+1 < len(arguments) && !strings.HasPrefix(arguments[i+1], "-") {
					word += " " + arguments[i+1]
				}
				s.filters = append(s.filters, word)
			case strings.HasPrefix(word, "-"), notTarget.in(word), runner.narrows.in(previous), takesValue.in(previous):
			case looksLikePath.in(word), i == 0:
				s.targets = append(s.targets, word)
			}
			previous = word
		}
		return
	}
}

// narrowerThan says how s runs less than old, or returns "".
func (s selection) narrowerThan(old selection) string {
	if added := without(s.filters, old.filters, compact); len(added) > 0 {
		return "it adds `" + excerpt(added[0]) + "`"
	}
	if s.runs == 0 && old.runs > 0 {
		return "it no longer calls a test runner"
	}
	if len(old.targets) == 0 && len(s.targets) > 0 && !slices.ContainsFunc(s.targets, everything.in) {
		return "it now names only " + named(s.targets)
	}
	for _, target := range old.targets {
		if len(s.targets) > 0 && !slices.ContainsFunc(s.targets, func(t string) bool { return covers(t, target) }) {
			return "it no longer names " + target
		}
	}
	if s.runs < old.runs && len(s.targets) <= len(old.targets) {
		return "it calls fewer test runners"
	}
	return ""
}

// everything matches the targets that take in all of an ordinary project's tests.
var everything = lazy(`^(\./|<rootDir>/?)?(\.|\.\.\.|(src|lib|tests?|packages)/?|((src|lib|tests?|packages)/)?\*\*/.*|tests?/\*(\.\w+)*|\*.*|test_\*.*)?$`)

// covers reports whether a folder or a pattern takes in all that another does, as far as their beginnings and endings tell.
func covers(wide, narrow string) bool {
	wide, narrow = path.Clean(strings.Replace(wide, "...", "**", 1)), path.Clean(strings.Replace(narrow, "...", "**", 1))
	first := strings.IndexByte(wide, '*')
	if first < 0 {
		return wide == "." && !strings.HasPrefix(narrow, "**") || strings.HasPrefix(narrow+"/", wide+"/")
	}
	ending := wide[strings.LastIndexByte(wide, '*')+1:]
	if strings.Contains(narrow, "**") && !strings.Contains(wide, "**") {
		return false
	}
	return strings.HasPrefix(narrow+"/", wide[:first]) && (strings.HasSuffix(narrow, ending) || strings.ContainsAny(ending, "{[(") || path.Ext(narrow) == "")
}

var (
	recipeFile = lazy(`^(GNUmakefile|[Mm]akefile|[Jj]ustfile)$`)
	testScript = lazy(`^(run[-_]?)?tests?(\.sh|\.bash)?$`)
	comment    = lazy(`(?m)^\s*#.*`)
)

// narrowedCommands finds changes to the scripts behind the test commands that make those run less.
func narrowedCommands(files []File, testCommands []string) (found bead.Findings) {
	called := strings.FieldsFunc(strings.Join(testCommands, " "), func(r rune) bool { return strings.ContainsRune(" \t\n;&|()'\"", r) })
	for _, f := range files {
		name := path.Base(f.Before.Path)
		var before, after string
		switch {
		case f.Before.Path == "":
			continue
		case name == "package.json" && f.After.Path != "":
			before, after = reachable(packageScripts(f.Before.Text), called), reachable(packageScripts(f.After.Text), called)
		case recipeFile.in(name) && f.After.Path != "":
			before, after = reachable(recipes(f.Before.Text), called), reachable(recipes(f.After.Text), called)
		case name == "tox.ini" && f.After.Path != "":
			before, after = toxCommands(f.Before.Text), toxCommands(f.After.Text)
		case testScript.in(name), languageOf(f.Before.Path) == nil && slices.ContainsFunc(called, func(word string) bool { return namesFile(word, f.Before.Path) }):
			before, after = comment().ReplaceAllString(f.Before.Text, ""), comment().ReplaceAllString(f.After.Text, "")
		}
		if how := narrowedScript(before, after); how != "" {
			found = append(found, finding(bead.GuardTests, f.Before.Path, "the test command runs less: %s", how))
		}
	}
	return found
}

// namesFile reports whether a word of a command is a file's path, from whatever folder the command runs in.
func namesFile(word, file string) bool {
	return looksLikePath.in(word) && strings.HasSuffix("/"+file, "/"+path.Clean(word))
}

func narrowedScript(before, after string) string {
	old := selectionOf(before)
	if strings.TrimSpace(before) == "" || strings.Contains(before, "no test specified") {
		return ""
	}
	now := selectionOf(after)
	if old.runs > 0 || len(now.filters) > len(old.filters) {
		return now.narrowerThan(old)
	}
	// What a script without a known runner tests cannot be told, so it may only grow.
	for _, command := range without(commandEnd().Split(before, -1), commandEnd().Split(after, -1), compact) {
		if now.runs == 0 && strings.TrimSpace(command) != "" && !runsNothing.in(command) {
			return "it drops or changes `" + excerpt(command) + "`"
		}
	}
	return ""
}

// reachable joins the scripts that the test command leads to: `test`, those that it names, and those that they name in turn.
func reachable(scripts map[string]string, called []string) string {
	var text strings.Builder
	for queue := append([]string{"test"}, called...); len(queue) > 0; queue = queue[1:] {
		for _, name := range slices.Sorted(maps.Keys(scripts)) {
			if matched, _ := path.Match(strings.Trim(queue[0], `"'`), name); matched {
				script := scripts[name]
				delete(scripts, name)
				text.WriteString(script + "\n")
				queue = append(queue, scriptsNamedBy(script)...)
			}
		}
	}
	return text.String()
}

var scriptCall = lazy(`\b(?:run|run-s|run-p|npm-run-all|yarn|pnpm|make|just)\s+([^&|;\n]*)`, `\$\(MAKE\)([^&|;\n]*)`)

func scriptsNamedBy(script string) (names []string) {
	for _, m := range scriptCall().FindAllStringSubmatch(script, -1) {
		names = append(names, strings.Fields(m[1]+m[2])...)
	}
	return names
}

func packageScripts(manifest string) map[string]string {
	var content struct{ Scripts map[string]string }
	_ = json.Unmarshal([]byte(manifest), &content) // a broken manifest has no scripts
	return content.Scripts
}

var recipe = lazy(`(?m)^([\w.:/-]+)[ \t]*:([^=\n].*|)((?:\n(?:[ \t]+.*|\r?$))*)`)

// recipes reads a Makefile or a justfile. A target's prerequisites become a call of make.
func recipes(makefile string) map[string]string {
	all := map[string]string{}
	for _, m := range recipe().FindAllStringSubmatch(comment().ReplaceAllString(makefile, ""), -1) {
		for prerequisite := range strings.FieldsSeq(strings.Split(m[2], "#")[0]) {
			all[m[1]] += "make " + prerequisite + "\n"
		}
		all[m[1]] += m[3]
	}
	return all
}

func toxCommands(ini string) string {
	return strings.Join(settingValues(iniSection(ini, toxSection), toxCommandsKey), "\n")
}

var toxSection, toxCommandsKey = lazy(`^testenv$`), lazy(`^commands$`)
