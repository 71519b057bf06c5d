package bead

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"
)

// LandingMessage is the message of the commit that lands the bead. Further trailers follow its own.
func (b *Bead) LandingMessage(more ...string) string {
	trailers := slices.Concat([]string{"Bead: " + b.ID}, more)
	if undone := b.Flow.Undoes; len(undone) > 0 {
		trailers = slices.Insert(trailers, 0, "Reverts: "+strings.Join(undone, " "))
	}
	subject := strings.Join(strings.Fields(plain(cmp.Or(b.Flow.Subject, b.Title))), " ")
	paragraphs := []string{subject, strings.TrimSpace(plain(b.Summary)), plain(strings.Join(trailers, "\n"))}
	return strings.Join(slices.DeleteFunc(paragraphs, func(p string) bool { return p == "" }), "\n\n") + "\n"
}

// plain drops what would act on the terminal of whoever reads the history.
func plain(text string) string {
	acts := func(r rune) bool { return r != '\n' && r != '\t' && unicode.In(r, unicode.Cc, unicode.Bidi_Control) }
	return strings.Join(strings.FieldsFunc(ansi.Strip(text), acts), "")
}
