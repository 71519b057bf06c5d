package testreport

import (
	"regexp"
	"strings"
)

var (
	jestFile  = regexp.MustCompile(`^ ?(?:PASS|FAIL) +(.+?)(?: \(\d[^()]*\))?$`)
	jestTitle = regexp.MustCompile(`^  ● (.+)$`)
	jestEnd   = regexp.MustCompile(`^Tests: +(.*\d+ total)$`)
	// The table of coverage and the summaries of snapshots and files follow the last failure.
	jestAfterFailures = regexp.MustCompile(`^(-+\||Snapshot Summary$|Test Suites: | › \d+ snapshot)`)
)

func readJest(lines []string) Report {
	var report Report
	var r run
	var current *section
	file := ""
	for _, line := range lines {
		switch m := (matcher{line: line}); {
		case m.is(jestEnd):
			n := counts(m.groups[1])
			report.Add(r.finish(Jest, n["passed"], n["failed"]))
			file, current = "", nil
		case m.is(jestFile):
			file, current = strings.Join(strings.Fields(m.groups[1]), " "), nil
		case line == "Summary of all failing tests": // which says everything again
			r, current = run{}, nil
		case file == "" || line == "  ● Console" || m.is(jestAfterFailures):
			current = nil
		case line == "  ● Test suite failed to run":
			current = r.openOther("    " + file + " failed to run:")
		case m.is(jestTitle):
			current = r.open(Test{file, strings.ReplaceAll(m.groups[1], " › ", Separator)}, lastWord(file))
		default:
			current.add(line)
		}
	}
	return report
}
