package testreport

import (
	"regexp"
	"slices"
	"strings"
)

var (
	pytestEnd     = regexp.MustCompile(`^(?:=+ )?(\d+ (?:x?failed|x?passed|skipped|deselected|warning|error)[a-z\d, ]*|no tests ran) in [\d.]+s(?: \([\d:]+\))?(?: =+)?$`)
	pytestPart    = regexp.MustCompile(`^=+ (ERRORS|FAILURES|X?PASSES|XFAILURES|warnings summary.*|slowest .*|tests coverage|short test summary info) =+$`)
	pytestTitle   = regexp.MustCompile(`^_+ (?:ERROR at \w+ of |\[doctest\] )?(.*[^_ ].*?) _+$`)
	pytestFailure = regexp.MustCompile(`^(?:FAILED|ERROR) (.+?)::([^\[ ]+(?:\[.*?\])?)(?: - (.*))?$`)
	pytestPass    = regexp.MustCompile(`^(\S+?)::(.+) PASSED(?: +\[.*\])?$`)
)

const pytestList = "short test summary info"

// readPytest takes each failure's output from the section under its title. Only the closing list names its file.
func readPytest(lines []string) Report {
	var report Report
	var r run
	var current *section
	part, titled := "", map[string][]*section{}
	for _, line := range lines {
		switch m := (matcher{line: line}); {
		case m.is(pytestEnd):
			n := counts(m.groups[1])
			if n["error"]+n["errors"] > 0 && len(r.sections) == 0 {
				r.openOther(line)
			}
			report.Add(r.finish(Pytest, n["passed"], n["failed"]))
			part, current, titled = "", nil, map[string][]*section{}
		case m.is(pytestPart):
			part, current = m.groups[1], nil
		case part == "" && m.is(pytestPass):
			r.passed = append(r.passed, Test{m.groups[1], m.groups[2]})
		case (part == "ERRORS" || part == "FAILURES") && m.is(pytestTitle):
			title := m.groups[1]
			if strings.HasPrefix(title, "ERROR collecting") {
				current = r.openOther(title)
				continue
			}
			current = r.open(Test{Name: title}, "")
			titled[title] = append(titled[title], current)
		case part == pytestList && m.is(pytestFailure):
			file, name := m.groups[1], m.groups[2]
			title := pytestTitleOf(name)
			if len(titled[title]) == 0 {
				titled[title] = []*section{r.open(Test{}, "", m.groups[3])}
			}
			titled[title][0].test, titled[title][0].file = Test{file, name}, file
			titled[title] = titled[title][1:]
		case part == pytestList && strings.HasPrefix(line, "ERROR ") && !slices.ContainsFunc(r.sections, isOther):
			r.openOther(line)
		default:
			current.add(line)
		}
	}
	// With -qq there is no summary.
	if part == pytestList {
		report.Add(r.finish(Pytest, 0, 0))
		report.Uncounted = true
	}
	return report
}

// pytestTitleOf turns Class::test[parameters] into Class.test[parameters].
func pytestTitleOf(name string) string {
	function, _, _ := strings.Cut(name, "[")
	return strings.ReplaceAll(function, "::", ".") + name[len(function):]
}
