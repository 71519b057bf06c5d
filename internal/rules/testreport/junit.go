package testreport

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
)

type junitCase struct {
	Class    string         `xml:"classname,attr"`
	Name     string         `xml:"name,attr"`
	File     string         `xml:"file,attr"`
	Status   string         `xml:"status,attr"`
	Skipped  *struct{}      `xml:"skipped"`
	Failures []junitProblem `xml:"failure"`
	Errors   []junitProblem `xml:"error"`
	Stdout   string         `xml:"system-out"`
	Stderr   string         `xml:"system-err"`
}

type junitProblem struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// ReadJUnit reads one JUnit XML file, whose suites may be nested to any depth.
func ReadJUnit(content []byte) (Report, error) {
	decoder := xml.NewDecoder(strings.NewReader(legalXML(content)))
	decoder.CharsetReader = func(_ string, text io.Reader) (io.Reader, error) { return text, nil }
	var report Report
	var suiteFile string
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return Report{}, fmt.Errorf("it is not JUnit XML: %w", err)
		}
		element, _ := token.(xml.StartElement)
		switch element.Name.Local {
		case "testsuites", "testsuite":
			report.Formats, suiteFile = []Format{JUnit}, attribute(element, "file")
		case "testcase":
			var c junitCase
			if err := decoder.DecodeElement(&c, &element); err != nil {
				return Report{}, fmt.Errorf("it is not JUnit XML: %w", err)
			}
			c.File = cmp.Or(c.File, suiteFile)
			c.addTo(&report)
		}
	}
	if !report.Readable() {
		return Report{}, errors.New("it is not JUnit XML: it has no <testsuite>")
	}
	return report, nil
}

// escapeReference is the escape character as runners write it when they copy coloured output. XML forbids it in any form.
var escapeReference = strings.NewReplacer("&#27;", "\x1b", "&#x1b;", "\x1b", "&#x1B;", "\x1b")

var colour = regexp.MustCompile("\x1b\\[[0-9;]*m")

// legalXML drops the characters that would make a parser refuse the whole file.
func legalXML(content []byte) string {
	text := colour.ReplaceAllString(escapeReference.Replace(string(content)), "")
	return strings.Map(func(r rune) rune {
		if r < ' ' && r != '\t' && r != '\n' || r == '\uFEFF' || r == '\uFFFE' || r == '\uFFFF' {
			return -1
		}
		return r
	}, text)
}

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

func (c junitCase) addTo(report *Report) {
	test, problems := Test{c.Class, c.Name}, slices.Concat(c.Failures, c.Errors)
	// Node writes a test that is expected to fail with both <skipped> and <failure>.
	if c.Skipped != nil || slices.Contains([]string{"notrun", "disabled", "skipped"}, c.Status) {
		return
	}
	report.Count++
	if len(problems) == 0 {
		report.Passed = append(report.Passed, test)
		return
	}
	var parts []string
	for _, p := range problems {
		if !strings.Contains(p.Text, strings.TrimSpace(p.Message)) {
			parts = append(parts, p.Message)
		}
		parts = append(parts, p.Text)
	}
	parts = append(parts, c.Stdout, c.Stderr)
	parts = slices.DeleteFunc(parts, func(part string) bool { return strings.TrimSpace(part) == "" })
	report.Failed = append(report.Failed, Failed{Test: test, File: c.File, Output: strings.TrimSpace(strings.Join(parts, "\n"))})
}
