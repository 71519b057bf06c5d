package testreport

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
)

var (
	goPackageEnd = regexp.MustCompile(`^(ok  |FAIL|\?   )\t(\S+)(.*)$`)
	goTestEnd    = regexp.MustCompile(`^ *--- (PASS|FAIL|SKIP): (\S+) \([\d.]+s\)$`)
	goTestGoesOn = regexp.MustCompile(`^=== (?:RUN|CONT|NAME|PAUSE) +(\S*)$`)
	goBuildStart = regexp.MustCompile(`^# \[?\S+( \[\S+\])?$`)
	goBuildLine  = regexp.MustCompile(`^(\S+\.\w+:\d+|\t|package |vet: )`)
	goPanic      = regexp.MustCompile(`^panic: .*\[recovered`)
)

func readGo(lines []string) Report {
	var report Report
	var block, builds []string
	building, buildFailed := false, false
	for _, line := range goEventsAsText(lines) {
		// The compiler's errors come when they are found, and not with their package's result.
		building = goBuildStart.MatchString(line) || building && goBuildLine.MatchString(line)
		switch m := (matcher{line: line}); {
		case building:
			builds = append(builds, line)
		case m.is(goPackageEnd):
			buildFailed = buildFailed || strings.HasSuffix(line, " failed]")
			report.Add(readGoPackage(m.groups[2], block, line))
			block = nil
		default:
			block = append(block, line)
		}
	}
	if buildFailed {
		report.Other = paragraphs(dedent(builds), report.Other)
	}
	return report
}

// goEventsAsText turns the events of `go test -json` into the output of `go test -v`. Other lines stay as they are.
func goEventsAsText(lines []string) []string {
	var text []string
	byPackage := map[string][]string{}
	for _, line := range lines {
		var event struct{ Action, Package, Test, Output string }
		if !strings.HasPrefix(line, `{"`) || json.Unmarshal([]byte(line), &event) != nil || event.Action == "" {
			text = append(text, line)
			continue
		}
		if event.Test != "" && event.Output != "" {
			byPackage[event.Package] = append(byPackage[event.Package], "=== NAME "+event.Test+"\n")
		}
		byPackage[event.Package] = append(byPackage[event.Package], event.Output)
		if event.Test == "" && slices.Contains([]string{"pass", "fail", "skip", "build-fail"}, event.Action) {
			text = slices.AppendSeq(text, strings.SplitSeq(strings.Join(byPackage[event.Package], ""), "\n"))
			delete(byPackage, event.Package)
		}
	}
	return text
}

// goPackage is what the tests of one package printed.
type goPackage struct {
	passed, failed []string
	outputs        map[string][]string // by test
	loose          []string            // what no test has claimed so far
	verbose        bool
	ended          bool // the test program got to its end, or a test's panic ended it
}

func (p *goPackage) read(lines []string) {
	current := ""
	for _, line := range lines {
		switch m := (matcher{line: line}); {
		case m.is(goTestGoesOn):
			p.verbose, current = true, m.groups[1]
		case m.is(goTestEnd):
			current = m.groups[2]
			p.record(m.groups[1], current)
		case line == "FAIL" || line == "PASS":
			p.ended, current = true, ""
		case current != "" && (p.verbose || p.ended || strings.HasPrefix(line, "    ") || m.is(goPanic)):
			p.ended = p.ended || m.is(goPanic)
			p.outputs[current] = append(p.outputs[current], line)
		default:
			// Without -v, what a test prints comes before the line that names it.
			p.loose, current = append(p.loose, line), ""
		}
	}
	if !p.ended && p.verbose {
		p.loose = append(p.loose, p.outputs[current]...)
	}
}

func (p *goPackage) record(result, test string) {
	switch result {
	case "PASS":
		p.passed = append(p.passed, test)
	case "FAIL":
		p.failed = append(p.failed, test)
		if !p.verbose {
			p.outputs[test], p.loose = append(p.outputs[test], p.loose...), nil
		}
	}
}

func readGoPackage(name string, lines []string, result string) Report {
	p := goPackage{outputs: map[string][]string{}}
	p.read(lines)
	var r run
	for _, test := range p.passed {
		r.passed = append(r.passed, Test{name, test})
	}
	if strings.HasPrefix(result, "FAIL") {
		p.addFailures(&r, name)
		if !p.ended || len(p.failed) == 0 {
			r.openOther(append(p.loose, result)...)
		}
	}
	report := r.finish(GoTest, len(p.passed), 0)
	report.Uncounted = !p.verbose && !strings.Contains(result, "[no test")
	return report
}

// addFailures leaves out a test that has a failed subtest, and gives its output to the first of those.
func (p *goPackage) addFailures(r *run, name string) {
	isParent := map[string]bool{}
	for _, test := range p.failed {
		for _, parent := range goParents(test) {
			isParent[parent] = true
		}
	}
	for _, test := range p.failed {
		if isParent[test] {
			continue
		}
		s := r.open(Test{name, test}, "")
		for _, owner := range append(goParents(test), test) {
			s.lines = append(s.lines, p.outputs[owner]...)
			delete(p.outputs, owner)
		}
	}
}

func goParents(test string) (parents []string) {
	for i, c := range test {
		if c == '/' {
			parents = append(parents, test[:i])
		}
	}
	return parents
}
