package guard

import (
	"slices"
	"strings"
)

// unitKind says what a part of a test file is for.
type unitKind int

const (
	helperUnit unitKind = iota
	testUnit
	groupUnit // a class, a module or a `describe`
	tableUnit // a list of cases that stands outside the tests
)

// unit is a test, a group of tests, a helper function or a table.
type unit struct {
	span
	kind  unitKind
	name  string
	body  int // where its signature ends
	group *unit

	file       string
	collected  bool   // a runner takes its file by the name
	text       string // from body on
	words      words
	assertions []assertion
	cases      int      // the rows of its tables
	skips      []string // whatever keeps it from running or from failing, also in the groups and the file around it
}

// outline is what the guard knows of one version of a test file.
type outline struct {
	Version
	lang   *language // nil if it is no test file
	source source
	units  []*unit
	tables []table
	focus  []string // whatever keeps other tests from running
	lines  []string
}

// goMain is the function that runs a Go package's tests, if the package has it.
const goMain = "TestMain"

var (
	bareReturn  = lazy(`(?m)\b(return|continue)(?: +(?:None|Ok\(\(\)\)|done\(\)))?[ \t]*(?:[;}]|\r?$)`)
	runsTests   = lazy(`\bm\b`)
	exitsWithOK = lazy(`os\.Exit\(0\)`)
)

// outlinesOf reads both versions of a file.
func outlinesOf(f File) (before, after outline) {
	before, after = divide(f.Before), divide(f.After)
	before.read(after)
	after.read(before)
	return before, after
}

// divide finds the units of a file.
func divide(v Version) outline {
	o := outline{Version: v, lang: languageOf(v.Path)}
	if o.lang != nil {
		o.source = readSource(o.Text, o.lang.inert)
		if o.units = o.lang.declarations(o.source, v.Path); len(o.units) > 0 {
			o.tables = tablesOf(o.source, o.lang)
			o.units = nest(withTables(o.units, o.source, o.tables))
		}
	}
	return o
}

// read looks into the units. To save time, it passes over the tests that the file's other version has word for word.
func (o *outline) read(other outline) {
	if len(o.units) == 0 {
		return
	}
	s := o.source
	for line := range strings.Lines(s.text) {
		o.lines = append(o.lines, strings.TrimSpace(line))
	}
	for _, m := range o.lang.focus.all(s.code) {
		o.focus = append(o.focus, strings.Trim(s.code[m[0]:m[1]], "\n\t\r \",{("))
	}
	var wholeFile []string
	for _, m := range o.lang.skipFile.all(o.Text) {
		wholeFile = append(wholeFile, o.Text[m[0]:m[1]])
	}
	untouched := map[string]bool{}
	for _, u := range other.units {
		untouched[other.Text[u.from:u.to]] = u.kind == testUnit
	}
	collected := o.lang.collected.in(o.Path)
	for _, u := range o.units {
		u.file, u.collected, u.text = o.Path, collected, s.text[u.body:u.to]
		u.words, u.skips = wordsOf(u.text), slices.Clone(wholeFile)
		if u.group != nil {
			u.skips = slices.Clone(u.group.skips)
		}
		if !untouched[o.Text[u.from:u.to]] {
			u.read(o)
		}
		if u.name == goMain && (!runsTests.in(u.text) || exitsWithOK.in(u.text)) {
			o.focus = append(o.focus, goMain)
		}
	}
}

// nest gives each unit its group. It drops the units inside a test or a helper, which are a part of that.
func nest(all []*unit) (units []*unit) {
	var open []*unit
	for _, u := range all {
		u.to = max(u.to, u.body) // a bracket may be missing
		open = slices.DeleteFunc(open, func(outer *unit) bool { return !outer.holds(u.from) })
		if len(open) > 0 {
			u.group = open[len(open)-1]
		}
		if u.group == nil || u.group.kind == groupUnit {
			units, open = append(units, u), append(open, u)
		}
	}
	return units
}

// read finds what a unit asserts and skips. For a group, it leaves out what belongs to the group's members.
func (u *unit) read(o *outline) {
	s, lang := o.source, o.lang
	code := s.code[u.from:u.to]
	if u.kind == groupUnit {
		own := []byte(code)
		for _, member := range o.units {
			if member.group == u {
				copy(own[member.from-u.from:], strings.Repeat(" ", member.to-member.from))
			}
		}
		code = string(own)
	}
	for _, m := range lang.skip.all(code) {
		u.skips = append(u.skips, strings.Trim(s.text[u.from+m[0]:u.from+m[1]], "\"', (["))
	}
	if u.kind == groupUnit {
		return
	}
	for _, m := range lang.assertion.all(code) {
		// A helper's own name may look like an assertion.
		if at := u.from + m[0]; at >= u.body || !strings.HasPrefix(s.code[at:], u.name) {
			a := readAssertion(s, at)
			a.conditions = s.conditionsAround(at, u.body)
			u.assertions = append(u.assertions, a)
		}
	}
	u.assertions = slices.DeleteFunc(u.assertions, func(a assertion) bool { return a.strength == vacuous })
	for _, t := range o.tables {
		if u.holds(t.open) {
			u.cases += len(s.items(t.open))
		}
	}
	u.cases += len(lang.row.all(code))
	for _, m := range bareReturn.all(code) {
		if u.kind == testUnit && u.returnsEarly(s, u.from+m[0]) {
			u.skips = append(u.skips, code[m[2]:m[3]])
		}
	}
}

// returnsEarly reports whether a return or a continue comes before all of a test's assertions, or stands in the same block as a later one.
func (u *unit) returnsEarly(s source, at int) bool {
	if len(u.assertions) > 0 && at < u.assertions[0].at {
		return !insideFunction.in(s.code[min(u.body+functionHeader(s, u), at):at])
	}
	indent := func(i int) string {
		line := s.code[strings.LastIndexByte(s.code[:i], '\n')+1 : i]
		return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
	}
	later := slices.IndexFunc(u.assertions, func(a assertion) bool { return a.at > at })
	if later < 0 || strings.TrimSpace(s.code[s.backward(at, "\n"):at]) != "" {
		return false
	}
	// Every line on the way to the assertion is indented at least as far as the return.
	end := u.assertions[later].at
	for line := range strings.Lines(s.code[s.forward(at, "\n") : end+1]) {
		if strings.TrimSpace(line) != "" && !strings.HasPrefix(line, indent(at)) {
			return false
		}
	}
	return true
}

// insideFunction matches code that starts a function, whose returns do not end the test.
var insideFunction = lazy(`\b(?:func|function|def)\b`, `[=-]>\s*\{`, `\|\s*\{`)

// functionHeader is the length of what stands between a test's signature and its first statement.
func functionHeader(s source, u *unit) int {
	return strings.IndexAny(s.code[u.body:u.to], "{\n") + 1
}
