package backlog

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"railyard/internal/config/yamlfile"
	"railyard/internal/rules/source"
)

// Load reads a backlog in any of the formats, which it tells by the name's
// extension or else by the content. origin is where r comes from. Every fault is
// a *yamlfile.Error that calls the file by name.
func Load(name string, origin source.Origin, r io.Reader) (l source.Listing, err error) {
	text, err := yamlfile.ReadText(name, r, fileLimits)
	if err != nil {
		return l, err
	}
	switch ext := strings.ToLower(filepath.Ext(name)); {
	case ext == ".jsonl", ext == ".ndjson", isBD(text):
		l.Origin = source.BD
		l.Items, err = readBD(name, text)
	case ext == ".md", ext == ".markdown", ext != ".yaml" && ext != ".yml" && isChecklist(text):
		l.Origin, l.Freehand = origin, true
		l.Items, err = readMarkdown(name, text)
	default:
		// What a script pipes in is new each time, whatever keys it uses.
		if origin != source.Stdin {
			l.Origin = origin
		}
		l.Items, err = readEntries(name, text)
	}
	if len(l.Items) > fileLimits.Items {
		err = &yamlfile.Error{File: name, Msg: fmt.Sprintf("it has more than the limit of %d items; split it", fileLimits.Items)}
	}
	return l, err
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

func readEntries(name, text string) ([]source.Item, error) {
	specs, err := Read(name, strings.NewReader(text))
	items := make([]source.Item, len(specs))
	for i, spec := range specs {
		items[i] = source.Item{Spec: spec, ID: spec.Key}
	}
	return items, err
}
