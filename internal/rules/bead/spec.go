package bead

import (
	"strings"
	"unicode/utf8"
)

// Limits on what a bead may hold.
const (
	MaxTitle = 1000    // characters of a title, a subject or an assignee
	MaxText  = 1 << 20 // bytes of a description, note, summary or message
	MaxDepth = 32      // levels of parents above a bead
)

// Spec describes a bead to create. Parent, BlockedBy and RelatesTo hold the
// Key of another spec in the same batch, or the id of an existing bead.
type Spec struct {
	Key         string
	Title       string
	Description string
	Acceptance  string
	DesignNotes string
	Track       string
	Type        Type
	Priority    *int
	Parent      string
	BlockedBy   []string
	RelatesTo   []string
	Status      Status
	Reason      string
	Workflow    Workflow
	// Research and Plan are the user's own documents, which replace those phases.
	Research, Plan string
	Where          string // "file:line", for errors
}

// Spec describes a bead as an export does, keyed by its id.
func (b *Bead) Spec() Spec {
	spec := Spec{
		Key: b.ID, Title: b.Title, Description: b.Description, Acceptance: b.Acceptance, DesignNotes: b.DesignNotes,
		Track: b.Track, Type: b.Type, Priority: new(b.Priority), Parent: b.Parent,
		BlockedBy: b.BlockedBy, RelatesTo: b.RelatesTo, Status: b.Status, Reason: b.Reason,
	}
	if !b.Flow.Inherited {
		spec.Workflow = b.Workflow
	}
	return spec
}

// Check refuses a bead whose text or priority is out of bounds.
func (b *Bead) Check() error {
	if strings.TrimSpace(b.Title) == "" {
		return Invalid("a bead needs a title")
	}
	if b.Priority < 0 || b.Priority > LastPriority {
		return Invalidf("priority %d is not valid; use 0 (first) to %d", b.Priority, LastPriority)
	}
	for _, err := range []error{
		CheckLine("title", b.Title),
		CheckLine("assignee", b.Assignee),
		CheckText("description", b.Description),
		CheckText("acceptance", b.Acceptance),
		CheckText("design notes", b.DesignNotes),
		CheckText("reason", b.Reason),
	} {
		if err != nil {
			return err
		}
	}
	return nil
}

// CheckLine refuses a short field, such as a title, that cannot be stored whole.
func CheckLine(what, text string) error {
	if n := utf8.RuneCountInString(text); n > MaxTitle {
		return Invalidf("the %s has %d characters and the limit is %d; shorten it", what, n, MaxTitle)
	}
	return CheckText(what, text)
}

// CheckText refuses text that cannot be stored whole.
func CheckText(what, text string) error {
	switch {
	case len(text) > MaxText:
		return Invalidf("the %s has %d bytes and the limit is %d (1 MB); put it in a file in the repository and name that", what, len(text), MaxText)
	case !utf8.ValidString(text):
		return Invalidf("the %s is not valid UTF-8; convert it, for example with iconv", what)
	}
	return nil
}
