package backlog

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"railyard/internal/config/yamlfile"
	"railyard/internal/rules/bead"
	"railyard/internal/rules/source"
)

const checklist = "---\ntitle: Plans\n---\n" + `# Backlog

Prose about the file.

## Accounts ##

Everything about signing in.

- [ ] Login page <!-- soon -->
  Email and password.

  - no social login
    for now

  ~~~
  - [ ] an example, not work
  ~~~
    * [X] Design
	* [ ] Form

- [x] User model
  - [ ] Index on email
<!--
- [ ] An idea
-->
- [x](https://example.com) is a link

### Notes
Keep it small.

Billing
-------
1. Invoices
   1) [] PDF
Wrapped line
   2) [ ] ~~Fax~~
- [ ]

***
## Shipped
- [-] Dropped
## [ ] A heading that is work
`

func load(name, text string) (Backlog, error) {
	return Load(Input{Name: name, Origin: source.File(name)}, strings.NewReader(text))
}

// draw writes each item as a line, indented under its parent.
func draw(l Backlog) (lines []string) {
	indents := map[string]string{}
	for _, item := range l.Items {
		line := fmt.Sprintf("%s%s|%s|%s|%s", indents[item.Parent], item.Title, item.Type, item.Status, item.Description)
		if item.Skip {
			line += "|skip"
		}
		lines, indents[item.Key] = append(lines, line), indents[item.Parent]+"  "
	}
	return lines
}

func TestAChecklistBecomesEpicsAndTasksHoweverItWasSaved(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(checklist)
	require.NoError(t, err)
	for name, text := range map[string]string{
		"BACKLOG.md": checklist, "stdin": checklist, "TODO.MD": "\ufeff" + strings.ReplaceAll(checklist, "\n", "\r\n"), "todo.txt": utf16,
	} {
		l, err := load(name, text)
		require.NoError(t, err, name)
		require.Equal(t, []string{
			"Accounts|epic||Everything about signing in.\n\n- [x](https://example.com) is a link\n\n### Notes\nKeep it small.",
			"  Login page|||Email and password.\n\n- no social login\n  for now\n\n~~~\n- [ ] an example, not work\n~~~",
			"    Design||done||skip",
			"    Form|||",
			"  User model||done||skip",
			"    Index on email|||",
			"Billing|epic||",
			"  Invoices|epic||",
			"    PDF|||Wrapped line",
			"    Fax||cancelled||skip",
			"Shipped|epic|||skip",
			"  Dropped||cancelled||skip",
			"A heading that is work|||",
		}, draw(l), name)
		require.Equal(t, name+":12", l.Items[1].Where)
		require.True(t, l.Freehand)
	}
}

func TestSeveralTopHeadingsAreAllEpics(t *testing.T) {
	l, err := load("b.md", "# One\n- [ ] a\n - [ ] b\n\nTwo\n===\n-[ ]c")
	require.NoError(t, err)
	require.Equal(t, []string{"One|epic||", "  a|||", "  b|||", "Two|epic||", "  c|||"}, draw(l))
}

const bdExport = `{"id":"bd-1","title":"Accounts","issue_type":"epic","priority":0,"dependencies":[{"depends_on_id":"bd-2","type":"blocks"}]}
{"_type":"issue","id":"bd-2","title":"Login","description":"Form","notes":"Soon","design":"Plain","acceptance_criteria":"Works","status":"blocked","priority":"P1","issue_type":"chore","labels":["web"],"dependencies":[{"issue_id":"bd-2","depends_on_id":"bd-1","type":"parent-child"},{"depends_on_id":"bd-3","type":"blocks"},{"depends_on_id":"bd-4","type":"discovered-from"}]}

{"_type":"memory","id":7}
{"id":"bd-3","title":"Model","status":"closed","comments":[{"id":1}]}
{"id":"bd-4","title":"Later","status":"deferred"}
{"id":"bd-5","status":"tombstone"}
{"id":"bd-6","title":"Hello","issue_type":"decision"}
{"id":"bd-7","title":"Stuck","status":"Blocked"}
`

func TestABDExportKeepsItsFieldsAndDependencies(t *testing.T) {
	for _, name := range []string{"issues.jsonl", "issues.json", "stdin"} {
		l, err := load(name, bdExport)
		require.NoError(t, err)
		require.Equal(t, source.BD, l.Origin)
		require.Equal(t, []string{
			"Accounts|epic|open|", "  Login|task|open|Form\n\nNotes: Soon", "Model|task|done||skip",
			"Later|task|draft|", "|task|cancelled||skip", "Hello|task|draft|", "Stuck|task|blocked|",
		}, draw(l))
		require.Equal(t, source.Item{ID: "bd-2", Link: "bd:bd-2", Labels: []string{"web"}, Spec: bead.Spec{
			Key: "bd-2", Title: "Login", Description: "Form\n\nNotes: Soon", DesignNotes: "Plain", Acceptance: "Works", Type: bead.Task, Status: bead.Open,
			Priority: new(1), Parent: "bd-1", BlockedBy: []string{"bd-3"}, RelatesTo: []string{"bd-4"}, Where: name + ":2",
		}}, l.Items[1])
		require.Empty(t, l.Items[0].BlockedBy, "an epic waits for its child anyway")
		require.Equal(t, new(0), l.Items[0].Priority)
	}
}

func TestAChecklistInsideYAMLIsText(t *testing.T) {
	for _, text := range []string{"beads:\n  - title: a\n    acceptance: |\n      - [ ] b\n", "- title: a\n  acceptance: |\n    - [ ] b\n"} {
		l, err := Load(Input{Name: "stdin", Origin: source.Stdin}, strings.NewReader(text))
		require.NoError(t, err)
		require.Equal(t, []string{"a|||"}, draw(l))
		require.Empty(t, l.Origin)
	}
}

func TestFaultsInAnyFormatNameTheLineAndTheFix(t *testing.T) {
	var deep strings.Builder
	for i := range 40 {
		deep.WriteString(strings.Repeat("  ", i) + "- [ ] a\n")
	}
	const first = `{"id":"a","title":"A"}` + "\n"
	for _, c := range []struct{ name, text, want string }{
		{"f.md", "# Plans\n- one\n", `^f.md: there is no checklist; .*- \[ \] title`},
		{"f.md", deep.String(), "^f.md:33: .* limit of 32"},
		{"f.md", "- [ ] a\n- [ ] caf\xe9\n", "^f.md:2: .*UTF-8"},
		{"f.md", strings.Repeat("- [ ] a\n", 100_001), "limit of 100000"},
		{"f.md", strings.Repeat("\n", maxLines+1), "limit of 1000000 lines"},
		{"f.md", strings.Repeat("a", 64<<20+1), "limit of 64 MB"},
		{"f.jsonl", first + "<<<<<<< HEAD\n", "^f.jsonl:2: .*merge conflict"},
		{"f.jsonl", first + first, "^f.jsonl:2: a is on line 1 too"},
		{"f.jsonl", `{"title":"A"}`, "^f.jsonl:1: .*lacks an `id`"},
		{"f.jsonl", `{"id":"a","title":4}`, "title cannot be a JSON number"},
		{"f.jsonl", `{"id":"a","title":"A","priority":9}`, `priority "9"`},
		{"f.jsonl", `{"id":"a","title":"A","dependencies":[{"id":"b"}]}`, "depends_on_id"},
	} {
		_, err := load(c.name, c.text)
		require.ErrorAs(t, err, new(*yamlfile.Error), c.want)
		require.Regexp(t, c.want, err.Error())
	}
}

func FuzzMarkdown(f *testing.F) {
	f.Add(checklist)
	f.Add(taskFile)
	f.Fuzz(func(t *testing.T, text string) {
		b, err := readMarkdown(Input{Name: "f"}, text)
		if err != nil {
			require.ErrorAs(t, err, new(*yamlfile.Error))
		}
		earlier := map[string]bool{"": true}
		for _, item := range b.Items {
			require.NotEmpty(t, strings.TrimSpace(item.Title))
			require.True(t, earlier[item.Parent], "a parent comes before its children")
			require.False(t, earlier[item.Key], "keys are unique")
			earlier[item.Key] = true
		}
	})
}

func FuzzBD(f *testing.F) {
	f.Add(bdExport)
	f.Add(`{"id":"a","title":"A","dependencies":[{"depends_on_id":"a","type":"parent-child"},{"depends_on_id":"b"}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		l, err := load("f.jsonl", text)
		if err != nil {
			require.ErrorAs(t, err, new(*yamlfile.Error))
			return
		}
		earlier := map[string]bool{"": true}
		for _, item := range l.Items {
			require.False(t, earlier[item.ID], "ids are unique")
			require.NotContains(t, item.BlockedBy, item.ID)
			require.Contains(t, bead.Statuses, item.Status)
			earlier[item.ID] = true
		}
	})
}
