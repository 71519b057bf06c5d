package bead

import (
	"slices"
	"strings"
)

// Refusal is a run that failed before its model had answered once. The cause may lie with the
// agent's program or account, and then every bead would fail alike. It may also lie with the bead.
// No list of messages can tell these apart, so the yard goes by what the same agent does on other beads.
type Refusal struct {
	// Command is set for a shell command. It has no model whose silence would be suspicious.
	Command bool
	// Repeated is set if the bead's previous run failed in the same way.
	Repeated bool
	// OthersFail is set if the agent's latest run on another bead failed in the same way.
	OthersFail bool
	// AnsweredSince is set if another bead has got an answer since this one first failed so, and
	// AnsweredEver if any bead has.
	AnsweredSince, AnsweredEver bool
}

// BeadPays reports whether the failure costs the bead an attempt. Otherwise the agent's runs are held.
func (r Refusal) BeadPays() bool {
	switch {
	case r.Repeated && r.AnsweredSince:
		return true
	case r.OthersFail:
		return false
	}
	return r.Command || r.Repeated && r.AnsweredEver
}

// SameWords reports whether two failures say the same, apart from the words with digits, such as times and request ids.
func SameWords(a, b string) bool {
	words := func(text string) []string {
		return slices.DeleteFunc(strings.Fields(text), func(word string) bool { return strings.ContainsAny(word, "0123456789") })
	}
	return slices.Equal(words(a), words(b))
}
