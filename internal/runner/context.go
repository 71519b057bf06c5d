package runner

import (
	"railyard/internal/plain"
	"railyard/internal/prompt"
	"railyard/internal/store"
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
		notes[i] = prompt.Note{At: p.CreatedAt, By: p.Engine, Text: plain.Tail(p.Note, noteBytes), Files: p.FilesChanged}
	}
	return notes
}

// Messages puts messages in the form that a prompt takes.
func Messages(stored ...store.Message) []prompt.Message {
	messages := make([]prompt.Message, len(stored))
	for i, m := range stored {
		messages[i] = prompt.Message{From: m.From, Subject: m.Subject, Body: m.Body}
	}
	return messages
}
