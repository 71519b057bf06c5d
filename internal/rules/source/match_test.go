package source

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/internal/rules/bead"
)

// list reads "title", "title: text" and "key=title". "#title" is a heading for what follows.
func list(origin Origin, lines ...string) Listing {
	l, heading := Listing{Origin: origin, Freehand: true}, ""
	for _, line := range lines {
		item := Item{Spec: bead.Spec{Key: line, Parent: heading}}
		if id, rest, keyed := strings.Cut(line, "="); keyed {
			item.ID, line, l.Freehand = id, rest, false
		}
		if strings.HasPrefix(line, "#") {
			item.Type, item.Parent, heading = bead.Epic, "", line
		}
		item.Title, item.Description, _ = strings.Cut(line, ": ")
		l.Items = append(l.Items, item)
	}
	return l
}

func TestItemsAreKnownAgain(t *testing.T) {
	for name, c := range map[string]struct {
		before, after string
		status        bead.Status
		origin        Origin
		want          string // for each item, the place of its bead in before; + is new, and ? in doubt
	}{
		"reordered":                     {before: "a,b,c", after: "c,new,A,b", want: "2+01"},
		"namesakes under headings":      {before: "#x,tests,#y,tests", after: "#y,tests,#x,tests", want: "2301"},
		"namesakes by their text":       {before: "fix: one,fix: two", after: "fix: two,fix: one", want: "10"},
		"another namesake":              {before: "fix", after: "fix,fix", want: "0+"},
		"moved to another heading":      {before: "#x,a,#y,b", after: "#x,#y,b,a", want: "0231"},
		"reworded and reordered":        {before: "Add lgoin page,Cache", after: "Cache the answers,Add login page", want: "10"},
		"the closer rewording wins":     {before: "Add login page", after: "Add logout page,Add a login page", want: "+0"},
		"retitled with its text":        {before: "Login: email only", after: "Other,Sign in: email only", want: "+0"},
		"rewritten in place":            {before: "a,Login,c", after: "a,Sign in,c", want: "012"},
		"a heading rewritten in place":  {before: "#Now,a", after: "#Sprint,a", status: bead.Done, want: "01"},
		"two in the place of one":       {before: "a,Login,c", after: "a,Sign in,Export,c", want: "0++2"},
		"another list altogether":       {before: "Login,Cache", after: "Export,Search", want: "++"},
		"new work where done work was":  {before: "a,Login", after: "a,Export", status: bead.Done, want: "0+"},
		"done work or its sequel":       {before: "Add login page", after: "Add logout page", status: bead.Done, want: "?"},
		"done work with the same text":  {before: "Add lgoin: email", after: "Add login: email", status: bead.Done, want: "0"},
		"running work reworded":         {before: "Add lgoin page", after: "Add login page", status: bead.InProgress, want: "0"},
		"a key outlasts a title":        {before: "k=Login", after: "k=Export", want: "0"},
		"a done key used again":         {before: "k=Login", after: "k=Export", status: bead.Done, want: "+"},
		"a renamed key":                 {before: "k=Login", after: "j=Login", want: "0"},
		"a tracker goes by id alone":    {before: "1=Login,2=Cache", after: "3=Login,2=Export", status: bead.Done, origin: BD, want: "+1"},
		"nothing is guessed from stdin": {before: "a,Add login page", after: "a,Add logout page", origin: Stdin, want: "0+"},
	} {
		var known []*Known
		for i, seen := range list(c.origin, strings.Split(c.before, ",")...).Sightings() {
			known = append(known, &Known{seen, &bead.Bead{ID: string(rune('0' + i)), Status: c.status}})
		}
		got := ""
		for _, m := range list(c.origin, strings.Split(c.after, ",")...).Match(known) {
			switch {
			case m.Same != nil:
				got += m.Same.Bead.ID
			case m.Resembles != nil:
				got += "?"
			default:
				got += "+"
			}
		}
		require.Equal(t, c.want, got, name)
	}
}

func TestAFileContinuesAnotherOfWhichItHasMost(t *testing.T) {
	old := list("", "#x", "a", "b", "c").Sightings()
	require.True(t, list("", "a", "B", "d").Continues(old))
	require.False(t, list("", "#x", "a", "d").Continues(old))
}
