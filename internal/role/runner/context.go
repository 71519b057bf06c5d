package runner

import (
	"cmp"
	"strings"

	"railyard/internal/config"
	"railyard/internal/config/yamlfile"
	"railyard/internal/role/prompt"
	"railyard/internal/store"
	"railyard/internal/sys/safetext"
)

// A prompt holds this many notes at most, each cut to this size. `ry bead show` has the rest.
const (
	PromptNotes = 20
	noteBytes   = 8 << 10
)

// Notes puts progress notes in the form that a prompt takes.
func Notes(progress []store.BeadProgress) []prompt.Note {
	notes := make([]prompt.Note, len(progress))
	for i, p := range progress {
		notes[i] = prompt.Note{At: p.CreatedAt, By: p.Engine, Text: safetext.Tail(p.Note, noteBytes), Files: p.FilesChanged}
	}
	return notes
}

// Messages puts messages in the form that a prompt takes.
func Messages(stored ...store.Message) []prompt.Message {
	messages := make([]prompt.Message, len(stored))
	for i, m := range stored {
		messages[i] = prompt.Message{From: cmp.Or(m.Role, m.From), Subject: m.Subject, Body: m.Body}
	}
	return messages
}

// personaOf is what the config puts before a role's prompt.
func personaOf(c *config.Config, role config.Role) (persona string, err error) {
	settings := c.Roles[role]
	if settings.PersonaFile != "" {
		persona, err = yamlfile.TextFile(c.File(settings.PersonaFile))
	}
	persona = strings.TrimSpace(settings.Persona + "\n\n" + persona)
	if persona != "" {
		persona += "\n\n"
	}
	return persona, err
}
