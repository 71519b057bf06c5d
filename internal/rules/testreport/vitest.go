package testreport

import (
	"regexp"
	"strings"
)

var (
	vitestPart    = regexp.MustCompile(`^⎯+ +(Failed Suites|Failed Tests|Unhandled Errors)`)
	vitestTitle   = regexp.MustCompile(`^ FAIL +(.+?) > (.+)$`)
	vitestPrinted = regexp.MustCompile(`^std(?:out|err) \| (.+?) > (.+)$`)
	vitestRule    = regexp.MustCompile(`^⎯+(\[\d+/\d+\]⎯*)?$`)
	vitestEnd     = regexp.MustCompile(`^ {6}Tests  (.*\(\d+\)|no tests)$`)
)

func readVitest(lines []string) Report {
	var report Report
	var r run
	var sharing []*section // tests that failed with the same error, which is printed once after all their titles
	var printing *section
	part, printed := "", map[Test]*section{}
	for _, line := range lines {
		switch m := (matcher{line: line}); {
		case m.is(vitestEnd):
			for _, s := range r.sections {
				if p := printed[Test{s.file, s.test.Name}]; p != nil {
					s.lines = append(s.lines, p.lines...)
				}
			}
			n := counts(m.groups[1])
			report.Add(r.finish(Vitest, n["passed"], n["failed"]))
			part, sharing, printed = "", nil, map[Test]*section{}
		case m.is(vitestPart):
			part, sharing = m.groups[1], nil
			if part != "Failed Tests" {
				sharing = []*section{r.openOther()}
			}
		case part == "" && m.is(vitestPrinted):
			test := Test{lastWord(m.groups[1]), m.groups[2]}
			if printed[test] == nil {
				printed[test] = &section{}
			}
			printing = printed[test]
		case part == "" && line == "":
			printing = nil
		case part == "":
			printing.add(line)
		case part == "Failed Tests" && m.is(vitestTitle):
			file := strings.Join(strings.Fields(m.groups[1]), " ")
			sharing = append(sharing, r.open(Test{file, m.groups[2]}, lastWord(file)))
		case part == "Failed Tests" && m.is(vitestRule) || strings.HasPrefix(line, " Test Files "):
			sharing = nil
		case !m.is(vitestRule):
			for _, s := range sharing {
				s.add(line)
			}
		}
	}
	return report
}
