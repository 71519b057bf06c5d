package testreport

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

var (
	mochaPassing = regexp.MustCompile(`^  (\d+) passing \(\w+\)$`)
	mochaFailing = regexp.MustCompile(`^  (\d+) failing$`)
	mochaPass    = regexp.MustCompile(`^ +[✔✓] (.+?)(?: \(\d+ms\))?$`)
)

// readMocha reads the reporters that end with Mocha's own summary: spec, dot, list, min and progress.
func readMocha(lines []string) Report {
	var report Report
	var r run
	for i, line := range lines {
		switch m := (matcher{line: line}); {
		case m.is(mochaPass):
			// What tests print cannot be told from the names of their groups here, so a test that passed has only its title.
			r.passed = append(r.passed, Test{Name: m.groups[1]})
		case m.is(mochaPassing):
			failed := readMochaFailures(&r, lines[i+1:])
			report.Add(r.finish(Mocha, number(m.groups[1]), failed))
		}
	}
	return report
}

// readMochaFailures reads the lines after the count of passed tests, and returns the count of failed ones.
func readMochaFailures(r *run, lines []string) (failed int) {
	at := slices.IndexFunc(lines[:min(len(lines), 2)], mochaFailing.MatchString) // a count of pending tests may come first
	if at < 0 {
		return 0
	}
	failed = counts(lines[at])["failing"]
	var current *section
	next, blanks := "  1) ", 0
	for i := at + 1; i < len(lines) && !mochaPassing.MatchString(lines[i]); i++ {
		if title, found := strings.CutPrefix(lines[i], next); found && len(r.sections) < failed {
			titles := mochaTitles(title, lines[i+1:])
			i += len(titles) - 1
			current = r.open(Test{Name: strings.TrimSuffix(strings.Join(titles, Separator), ":")}, "")
			next, blanks = fmt.Sprintf("  %d) ", len(r.sections)+1), 0
			continue
		}
		blanks++
		if lines[i] != "" {
			blanks = 0
		}
		if blanks == 3 && len(r.sections) == failed {
			break
		}
		current.add(lines[i])
	}
	for _, s := range r.sections {
		if strings.HasSuffix(s.test.Name, "Uncaught error outside test suite") {
			s.test, failed = Test{}, failed-1
		}
	}
	return failed
}

// mochaTitles reads the names of a failed test's groups and its own, each of which is indented further.
func mochaTitles(first string, lines []string) []string {
	titles := []string{first}
	for _, line := range lines {
		title, deeper := strings.CutPrefix(line, strings.Repeat(" ", 5+2*len(titles)))
		if !deeper {
			break
		}
		titles = append(titles, title)
	}
	return titles
}
