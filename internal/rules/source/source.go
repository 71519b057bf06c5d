// Package source holds the rules about work that lives elsewhere: what the yard
// remembers of an imported item, and how it knows that item again. It does no I/O.
package source

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"railyard/internal/rules/bead"
)

// Origin names a place that items come from.
type Origin string

// The origins that are not files. The zero value is one that is not remembered.
const (
	Stdin  Origin = "stdin"
	BD     Origin = "bd"
	GitHub Origin = "github"
)

const filePrefix = "file:"

// File is the origin of the items of one file.
func File(path string) Origin { return Origin(filePrefix + path) }

// Path returns the file that an origin names, if it names one.
func (o Origin) Path() (string, bool) { return strings.CutPrefix(string(o), filePrefix) }

// Tracker reports whether the origin gives each item an id that is never reused.
func (o Origin) Tracker() bool { return o == BD || o == GitHub }

// Listing is what one origin holds now, in its own order.
type Listing struct {
	Origin Origin
	Items  []Item
	Track  string // for an item that has none, and no parent
	// Freehand is true where items have no ids, so that an edited title must be recognised by likeness.
	Freehand bool
	// DryRun asks what an import would do. Nothing is stored.
	DryRun bool
}

// Item is a bead as its origin describes it.
type Item struct {
	bead.Spec
	ID     string   // the origin's lasting name for it, if any
	Link   string   // how a person finds it there
	Labels []string // words of which one may name its track
	// Skip keeps it from becoming a bead. It still counts for a bead that it became earlier.
	Skip bool
}

// Sighting is how an item looked when it was last seen.
type Sighting struct {
	ID    string `json:"id,omitzero"`
	Title string `json:"title"`
	Under string `json:"under,omitzero"` // a digest of the titles above it
	Text  string `json:"text,omitzero"`  // a digest of its description
	Group bool   `json:"group,omitzero"`
	// Place counts from 1, and is 0 once an import has not found the item.
	Place int `json:"place,omitzero"`
}

// Sightings describes the listing's items, in order.
func (l Listing) Sightings() []Sighting {
	byKey := map[string]Item{}
	for _, item := range l.Items {
		byKey[item.Key] = item
	}
	seen := make([]Sighting, len(l.Items))
	for i, item := range l.Items {
		seen[i] = Sighting{ID: item.ID}
		if l.Origin.Tracker() {
			continue
		}
		var above []string
		for up := item; up.Parent != "" && len(above) <= bead.MaxDepth; up = byKey[up.Parent] {
			above = append(above, normal(byKey[up.Parent].Title))
		}
		seen[i] = Sighting{
			ID: item.ID, Title: normal(item.Title), Under: Digest(strings.Join(above, "\n")),
			Text: Digest(item.Description), Group: item.Type == bead.Epic, Place: i + 1,
		}
	}
	return seen
}

func normal(title string) string { return strings.ToLower(strings.Join(strings.Fields(title), " ")) }

// Digest stands in for a text where only a change of it matters.
func Digest(text string) string {
	if text == "" {
		return ""
	}
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:8])
}
