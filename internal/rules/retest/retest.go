// Package retest derives, from a track's test line, the command that runs only some of its tests.
//
// It understands a chain of plain commands, joined by &&, of which exactly one starts a known runner. Scripts of
// package.json are replaced by their text. The commands before the runner stay, since they may build what the tests
// need, and those after it go.
package retest

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"railyard/internal/rules/testreport"
)

// maxBytes keeps the command well below the 128 KB that Linux allows one argument.
const maxBytes = 64 << 10

// Line is a test line that can be narrowed.
type Line struct {
	before  []command
	command command // the one that starts the runner
	runner  runner
	args    int // the index of the first word that is the runner's own argument
	files   fs.FS
}

// Parse reads a test line that runs in the folder dir of a checkout. It reports whether the line can be narrowed.
func Parse(test string, checkout fs.FS, dir string) (Line, bool) {
	e := expansion{files: checkout}
	if !e.add(test, path.Clean(dir), 0) {
		return Line{}, false
	}
	var found []Line
	for i, c := range e.commands {
		if r, args, ok := runnerOf(c.values()); ok {
			found = append(found, Line{e.commands[:i], c, r, args, checkout})
		}
	}
	if len(found) != 1 || slices.ContainsFunc(found[0].runner.conflicts, found[0].has) {
		return Line{}, false
	}
	return found[0], true
}

// Format is how the line's runner reports. The tests given to Only must be named as that format names them.
func (l Line) Format() testreport.Format { return l.runner.format }

// Only returns a command that runs these tests, and perhaps a few more. It reports whether there is one.
func (l Line) Only(tests []testreport.Test) (string, bool) {
	args, ok := l.runner.narrow(l, tests)
	if !ok {
		return "", false
	}
	var steps []string
	for _, c := range l.before {
		steps = append(steps, c.text(c.words))
	}
	narrow := strings.Join(append(steps, l.command.text(slices.Concat(l.command.words[:l.args], args))), " && ")
	return narrow, len(narrow) <= maxBytes
}

// arguments are the runner's own, as the line has them.
func (l Line) arguments() []word { return slices.Clone(l.command.words[l.args:]) }

// has reports whether the runner is given an option.
func (l Line) has(option string) bool {
	return slices.ContainsFunc(l.arguments(), func(w word) bool { return w.value == option || strings.HasPrefix(w.value, option+"=") })
}

// options are the runner's arguments without those that say where the tests are.
func (l Line) options(takesValue func(option string) bool) (options []word) {
	valueDue := false
	for _, w := range l.arguments() {
		isOption := !valueDue && strings.HasPrefix(w.value, "-")
		if isOption || valueDue {
			options = append(options, w)
		}
		valueDue = isOption && !strings.Contains(w.value, "=") && takesValue(w.value)
	}
	return options
}

// inCheckout is the checkout's name for a path from the runner's folder.
func (l Line) inCheckout(name string) string { return path.Join(l.command.dir, name) }

// existing keeps the paths that the checkout has. A runner would fail on the others.
func (l Line) existing(paths []string) []string {
	return slices.DeleteFunc(paths, func(name string) bool {
		_, err := fs.Stat(l.files, l.inCheckout(name))
		return err != nil || name == "" || path.IsAbs(name)
	})
}

// each lists what name gives for the tests, sorted and without repeats.
func each(tests []testreport.Test, name func(testreport.Test) string) []string {
	var names []string
	for _, t := range tests {
		names = append(names, name(t))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func class(t testreport.Test) string { return t.Class }
