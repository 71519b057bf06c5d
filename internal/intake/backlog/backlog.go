// Package backlog reads and writes the files of `ry bead import` and
// `ry bead export`.
package backlog

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"railyard/internal/config/yamlfile"
	"railyard/internal/rules/bead"
)

var fileLimits = yamlfile.Limits{MB: 64, Items: 100_000}

type file struct {
	Beads []entry `json:"beads"`
}

// Read returns the beads of a YAML or JSON file in the file's order. It checks
// what can be told from each bead alone, and that keys are unique. Every fault is
// a *yamlfile.Error that calls the file by name.
func Read(name string, r io.Reader) ([]bead.Spec, error) {
	root, err := yamlfile.Read(name, r, fileLimits)
	if err != nil {
		return nil, err
	}
	entries, list, err := decode(root)
	if err != nil {
		return nil, err
	}
	specs := make([]bead.Spec, len(entries))
	keyLines := map[string]int{}
	for i, e := range entries {
		at := list.Index(i)
		specs[i], err = e.spec(at)
		if err != nil {
			return nil, err
		}
		key := specs[i].Key
		if first, taken := keyLines[key]; taken && key != "" {
			return nil, at.Key("key").Errorf("key %.60q already names the bead on line %d; give each bead its own", key, first)
		}
		keyLines[key] = at.Line()
	}
	return specs, nil
}

// decode returns the entries and the place of their list.
func decode(root yamlfile.Value) ([]entry, yamlfile.Value, error) {
	var f file
	if root.IsList() {
		err := root.Decode(&f.Beads)
		return f.Beads, root, err
	}
	err := root.Decode(&f)
	if err == nil && f.Beads == nil {
		err = root.Errorf("there are no beads; list them under `beads:`, each starting with `- title: …`")
	}
	return f.Beads, root.Key("beads"), err
}

// Write writes specs so that [Read] returns them unchanged, but for Where: as
// YAML under `beads:`, or as a JSON array.
func Write(w io.Writer, specs []bead.Spec, asJSON bool) error {
	entries := make([]entry, len(specs))
	for i, spec := range specs {
		entries[i] = entryOf(spec)
	}
	write := writeYAML
	if asJSON {
		write = writeJSON
	}
	if err := write(w, entries); err != nil {
		return fmt.Errorf("write beads: %w", err)
	}
	return nil
}

func writeJSON(w io.Writer, entries []entry) error {
	enc := json.NewEncoder(w)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", "  ")
	return enc.Encode(entries)
}

// writeYAML marshals a few beads at a time, because the encoder keeps every
// token of a document in memory.
func writeYAML(w io.Writer, entries []entry) error {
	const chunk = 100
	for start := 0; start == 0 || start < len(entries); start += chunk {
		data, err := yamlfile.Marshal(file{entries[start:min(start+chunk, len(entries))]})
		if err != nil {
			return err
		}
		text := string(data)
		if start > 0 {
			text = strings.TrimPrefix(text, "beads:\n")
		}
		if _, err := io.WriteString(w, text); err != nil {
			return err
		}
	}
	return nil
}
