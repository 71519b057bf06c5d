package guard

import (
	"slices"
	"strings"
)

// The functions here find the tests, groups and helpers of a file, in the order in which they start.

var (
	goFunction = lazy(`(?m)^func\s+(?:\([^)]*\)\s*)?(\w+)`)
	goTestName = lazy(`^(Test|Fuzz|Example)($|[^a-z])`)
)

func goDeclarations(s source, _ string) (units []*unit) {
	for _, m := range goFunction.all(s.code) {
		u := s.braced(m[0], m[2], m[3])
		if goTestName.in(u.name) && u.name != goMain {
			u.kind = testUnit
		}
		units = append(units, u)
	}
	return units
}

// braced returns a helper that starts at from, and ends with the first braces or semicolon after its name.
func (s source) braced(from, nameStart, nameEnd int) *unit {
	open := s.forward(nameEnd, "{;")
	return &unit{kind: helperUnit, name: s.code[nameStart:nameEnd], span: span{from, s.next(open)}, body: open}
}

// annotated is braced for a declaration that starts with its annotations and modifiers, which it also returns.
func (s source) annotated(nameStart, nameEnd int) (u *unit, header string) {
	u = s.braced(s.backward(nameStart, ";}"), nameStart, nameEnd)
	return u, s.code[u.from:nameStart]
}

var (
	javaDeclaration = lazy(`(?:^|\s)(class|void)\s+(\w+)`)
	javaTestMark    = lazy(`@(\w+\.)*(Test|ParameterizedTest|RepeatedTest|TestTemplate|Property)\b`)
	javaSetUp       = lazy(`@Before`)
)

func javaDeclarations(s source, _ string) (units []*unit) {
	isJUnit3 := strings.Contains(s.code, "extends TestCase")
	for _, m := range javaDeclaration.all(s.code) {
		u, header := s.annotated(m[4], m[5])
		switch {
		case s.code[m[2]:m[3]] == "class":
			u.kind = groupUnit
		case javaSetUp.in(header):
			continue // what it skips, it skips for the whole class
		case strings.Contains(header, "private "):
		case javaTestMark.in(header), isJUnit3 && strings.HasPrefix(u.name, "test"):
			u.kind = testUnit
		}
		units = append(units, u)
	}
	return units
}

var (
	rustDeclaration = lazy(`\b(fn|mod)\s+(\w+)`, `(?m:^\w*test\w*!\(\s*(\w+))`)
	rustTestMark    = lazy(`#\[(\w+::)*(test|rstest|test_case|quickcheck)\b`)
	rustTestPath    = lazy(`(^|/)tests?(/|\.rs$)`)
)

func rustDeclarations(s source, file string) (units []*unit) {
	var testModule span
	for _, m := range rustDeclaration.all(s.code) {
		if m[6] >= 0 { // a project's own macro, which makes one test
			units = append(units, &unit{kind: testUnit, name: s.code[m[6]:m[7]], span: span{s.backward(m[0], ";}"), s.next(s.forward(m[0], "("))}, body: m[7]})
			continue
		}
		u, header := s.annotated(m[4], m[5])
		isModule, forTests := s.code[m[2]:m[3]] == "mod", strings.Contains(header, "cfg(test)") || rustTestPath.in(file)
		switch {
		case isModule && forTests && strings.HasSuffix(s.code[:u.to], ";"):
			u.kind, u.name = testUnit, "mod "+u.name // without this line, the tests in the module's file do not run
		case isModule:
			u.kind = groupUnit
			if forTests && !testModule.holds(u.from) {
				testModule = u.span
			}
		case rustTestMark.in(header):
			u.kind = testUnit
		case !forTests && !testModule.holds(u.from):
			continue // the product's own code
		}
		units = append(units, u)
	}
	return units
}

var (
	pythonDeclaration = lazy(`^(?:async\s+)?(def|class)\s+(\w+)(\(\s*\w)?`)
	pythonSetUp       = lazy(`^(setUp|setup)`)
)

func pythonDeclarations(s source, _ string) (units []*unit) {
	type block struct {
		*unit
		indent int
	}
	var open []block
	decorated := -1 // where the decorators before this line start
	for from, to := 0, 0; from < len(s.code); from = to + 1 {
		to = s.forward(from, "\n")
		line := strings.TrimLeft(s.code[from:to], " \t\r")
		if line == "" {
			continue
		}
		indent := to - from - len(line)
		open = slices.DeleteFunc(open, func(b block) bool { return b.indent >= indent })
		if decorated < 0 {
			decorated = from
		}
		if m := pythonDeclaration().FindStringSubmatch(line); m != nil && !pythonSetUp.in(m[2]) {
			u := &unit{kind: helperUnit, name: m[2], span: span{from: decorated}, body: s.forward(from, ":")}
			switch {
			case m[1] == "class" && (strings.HasPrefix(u.name, "Test") || m[3] != ""):
				u.kind = groupUnit
			case m[1] == "def" && strings.HasPrefix(u.name, "test") && !strings.Contains(s.code[decorated:from], "fixture"):
				u.kind = testUnit
			}
			units, open = append(units, u), append(open, block{u, indent})
		}
		for _, b := range open {
			b.to = to
		}
		if line[0] != '@' {
			decorated = -1
		}
	}
	return units
}

var (
	scriptDeclaration = lazy(`(?:^|[^\w.$])([xf]?(?:it|test|specify|describe|context|suite)(?:\.\w+|\[[^\]]*\])*)\s*(?:`+"`"+` *"\s*)?\(`, `(?m:^(?:export\s+)?(?:async\s+)?function\s+(\w+))`)
	scriptGroup       = lazy(`describe|context|suite`)
	scriptNoTest      = lazy(`\.(before|after|step|use|extend|set|configure)`)
)

func scriptDeclarations(s source, _ string) (units []*unit) {
	for _, m := range scriptDeclaration.all(s.code) {
		if m[4] >= 0 {
			units = append(units, s.braced(m[0], m[4], m[5]))
			continue
		}
		callee, call := s.code[m[2]:m[3]], m[1]-1
		if strings.HasPrefix(s.code[s.next(call):], "(") { // as in it.each(cases)(title, body)
			call = s.next(call)
		}
		arguments := s.items(call)
		isPlanned := len(arguments) == 1 && strings.ContainsAny(arguments[0][:1], "'\"`") // as in it.todo(title)
		if len(arguments) < 2 && !isPlanned || scriptNoTest.in(callee) {
			continue
		}
		u := &unit{kind: testUnit, name: strings.Trim(arguments[0], "'\"`"), span: span{m[2], s.next(call)}, body: s.forward(call+1, ",")}
		if scriptGroup.in(callee) {
			u.kind = groupUnit
		}
		units = append(units, u)
	}
	return units
}
