package guard

import (
	"slices"
	"strings"

	"railyard/internal/rules/bead"
	"railyard/internal/rules/testreport"
)

// variable matches the parts of a test's name that come from its parameters or its place in a file.
var variable = lazy(`\[.*\]`, `\(.*\)`, `\d+`)

var goSubtest = lazy(`^((?:Test|Fuzz)\w*)/.*`)

// Vanished lists the tests that ran before and no longer run. A test has not vanished if another has appeared in its
// place, with its name in another class or with other parameters.
func Vanished(before, after []testreport.Test) []testreport.Test {
	gone, fresh := before, after
	for _, key := range []func(testreport.Test) string{
		testreport.Test.String,
		func(t testreport.Test) string { return t.Name },
		func(t testreport.Test) string {
			return variable().ReplaceAllString(goSubtest().ReplaceAllString(t.Name, "$1/"), "")
		},
	} {
		gone, fresh = without(gone, fresh, key), without(fresh, gone, key)
	}
	return gone
}

// Unexplained drops the vanished tests whose name, or whose group's name, a change has taken out of the code. Examine has
// judged those already, as renamed or as deleted.
func Unexplained(vanished []testreport.Test, c Change) []testreport.Test {
	var before, after []*unit
	for _, f := range c.Files {
		before, after = append(before, divide(f.Before).units...), append(after, divide(f.After).units...)
	}
	var names []string
	for _, u := range without(before, after, func(u *unit) string { return u.name }) {
		if name := fixedPart(u.name); name != "" && (u.kind == testUnit || u.kind == groupUnit) {
			names = append(names, name)
		}
	}
	return slices.DeleteFunc(slices.Clone(vanished), func(t testreport.Test) bool {
		return slices.ContainsFunc(names, func(name string) bool { return strings.Contains(spaced(t.String()), name) })
	})
}

var placeholderInTitle = lazy(`%\w`, `\$\{[^}]*\}`, `\$\w+`, `['"]\s*\+[^'"]*(?:['"]|$)`, `^mod `)

// fixedPart is the longest part of a title in the code that a runner prints as it is.
func fixedPart(title string) string {
	return spaced(slices.MaxFunc(placeholderInTitle().Split(title+" ", -1), func(a, b string) int { return len(a) - len(b) }))
}

// spaced has a space before and after each word, and no punctuation.
func spaced(text string) string {
	all := strings.FieldsFunc(text, func(r rune) bool { return r != '_' && isSeparator(r) })
	if len(all) == 0 {
		return ""
	}
	return " " + strings.Join(all, " ") + " "
}

// NoLongerRun is the finding about a suite's vanished tests.
func NoLongerRun(track string, vanished []testreport.Test) bead.Finding {
	names := make([]string, len(vanished))
	for i, t := range vanished {
		names[i] = excerpt(t.String())
	}
	return finding(bead.GuardTests, "", "tests of track %s ran without this change, and do not run with it: %s", track, named(names))
}
