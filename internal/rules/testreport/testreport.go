// Package testreport reads what a test suite says about its tests: its JUnit files, or the output of a known runner.
//
// Everything here is a guess that saves time or explains a failure. Only a command's exit status says whether it passed.
package testreport

import (
	"slices"
	"strings"
)

// Test names a test, as JUnit's classname and name do.
type Test struct {
	Class string `json:"class"`
	Name  string `json:"name"`
}

// String names the test for people.
func (t Test) String() string {
	if t.Class == "" || t.Class == t.Name {
		return t.Name
	}
	return t.Class + Separator + t.Name
}

// Separator stands between a test and the groups that hold it.
const Separator = " > "

// Failed is a test that failed.
type Failed struct {
	Test
	File   string `json:"file,omitempty"` // the test's file or folder, if the suite names it
	Output string `json:"output,omitempty"`
}

// Format is a way in which suites report.
type Format string

// The formats that can be read.
const (
	JUnit    Format = "JUnit XML"
	GoTest   Format = "go test"
	Pytest   Format = "pytest"
	Jest     Format = "Jest"
	Vitest   Format = "Vitest"
	Mocha    Format = "Mocha"
	NodeTest Format = "node --test"
	Cargo    Format = "cargo test"
)

// Report is what one run of a suite said. Its zero value says nothing.
type Report struct {
	Formats []Format
	// Count is how many tests ran, without the skipped ones. Uncounted says that there were more than that.
	Count     int
	Uncounted bool
	Passed    []Test // those that the suite names, which may be none
	Failed    []Failed
	// Other is the output of failures that belong to no test, such as a file that does not compile.
	Other string
}

// Add joins another report to r.
func (r *Report) Add(other Report) {
	for _, format := range other.Formats {
		if !slices.Contains(r.Formats, format) {
			r.Formats = append(r.Formats, format)
		}
	}
	r.Count += other.Count
	r.Uncounted = r.Uncounted || other.Uncounted
	r.Passed = append(r.Passed, other.Passed...)
	r.Failed = append(r.Failed, other.Failed...)
	r.Other = paragraphs(r.Other, other.Other)
}

// Readable reports whether the suite said anything that was understood.
func (r Report) Readable() bool { return len(r.Formats) > 0 }

// NamesAll reports whether every test that ran is named.
func (r Report) NamesAll() bool {
	return r.Readable() && !r.Uncounted && len(r.Passed)+len(r.Failed) == r.Count
}

// List writes tests as the file in $RY_TESTS has them: a line for each, with its class, a tab and its name.
func List(tests []Test) string {
	var list strings.Builder
	oneField := strings.NewReplacer("\t", " ", "\n", " ", "\r", " ")
	for _, t := range tests {
		list.WriteString(oneField.Replace(t.Class) + "\t" + oneField.Replace(t.Name) + "\n")
	}
	return list.String()
}
