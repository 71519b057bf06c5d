package testreport

import (
	"regexp"
	"strings"
)

var (
	cargoProgram = regexp.MustCompile(`^ +Running (?:unittests )?(\S+) \(.*/([^/]+)-[0-9a-f]+\)$`)
	cargoDocs    = regexp.MustCompile(`^ +Doc-tests (\S+)$`)
	cargoPass    = regexp.MustCompile(`^test (.+?)(?: - should panic| - compile(?: fail)?)? \.\.\. ok$`)
	cargoTitle   = regexp.MustCompile(`^---- (.+) stdout ----$`)
	cargoEnd     = regexp.MustCompile(`^test result: \w+\. (.*)$`)
	cargoGivesUp = regexp.MustCompile(`^error: (doc)?test failed, to rerun`)
	// An edit above a documentation test changes its line, so that is no part of its name.
	cargoLine = regexp.MustCompile(`(?: -)? \(line \d+\)$`)
)

func readCargo(lines []string) Report {
	var report Report
	var r run
	var current *section
	program, file := "", ""
	start, listing, explained := 0, false, false
	test := func(name string) Test { return Test{program, cargoLine.ReplaceAllString(name, "")} }
	for i, line := range lines {
		switch m := (matcher{line: line}); {
		case m.is(cargoProgram):
			program, file, start = m.groups[2], m.groups[1], i
		case m.is(cargoDocs):
			program, file, start = m.groups[1], "", i
		case m.is(cargoEnd):
			n := counts(m.groups[1])
			report.Add(r.finish(Cargo, n["passed"], n["failed"]))
			current, start, listing, explained = nil, i+1, false, n["failed"] > 0
		case m.is(cargoGivesUp):
			// A test program that crashed has no summary. The lines after this one say how it ended.
			if !explained {
				r = run{}
				r.openOther(lines[start:min(i+4, len(lines))]...)
				report.Add(r.finish(Cargo, 0, 0))
			}
			current, start, listing, explained = nil, i+1, false, false
		case m.is(cargoTitle) && listing:
			current = r.open(test(m.groups[1]), file)
		case line == "failures:":
			current, listing = nil, true
		case listing && current == nil && strings.HasPrefix(line, "    "):
			r.open(test(line[4:]), file)
		case m.is(cargoPass):
			r.passed = append(r.passed, test(m.groups[1]))
		default:
			current.add(line)
		}
	}
	return report
}
