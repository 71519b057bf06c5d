package testreport

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A reader finds one runner's reports in the lines of a command's output. Its marks are text without which there is
// none, so that a long output is searched line by line only for the runners that it may hold.
type reader struct {
	marks []string
	read  func(lines []string) Report
}

var readers = []reader{
	{[]string{"ok  \t", "FAIL\t", "?   \t", `ok  \t`, `FAIL\t`}, readGo},
	{[]string{"short test summary info", " passed", " failed", " error", " skipped", " deselected", "no tests ran"}, readPytest},
	{[]string{"Test Suites: "}, readJest},
	{[]string{"Test Files "}, readVitest},
	{[]string{" passing ("}, readMocha},
	{[]string{"# duration_ms "}, readNodeTAP},
	{[]string{"ℹ duration_ms "}, readNodeSpec},
	{[]string{"test result: "}, readCargo},
}

// ReadOutput reads the reports of all known runners in a command's output, which must be free of escape sequences and
// carriage returns. A runner that died before its closing summary gives none.
func ReadOutput(output string) Report {
	lines := strings.Split(output, "\n")
	var all Report
	for _, r := range readers {
		if slices.ContainsFunc(r.marks, func(mark string) bool { return strings.Contains(output, mark) }) {
			all.Add(r.read(lines))
		}
	}
	return all
}

// section is a part of the output that belongs to one failure.
type section struct {
	test  Test // the zero value for a failure that belongs to no test
	file  string
	lines []string
}

// add appends a line. A nil section drops it.
func (s *section) add(line string) {
	if s != nil {
		s.lines = append(s.lines, line)
	}
}

// run collects what one run of a runner says, up to its summary.
type run struct {
	passed   []Test
	sections []*section
}

// open starts the output of a failed test.
func (r *run) open(test Test, file string, lines ...string) *section {
	s := &section{test, file, lines}
	r.sections = append(r.sections, s)
	return s
}

// openOther starts the output of a failure that belongs to no test.
func (r *run) openOther(lines ...string) *section { return r.open(Test{}, "", lines...) }

func isOther(s *section) bool { return s.test == Test{} }

// named counts the sections that belong to a test.
func (r *run) named() int { return len(slices.DeleteFunc(slices.Clone(r.sections), isOther)) }

// finish makes the report, given the counts in the runner's summary, and empties r for the next run.
func (r *run) finish(format Format, passed, failed int) Report {
	report := Report{Formats: []Format{format}, Passed: r.passed}
	var others []string
	named := r.named()
	latest := map[Test]int{}
	for _, s := range r.sections {
		text := dedent(s.lines)
		switch i, seen := latest[s.test]; {
		case isOther(s):
			others = append(others, text)
		// Two tests may have one name, and one test may have two errors. The runner's count tells which it is.
		case seen && named > failed:
			report.Failed[i].Output = paragraphs(report.Failed[i].Output, text)
		default:
			latest[s.test] = len(report.Failed)
			report.Failed = append(report.Failed, Failed{s.test, s.file, text})
		}
	}
	if named < failed {
		others = append(others, fmt.Sprintf("%s counts %d failed, and names %d of them.", format, failed, named))
	}
	report.Count, report.Other = passed+max(failed, len(report.Failed)), paragraphs(others...)
	*r = run{}
	return report
}

// paragraphs joins the texts that are not empty.
func paragraphs(texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), "\n\n")
}

// dedent joins lines without the indentation that they share, and without blank lines around them.
func dedent(lines []string) string {
	shared := -1
	for _, line := range lines {
		if depth := indent(line); depth < len(line) && (shared < 0 || depth < shared) {
			shared = depth
		}
	}
	var text strings.Builder
	for _, line := range lines {
		text.WriteString(strings.TrimRight(line[min(max(shared, 0), len(line)):], " ") + "\n")
	}
	return strings.Trim(text.String(), "\n")
}

func indent(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }

var countedWord = regexp.MustCompile(`(\d+) ([a-z]+)`)

// counts reads a summary such as "2 failed, 3 passed".
func counts(summary string) map[string]int {
	found := map[string]int{}
	for _, match := range countedWord.FindAllStringSubmatch(summary, -1) {
		found[match[2]] = number(match[1])
	}
	return found
}

// number reads digits that a pattern has matched. No real count is too large for it.
func number(digits string) int {
	n, _ := strconv.ParseUint(digits, 10, 30)
	return int(n)
}

// matcher matches one line against several patterns in turn, and keeps the groups of the latest.
type matcher struct {
	line   string
	groups []string
}

func (m *matcher) is(pattern *regexp.Regexp) bool {
	m.groups = pattern.FindStringSubmatch(m.line)
	return m.groups != nil
}

// lastWord is the path in "PROJECT path", as Jest and Vitest name a file where there are several projects.
func lastWord(text string) string { return text[strings.LastIndex(text, " ")+1:] }
