package testreport

import (
	"regexp"
	"slices"
	"strings"
)

// Without a terminal, `node --test` writes TAP up to Node 22, and the reporter "spec" from Node 23.
var (
	tapGroup    = regexp.MustCompile(`^( *)# Subtest: (.*)$`)
	tapResult   = regexp.MustCompile(`^( *)(ok|not ok) \d+ - (.*?)( # (?:SKIP|TODO).*)?$`)
	tapLocation = regexp.MustCompile(`^location: ['"](?:file://)?(.*):\d+:\d+['"]$`)
	tapNoise    = regexp.MustCompile(`^(duration_ms|type|failureType): |^ .*\bnode:internal/`)
	tapEscapes  = strings.NewReplacer(`\#`, `#`, `\\`, `\`)

	specGroup    = regexp.MustCompile(`^( *)▶ (.*)$`)
	specResult   = regexp.MustCompile(`^( *)[✔✖] (.*) \([\d.]+ms\)$`)
	specLocation = regexp.MustCompile(`^test at (.*):\d+:\d+$`)
	specPassed   = regexp.MustCompile(`^ℹ pass (\d+)$`)
)

// groups are the names of the suites and tests that are open, outermost first.
type groups []string

// at returns the groups around something that is that deep, and then its name.
func (g groups) at(depth int, name string) groups {
	return append(slices.Clone(g[:min(depth, len(g))]), name)
}

func (g groups) String() string { return strings.Join(g, Separator) }

func readNodeTAP(lines []string) Report {
	var report Report
	var r run
	var open groups
	var printed []string // since the last result
	for i, line := range lines {
		switch m := (matcher{line: line}); {
		case strings.HasPrefix(line, "# duration_ms "):
			report.Add(r.finish(NodeTest, len(r.passed), r.named()))
		case m.is(tapGroup):
			open = open.at(len(m.groups[1])/4, tapEscapes.Replace(m.groups[2]))
		case m.is(tapResult):
			if m.groups[4] == "" {
				name := open.at(len(m.groups[1])/4, tapEscapes.Replace(m.groups[3])).String()
				addTAPResult(&r, name, m.groups[2] == "ok", tapDetails(lines[i+1:], m.groups[1]+"  "), printed)
			}
			printed = nil
		case strings.HasPrefix(line, "# "):
			printed = append(printed, tapEscapes.Replace(line[2:]))
		}
	}
	return report
}

// tapDetails reads the block of YAML that follows a result.
func tapDetails(lines []string, margin string) (details []string) {
	for _, line := range lines {
		text, inside := strings.CutPrefix(line, margin)
		if text == "..." || !inside && line != "" {
			break
		}
		if text != "---" {
			details = append(details, text)
		}
	}
	return details
}

func addTAPResult(r *run, name string, passed bool, details, printed []string) {
	switch {
	case passed && !slices.Contains(details, "type: 'suite'"):
		r.passed = append(r.passed, Test{Name: name})
	case passed || slices.Contains(details, "failureType: 'subtestsFailed'"):
	case slices.ContainsFunc(details, func(line string) bool { return strings.HasPrefix(line, "exitCode: ") }):
		r.openOther(append([]string{name + " failed to run:"}, printed...)...)
	default:
		file := ""
		for _, line := range details {
			if m := (matcher{line: line}); m.is(tapLocation) {
				file = m.groups[1]
			}
		}
		r.open(Test{file, name}, file, slices.DeleteFunc(details, tapNoise.MatchString)...)
	}
}

// specEntry is what the tree of results says about a test. The list of failures, which follows it, does not say this again.
type specEntry struct {
	name    string
	printed []string // since the result before
}

func readNodeSpec(lines []string) Report {
	var report Report
	var open groups
	var printed []string
	passed, failures := 0, map[string]specEntry{} // by their line, which their duration makes unique
	for i, line := range lines {
		switch m := (matcher{line: line}); {
		case m.is(specPassed):
			passed = number(m.groups[1])
		case strings.HasPrefix(line, "ℹ duration_ms "):
			r := readSpecFailures(lines[i+1:], failures)
			report.Add(r.finish(NodeTest, passed, r.named()))
		case m.is(specGroup):
			open = open.at(len(m.groups[1])/2, m.groups[2])
		case m.is(specResult):
			if text := strings.TrimLeft(line, " "); strings.HasPrefix(text, "✖") {
				failures[text] = specEntry{open.at(len(m.groups[1])/2, m.groups[2]).String(), printed}
			}
			printed = nil
		default:
			printed = append(printed, line)
		}
	}
	return report
}

func readSpecFailures(lines []string, tree map[string]specEntry) (r run) {
	var current *section
	file, listing := "", false
	for _, line := range lines {
		entry, failed := tree[line]
		switch m := (matcher{line: line}); {
		case line == "✖ failing tests:":
			listing = true
		case m.is(specLocation):
			file, current = m.groups[1], nil
		case listing && failed && file != "" && strings.HasSuffix(entry.name, file):
			current = r.openOther(append([]string{file + " failed to run:"}, entry.printed...)...)
		case listing && failed:
			current = r.open(Test{file, entry.name}, file)
		case line == "" || line[0] == ' ':
			current.add(line)
		case !listing || strings.HasPrefix(line, "ℹ "):
			return r
		default:
			current = nil
		}
	}
	return r
}
