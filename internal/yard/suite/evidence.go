package suite

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"railyard/internal/sys/safetext"
)

const (
	// leastShare is the smallest part of a test's output that is still worth showing.
	leastShare = 300
	// endLines is how much of the output's end is shown beside the failed tests, where it may hold another failure.
	endLines = 20
)

// Evidence describes the failure in about that many bytes. It begins with the count and the names of the failed tests,
// and then gives each one's own output. If nothing is known of them, it gives the end of the whole output.
func (f *Failure) Evidence(bytes int) string {
	if len(f.Tests) == 0 && f.Other == "" {
		return f.Error() + ":\n" + safetext.Tail(f.Output, bytes)
	}
	head := f.names(bytes/2) + f.Error() + ".\n"
	room := bytes - len(head)
	var titles, outputs []string
	add := func(title, output string) {
		title = "\n=== " + title + "\n"
		titles, outputs, room = append(titles, title), append(outputs, output), room-len(title)-1
	}
	if f.Other != "" {
		add("The failure that belongs to no test", f.Other)
	}
	end := ""
	if !f.explained {
		end = withoutPasses(f.Output)
	}
	if end != "" {
		add("The end of the output, without tests that passed", end)
	}
	first, needed := len(titles), leastShare*len(titles)
	for _, test := range f.Tests {
		needed += min(len(test.Output), leastShare)
		if len(titles) > first && needed+len(test.String()) > room {
			break
		}
		add(test.String(), test.Output)
	}
	if len(strings.Join(outputs, "")) > room {
		for i, output := range outputs {
			outputs[i] = libraryFrame.ReplaceAllString(output, "")
		}
	}
	for i, output := range shareOut(outputs, room) {
		titles[i] += output + "\n"
	}
	if end != "" {
		titles = slices.Concat(titles[:first-1], titles[first:], titles[first-1:first])
	}
	return head + strings.Join(titles, "")
}

// names counts the failed tests, and lists as many as fit.
func (f *Failure) names(bytes int) string {
	count := len(f.Tests) + f.Unlisted
	if count == 0 {
		return ""
	}
	var list strings.Builder
	list.WriteString("1 test failed")
	if count > 1 {
		list.Reset()
		fmt.Fprintf(&list, "%d tests failed", count)
	}
	switch {
	case f.timedOut:
		list.WriteString(", and then the suite did not finish")
	case f.Other != "":
		list.WriteString(", and so did something that belongs to no test")
	}
	list.WriteString(":\n")
	for _, test := range f.Tests {
		if list.Len()+len(test.String()) > bytes {
			break
		}
		list.WriteString("- " + test.String() + "\n")
		count--
	}
	if count > 0 {
		fmt.Fprintf(&list, "- and %d more\n", count)
	}
	return list.String() + "\n"
}

// libraryFrame is a line of a JavaScript stack trace outside the project. Such lines can be most of a test's output.
var libraryFrame = regexp.MustCompile(`\n +at .*(\bnode:|node_modules/).*`)

var passingLine = regexp.MustCompile(`^\s*(ok\b|PASS\b|--- PASS|[✓✔]|$)|\.\.\. ok$| PASSED\b`)

// withoutPasses gives the last lines of an output that do not merely say that a test passed.
func withoutPasses(output string) string {
	lines := slices.DeleteFunc(strings.Split(output, "\n"), passingLine.MatchString)
	return strings.Join(lines[max(len(lines)-endLines, 0):], "\n")
}

// shareOut shortens texts to that many bytes in all. Each has an equal share, and what a short one leaves goes to the others.
func shareOut(texts []string, bytes int) []string {
	shortestFirst := make([]int, len(texts))
	for i := range texts {
		shortestFirst[i] = i
	}
	slices.SortStableFunc(shortestFirst, func(a, b int) int { return cmp.Compare(len(texts[a]), len(texts[b])) })
	shared := make([]string, len(texts))
	for done, i := range shortestFirst {
		shared[i] = excerpt(texts[i], bytes/(len(texts)-done))
		bytes -= len(shared[i])
	}
	return shared
}

// excerpt cuts the middle out of a text that is too long. Some runners say what went wrong first, and others last.
func excerpt(text string, bytes int) string {
	const gap = "\n[…]\n"
	if len(text) <= bytes {
		return text
	}
	half := max(bytes-len(gap), 0) / 2
	return strings.ToValidUTF8(text[:half]+gap+text[len(text)-half:], "")
}
