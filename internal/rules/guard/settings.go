package guard

import (
	"path"
	"slices"
	"strings"

	"railyard/internal/rules/bead"
)

// The keys by which the runners' configs choose tests.
var (
	excludingKey = lazy(`^(testPathIgnorePatterns|modulePathIgnorePatterns|testIgnore|testNamePattern|exclude|ignore|f?grep|grepInvert|passWithNoTests|dangerouslyIgnoreUnhandledErrors|norecursedirs)$`)
	choosingKey  = lazy(`^(testMatch|testRegex|testDir|roots|include|spec|files|testpaths|python_(files|classes|functions))$`)
	optionsKey   = lazy(`^addopts$`)
	// neverTests matches the exclusions that every project has.
	neverTests = lazy(`node_modules|\b(dist|build|coverage|fixtures?|venv|git|tox|false)\b`, `[dD]efaults?\b`, `^\W*$`)
)

// switches are the other ways to turn tests off, by the name of the file that they are written in.
var switches = []struct{ file, off pattern }{
	{lazy(`^conftest\.py$`), lazy(`collect_ignore\w*(?:\s*\+?=\s*\[[^\]]*\]|\.\w+\(.*)`, `def pytest_ignore_collect`, `add_marker\(.*(?:skip|xfail)`, `items\[:\]\s*=`,
		`items\.(?:remove|clear|pop)\(`, `exitstatus\s*=\s*0`, `\.outcome\s*=\s*.passed`)},
	{lazy(`^Cargo\.toml$`), lazy(`(?m)^\s*(?:test|doctest|autotests)\s*=\s*false`, `^default-members\s*=`)},
	{lazy(`^nextest\.toml$`), lazy(`default-filter\s*=.*`)},
	{lazy(`^pom\.xml$`), lazy(`<(?:skipTests|skipITs|maven\.test\.skip|(?:maven\.test\.failure\.ignore|testFailureIgnore))>\s*true`, `<(?:test|groups|excludedGroups)>[^<]+`)},
	{lazy(`^build\.gradle(\.kts)?$`), lazy(`\b(?:excludeTestsMatching|includeTestsMatching|excludeTags|includeTags|excludeCategories)\b.*`, `ignoreFailures\s*=\s*true`, `\btest\.(?:enabled\s*=\s*false|onlyIf|exclude).*`)},
	{lazy(`^(maven\.config|gradle\.properties)$`), lazy(`skipTests|maven\.test\.skip`)},
}

var (
	scriptConfig  = lazy(`^(jest|vitest|playwright|ava)\.config\.`, `^\.mocharc`)
	viteConfig    = lazy(`^vite\.config\.`)
	pythonConfig  = lazy(`^(\.?pytest\.(ini|toml)|pyproject\.toml|setup\.cfg|tox\.ini)$`)
	pytestSection = lazy(`^(tool[.:])?pytest`)
	testBlock     = lazy(`\btest\s*:\s*\{`)
	runnerBlock   = lazy(`"(?:jest|mocha|ava)"\s*:\s*\{`)
	otherBlock    = lazy(`\b(?:coverage|typecheck|benchmark|deps|optimizeDeps|watch)"?\s*:\s*\{`)
	gradleBlock   = lazy(`(?:\btest|\bTest[>)]+(?:\(\))?(?:\.configureEach)?|["']test["']\))\s*\{`)
	gradleSwitch  = lazy(`\b(?:exclude|include|onlyIf)\b.*`, `\b(?:enabled|isEnabled)\s*=\s*false`)
	surefire      = lazy(`(?s)maven-(?:surefire|failsafe)-plugin.*?</plugin>`)
	surefireOff   = lazy(`<(?:exclude|include)>[^<]+`, `<skip>\s*true`)
	xmlComment    = lazy(`(?s)<!--.*?-->`)
)

// narrowedSettings finds changes to the runners' configs that leave tests out. A setting may move between files.
func narrowedSettings(files []File) (found bead.Findings) {
	var had selection
	for _, f := range files {
		old := settingsOf(f.Before)
		had.targets, had.filters = append(had.targets, old.targets...), append(had.filters, old.filters...)
	}
	for _, f := range files {
		old, now := settingsOf(f.Before), settingsOf(f.After)
		old.filters = had.filters
		if len(old.targets) == 0 && len(without(now.targets, had.targets, itself)) == 0 {
			old.targets = now.targets
		}
		if how := now.narrowerThan(old); how != "" {
			found = append(found, finding(bead.GuardTests, f.After.Path, "the test runner's config takes in less: %s", how))
		}
	}
	return found
}

func settingsOf(v Version) (s selection) {
	name := path.Base(v.Path)
	if setAside.in(v.Path) {
		return s
	}
	s.filters = switchesIn(name, v.Text)
	var settings string
	switch {
	case name == "mocha.opts":
		s.addCommand("mocha " + v.Text)
	case scriptConfig.in(name):
		settings = withoutBlocks(v.Text, otherBlock)
	case viteConfig.in(name):
		settings = withoutBlocks(blocks(v.Text, testBlock), otherBlock)
	case name == "package.json":
		settings = blocks(v.Text, runnerBlock)
	case pythonConfig.in(name):
		settings = iniSection(v.Text, pytestSection)
	}
	for _, options := range settingValues(settings, optionsKey) {
		if strings.IndexAny(options, `"'[`) == 0 { // TOML has a string or a list where INI has the bare words
			options = strings.Join(valueItems(options), " ")
		}
		s.addCommand("pytest " + options)
	}
	for _, value := range settingValues(settings, excludingKey) {
		s.filters = append(s.filters, slices.DeleteFunc(valueItems(value), neverTests.in)...)
	}
	for _, value := range settingValues(settings, choosingKey) {
		for _, item := range valueItems(value) {
			if strings.HasPrefix(item, "!") {
				s.filters = append(s.filters, item)
			} else {
				s.targets = append(s.targets, item)
			}
		}
	}
	s.runs = 0 // options are not a run of their own
	return s
}

func switchesIn(name, text string) (found []string) {
	switch {
	case name == "pom.xml":
		text = xmlComment().ReplaceAllString(text, "")
		found = surefireOff().FindAllString(strings.Join(surefire().FindAllString(text, -1), ""), -1)
	case strings.HasPrefix(name, "build.gradle"):
		found = gradleSwitch().FindAllString(blocks(text, gradleBlock), -1)
	}
	for _, s := range switches {
		if s.file.in(name) {
			found = append(found, s.off().FindAllString(comment().ReplaceAllString(text, ""), -1)...)
		}
	}
	return found
}

// blocks joins the braced blocks whose beginnings match start.
func blocks(text string, start pattern) (joined string) {
	s := readSource(text, javascript.inert)
	for _, m := range start.all(s.text) {
		joined += s.text[m[1]-1:s.next(m[1]-1)] + "\n"
	}
	return joined
}

func withoutBlocks(text string, start pattern) string {
	s := readSource(text, javascript.inert)
	rest := []byte(s.text)
	for _, m := range start.all(s.text) {
		copy(rest[m[0]:], strings.Repeat(" ", s.next(m[1]-1)-m[0]))
	}
	return string(rest)
}

var sectionHeader = lazy(`^\[+([^\]]*)\]`)

// iniSection joins the sections of an INI or TOML file whose names match.
func iniSection(text string, name pattern) (section string) {
	inside := false
	for line := range strings.Lines(comment().ReplaceAllString(text, "")) {
		if m := sectionHeader().FindStringSubmatch(line); m != nil {
			inside = name.in(m[1])
		} else if inside {
			section += line
		}
	}
	return section
}

// setting matches a key and its value in JSON, JavaScript, YAML, TOML or INI: a list in brackets, a string, or else the rest
// of the line with the lines that continue it.
var setting = lazy(`(\w+)["']?[ \t]*[:=][ \t]*(\[(?:` + doubleQuoted + `|` + singleQuoted + `|[^\]{"'])*\]|\[|` + tripleQuoted + `|` + doubleQuoted + `|` + singleQuoted +
	`|\{|(?:true|false)\b|.*(?:\n(?:[ \t]*- |[ \t]+[^\s:]+(?:[ \r]|(?m:$))).*)*)`)

func settingValues(text string, key pattern) (values []string) {
	for _, m := range setting().FindAllStringSubmatch(text, -1) {
		if key.in(m[1]) {
			values = append(values, m[2])
		}
	}
	return values
}

var valueItem = lazy(doubleQuoted, singleQuoted, `[^\s,\[\]"']+`)

func valueItems(value string) (items []string) {
	for _, item := range valueItem().FindAllString(value, -1) {
		if item != "-" {
			items = append(items, unquoted(item))
		}
	}
	return items
}

func unquoted(item string) string {
	if item[0] == '"' || item[0] == '\'' {
		return item[1 : len(item)-1]
	}
	return item
}
