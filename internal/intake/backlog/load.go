package backlog

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"railyard/internal/config/yamlfile"
	"railyard/internal/rules/source"
)

// Input says what is being loaded.
type Input struct {
	Name   string // as messages call it
	Origin source.Origin
	Tag    string // which of a Taskmaster file's lists to read, if not the usual one
}

// Backlog is what a file holds.
type Backlog struct {
	source.Listing
	// Notes say what was left out although it may be unfinished work, and which of the file's order was not kept.
	Notes []string
}

func (b *Backlog) notef(where, format string, args ...any) {
	b.Notes = append(b.Notes, where+": "+fmt.Sprintf(format, args...))
}

func (in Input) where(line int) string { return fmt.Sprintf("%s:%d", in.Name, line) }

// errorf returns a fault on a line, or with line 0 in the file as a whole.
func (in Input) errorf(line int, format string, args ...any) error {
	return &yamlfile.Error{File: in.Name, Line: line, Msg: fmt.Sprintf(format, args...)}
}

// Load reads a backlog in any of the formats, which it tells by the name's
// extension or else by the content. Every fault is a *yamlfile.Error that calls the file by name.
func Load(in Input, r io.Reader) (b Backlog, err error) {
	ext := strings.ToLower(filepath.Ext(in.Name))
	if format, known := foreignExtensions[ext]; known {
		return b, in.refuse(format)
	}
	text, err := yamlfile.ReadText(in.Name, r, fileLimits)
	if err != nil {
		return b, err
	}
	switch lists := taskmasterLists(text); {
	case len(lists) > 0:
		b, err = readTaskmaster(in, lists)
	case in.Tag != "":
		err = in.errorf(0, "it is not a tasks.json of Taskmaster, so it has no tags; leave out --tag")
	case ext == ".jsonl", ext == ".ndjson", isBD(text):
		b, err = readBD(in, text)
	case ext == ".md", ext == ".markdown", ext != ".yaml" && ext != ".yml" && isChecklist(text):
		b, err = readMarkdown(in, text)
	default:
		b, err = readEntries(in, text)
	}
	if len(b.Items) > fileLimits.Items {
		err = in.errorf(0, "it has more than the limit of %d items; split it", fileLimits.Items)
	}
	return b, err
}

// isChecklist reports whether a checkbox comes before any line that starts a list of beads.
func isChecklist(text string) bool {
	for text := range strings.Lines(text) {
		var m mark
		m.read(strings.TrimSpace(text))
		if m.bullet && m.box != "" {
			return true
		}
		bare := strings.ToLower(strings.TrimLeft(text, " \t-[{\"'"))
		if key, _, found := strings.Cut(bare, ":"); found && startsEntries(strings.Trim(key, "\"' "), text) {
			return false
		}
	}
	return false
}

// startsEntries tells a key of a list of beads from one of Markdown's front matter.
func startsEntries(key, line string) bool {
	return key == "beads" || (key == "title" || key == "description") && strings.ContainsAny(line[:1], " \t-[{")
}

func readEntries(in Input, text string) (b Backlog, err error) {
	specs, err := Read(in.Name, strings.NewReader(text))
	if err != nil {
		return b, cmp.Or(brokenTaskmaster(in, text), foreignFault(in, text), err)
	}
	// What a script pipes in is new each time, whatever keys it uses.
	if in.Origin != source.Stdin {
		b.Origin = in.Origin
	}
	for _, spec := range specs {
		b.Items = append(b.Items, source.Item{Spec: spec, ID: spec.Key})
	}
	return b, nil
}

// pattern compiles an expression when it is first used, so that the start of `ry` does not pay for it.
func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
