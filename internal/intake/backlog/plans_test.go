package backlog

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/internal/config/yamlfile"
	"railyard/internal/rules/bead"
)

// work writes each item that will be a bead as a line: indented under its parent, with its priority, whether it is
// a draft, and the first words of the beads that it waits for.
func work(t *testing.T, name, text string) (drawn, notes string) {
	t.Helper()
	b, err := load(name, text)
	require.NoError(t, err)
	f := familyOf(b.Items)
	for i, item := range b.Items {
		if item.Skip {
			continue
		}
		for range f.above(&b.Items[i]) {
			drawn += "  "
		}
		drawn += item.Title
		if item.Priority != nil {
			drawn += fmt.Sprintf(" =%d", *item.Priority)
		}
		if item.Status == bead.Draft {
			drawn += " ?"
		}
		for _, key := range item.BlockedBy {
			if !f[key].Skip {
				drawn += " <" + strings.Fields(f[key].Title)[0]
			}
		}
		drawn += "\n"
	}
	return "\n" + drawn, strings.Join(b.Notes, "\n")
}

func TestNoUnfinishedItemVanishesInSilence(t *testing.T) {
	drawn, notes := work(t, "f.md", `# Plan
- [ ] = not started
## Legend
- [~] Under way
## Now
- [~] Invoices
- [🚧] Refunds
  - [ ] By card
- [WIP] Taxes
- [✔️] Sign up
- [?] ~~Fax~~
- ☐ Search
☐ Export
☑ Import
- [1] A footnote
- Coupons
> - [ ] Quoted

| Vouchers | [ ] |
`)
	require.Equal(t, "\nNow\n  Invoices ?\n  Refunds ?\n    By card ?\n  Taxes ?\n  Search\n  Export\n", drawn)
	require.Equal(t, `f.md: list items without a checkbox are text, and not work (lines 15, 16)
f.md: checkboxes that explain the file's marks are left out (lines 2, 4)
f.md: checkboxes in code blocks, tables and quotes are text, and not work (lines 17, 19)`, notes)

	_, notes = work(t, "f.md", "- [ ] a\n```\n"+strings.Repeat("- [ ] after a fence that is never closed\n", 7))
	require.Contains(t, notes, "lines 3, 4, 5, 6, 7 and 2 more")
}

func TestATitleTooLongToStoreMovesToTheDescription(t *testing.T) {
	long := strings.Repeat("é", bead.MaxTitle+1)
	b, err := load("f.md", "- [ ] "+long)
	require.NoError(t, err)
	require.Equal(t, []string{strings.Repeat("é", cutTitle) + "…|||" + long}, draw(b))
}

const taskFile = `---
id: SHOP-7
title: >-
  Export
  orders
status: To Do
priority: high
labels: [backend]
dependencies: []
---
## Description
As a file.
- [ ] Write it

## Acceptance Criteria
<!-- begin -->
- [x] It has a header
## Definition of Done
- [ ] The linter passes
`

func TestAFileThatIsOneTaskIsOneBead(t *testing.T) {
	b, err := load("f.md", taskFile)
	require.NoError(t, err)
	require.Equal(t, []string{"Export orders|||## Description\nAs a file.\n- [ ] Write it"}, draw(b))
	require.Equal(t, "- [x] It has a header\n- [ ] The linter passes", b.Items[0].Acceptance)
	require.Equal(t, []string{"backend"}, b.Items[0].Labels)

	for text, want := range map[string]string{
		taskFile: "\nExport orders =1\n",
		strings.Replace(taskFile, "To Do", "Done", 1):        "\n",
		strings.Replace(taskFile, "To Do", "Icebox", 1):      "\nExport orders =1 ?\n",
		strings.Replace(taskFile, "[]", "[SHOP-6]", 1):       "\nExport orders =1 ?\n",
		"---\nid: 7\ntitle: Bare\nstatus: open\n---\nText.":  "\nBare\n",
		"# Story\nText.\n\n**Done when:**\n- [ ] It works\n": "\nStory\n",
		"# Story\n## Success criteria\n- [x] It works\n":     "\n",
	} {
		drawn, _ := work(t, "f.md", text)
		require.Equal(t, want, drawn, text)
	}
}

func TestCriteriaBelongToTheirTaskAndAreNoWork(t *testing.T) {
	const text = `# Plan
## Login
**Acceptance criteria**:
- [ ] A wrong password is refused

**Files:** login.go
## Logout
### Acceptance criteria
- [x] It ends the session
## Cart
- [ ] Totals
  - Acceptance:
    - [ ] They add up
- [ ] Coupons
  Acceptance: none yet
## Success criteria
- [ ] Everyone is happy
`
	drawn, notes := work(t, "f.md", text)
	require.Equal(t, "\nLogin\nCart\n  Totals\n  Coupons\n", drawn)
	require.Equal(t, "f.md: the acceptance criteria of the file as a whole are left out (line 17)", notes)
	b, _ := load("f.md", text)
	require.Equal(t, bead.Spec{Key: "2", Title: "Login", Description: "**Files:** login.go", Acceptance: "- [ ] A wrong password is refused", Where: "f.md:2"}, b.Items[0].Spec)
	require.Equal(t, "- [ ] They add up", b.Items[3].Acceptance)
}

func TestHeadingsAndItemsStateTheirPriority(t *testing.T) {
	drawn, _ := work(t, "f.md", "## P0 – Now\n### Web\n- [ ] a\n- [ ] b [P3]\n## Low priority\n- [ ] P1: c\n- [ ] Cut P2 latency\n## P2P\n- [ ] d\n## Story (Priority: P7)\n- [ ] e")
	require.Equal(t, `
P0 – Now =0
  Web =0
    a =0
    b [P3] =3
Low priority =3
  P1: c =1
  Cut P2 latency =3
P2P
  d
Story (Priority: P7) =4
  e =4
`, drawn)
}

func TestAnItemWaitsForWhatItDependsOn(t *testing.T) {
	drawn, notes := work(t, "f.md", `## Base
- [ ] 1.1 Model (depends on: —)
- [ ] 1.2 Store
  - **Depends on**: Task 1.1 for its types
- [x] 1.3 Logo
- [ ] **mail_out** - Send mail
- [ ] Search and filter
## Pages
Depends on Base.
1. [ ] List (Depends On: 1.1–1.3 and mail_out)
2. [ ] Form, blocked by search and filter
3. [ ] Help
   in one page (after: #1, the designer)
   Its length depends on 2.
4. [ ] Footer does not depend on 1
## Later
1. [ ] Print
2. [ ] Share (depends on 1, Later)
`)
	require.Equal(t, `
Base
  1.1 Model (depends on: —)
  1.2 Store <1.1
  **mail_out** - Send mail
  Search and filter
Pages <Base
  List (Depends On: 1.1–1.3 and mail_out) <1.1 <1.2 <**mail_out**
  Form, blocked by search and filter <Search
  Help <List
  Footer does not depend on 1
Later
  Print
  Share (depends on 1, Later) <Print
`, drawn)
	require.Equal(t, `f.md:12: "Help" does not wait for "the designer", which names no single item of the file`, notes)

	drawn, _ = work(t, "f.md", "## Phase 1\n- [ ] a\n## Phase 2\n- [ ] b\n## End\n**Dependencies**: requires Phases 1-2\n- [ ] c")
	require.Contains(t, drawn, "End <Phase <Phase\n")
}

func TestASpecKitPlanKeepsItsOrder(t *testing.T) {
	drawn, notes := work(t, "tasks.md", `# Tasks: Shop
## Format
- [P] means parallel
## Setup phase
- [ ] T001 Module
- [X] T002 Linter
- [x] T003 Formatter
  - [ ] Its config
- [ ] T004 CI (depends on T009)
## Finished phase
- [x] T005 Schema
## Cart (Priority: P1)
### Tests, which must fail first
- [ ] T006 [P] Model test
### Code
- [ ] T007 [P] Model
- [ ] T008 [P] Prices (depends on T007)
- [ ] T009 Page
## Validation checklist
- [ ] Every entity has a task
`)
	require.Equal(t, `
Setup phase
  T001 Module
    Its config <T001
  T004 CI (depends on T009) <Its
Cart (Priority: P1) =1 <Setup
  Tests, which must fail first =1
    T006 [P] Model test =1
  Code =1 <Tests,
    T007 [P] Model =1
    T008 [P] Prices (depends on T007) =1 <T007
    T009 Page =1 <T007 <T008
`, drawn)
	require.Regexp(t, `^tasks.md:19: "Validation checklist" is left out.*\ntasks.md:13: .*fail at first.*\ntasks.md:9: .*a later task[^\n]*$`, notes)
}

const tasksJSON = `{"other": {"tasks": [{"id": 1, "title": "Elsewhere"}]}, "master": {"tasks": [
 {"id": 1, "title": "Model", "status": "done", "subtasks": [{"id": 1, "title": "Forgotten", "status": "pending"}]},
 {"id": "2", "title": "API", "status": "in-progress", "priority": "high", "dependencies": [1, 9], "details": "REST", "testStrategy": "curl",
  "acceptanceCriteria": ["Fast"], "subtasks": [
  {"id": 1, "title": "Routes", "dependencies": [2]},
  {"id": 2, "title": "Auth", "dependencies": ["3.1", 4.0], "acceptanceCriteria": "Safe"},
  {"id": 2, "title": "Twin", "status": "review"}]},
 {"id": 3, "title": "Later", "status": "deferred", "subtasks": [{"id": 1, "title": "Part", "dependencies": [3]}]},
 {"id": 4, "title": "Nearly", "priority": "soon", "subtasks": [{"id": 1, "title": "All", "status": "done"}]}
]}}`

func TestATaskmasterFileKeepsItsOrder(t *testing.T) {
	drawn, notes := work(t, "tasks.json", tasksJSON)
	require.Equal(t, "\nAPI =1\n  Routes =1 <Auth\n  Auth =1 <Part <Nearly\n  Twin =1 ?\nLater ?\n  Part ?\nNearly ?\n", drawn)
	require.Equal(t, `tasks.json, task 1.1: "Forgotten" is left out, because its task is done
tasks.json, task 4: its priority "soon" is left out; use high, medium or low
tasks.json, task 2: "API" does not wait for 9, which is not in the file
tasks.json: only the tag "master" is imported; --tag names another (other)`, notes)
	b, _ := load("tasks.json", tasksJSON)
	require.Equal(t, []string{"master:2", "REST", "Fast\n\ncurl"}, []string{b.Items[2].ID, b.Items[2].DesignNotes, b.Items[2].Acceptance})

	for _, text := range []string{`{"tasks": [{"id": 1, "title": "Only"}]}`, `{"v2": {"tasks": [{"id": 1, "title": "Only"}]}}`} {
		drawn, notes = work(t, "stdin", text)
		require.Equal(t, "\nOnly\n", drawn+notes)
	}
	b, err := Load(Input{Name: "f", Tag: "other"}, strings.NewReader(tasksJSON))
	require.NoError(t, err)
	require.Equal(t, []string{"Elsewhere|||"}, draw(b))
	_, err = Load(Input{Name: "f", Tag: "othr"}, strings.NewReader(tasksJSON))
	require.ErrorContains(t, err, `did you mean "other"`)
	_, err = Load(Input{Name: "f", Tag: "other"}, strings.NewReader("- [ ] a"))
	require.ErrorContains(t, err, "has no tags")
}

// bdLine is an issue whose title is its id. Each dependency is "type id".
func bdLine(id, fields string, dependencies ...string) string {
	for i, dep := range dependencies {
		kind, on, _ := strings.Cut(dep, " ")
		dependencies[i] = fmt.Sprintf(`{"type":%q,"depends_on_id":%q}`, kind, on)
	}
	return fmt.Sprintf(`{"id":%q,"title":%[1]q,%s"dependencies":[%s]}`+"\n", id, fields, strings.Join(dependencies, ","))
}

func TestWhatIsNoWorkInBDIsLeftOutAndWhatIsNotDueIsADraft(t *testing.T) {
	drawn, notes := work(t, "f.jsonl", bdLine("round", `"ephemeral":true,`)+bdLine("old", `"wisp":true,"status":"closed",`)+
		bdLine("rules", `"pinned":true,`)+bdLine("form", `"is_template":true,`)+bdLine("gate", `"issue_type":"gate",`)+
		bdLine("step", "", "parent-child form")+bdLine("gated", "", "blocks gate")+bdLine("try", "")+bdLine("fallback", "", "conditional-blocks try")+
		bdLine("winter", `"defer_until":"2999-01-01T00:00:00Z",`)+bdLine("part", "", "parent-child winter")+bdLine("due", `"defer_until":"2001-01-01T00:00:00Z",`))
	require.Equal(t, "\n  step ?\ngated ?\ntry\nfallback ?\nwinter ?\n  part ?\ndue\n", drawn)
	require.Equal(t, `f.jsonl:1: "round" is left out, because it is ephemeral in bd
f.jsonl:3: "rules" is left out, because it is pinned in bd, as context for other work
f.jsonl:4: "form" is left out, because it is a template in bd
f.jsonl:5: "gate" is left out, because its type in bd is gate`, notes)
}

func TestOlderBDExportsNestInOtherWays(t *testing.T) {
	const epic = `"issue_type":"epic",`
	for name, text := range map[string]string{
		"from the epic": bdLine("e", epic, "parent-child a", "parent-child b") + bdLine("a", "") + bdLine("b", ""),
		"both ways":     bdLine("e", epic, "parent-child a") + bdLine("a", "", "parent-child e") + bdLine("b", "", "parent-child e", "parent-child a"),
		"by a field":    bdLine("e", epic) + bdLine("a", `"parent":"e",`) + bdLine("b", `"parent":"e",`),
		"by blocks":     bdLine("e", epic, "blocks a", "blocks b") + bdLine("a", "") + bdLine("b", "", "blocks e"),
		"by their ids":  bdLine("e", epic) + `{"id":"e.1","title":"a"}` + "\n" + `{"id":"e.2","title":"b"}`,
	} {
		drawn, notes := work(t, "f.jsonl", text)
		require.Equal(t, "\ne\n  a\n  b\n", drawn+notes, name)
	}
	_, notes := work(t, "f.jsonl", bdLine("e", epic)+bdLine("a", "", "blocks e"))
	require.Contains(t, notes, `"a" waits for the epic e, which has no unfinished children`)
}

func TestWhatCannotBeImportedIsRefusedByName(t *testing.T) {
	var parallel strings.Builder
	for i := range 2100 {
		fmt.Fprintf(&parallel, "- [ ] T%04d [P] a\n", i)
	}
	for _, c := range []struct{ name, text, want string }{
		{"f.CSV", "a,b", "a CSV or TSV table"},
		{"stdin", "Key;Summary\nS-1;Seen on: checkout\n", "a CSV or TSV table"},
		{"f.xlsx", "PK\x03\x04\xff", "a spreadsheet"},
		{"stdin", "<?xml version=\"1.0\"?><rss/>", "XML or HTML"},
		{"f.json", `[{"id": "a", "issue_type": "task"}]`, "`bd list`"},
		{"f.json", `[{"number": 1, "title": "a"}]`, "ry github import"},
		{"f.json", `{"issues": [{"fields": {}}]}`, "a Jira export"},
		{"f.json", `{"id": "1", "idOrganization": "2", "cards": []}`, "a Trello export"},
		{"f.json", `{"tasks": [{"id": 1, "title": 2}]}`, "cannot be a JSON number"},
		{"f.json", `{"tasks": [{"id": 1, "title": "a", "subtasks": [{"id": 2}]}]}`, `task "1.2" lacks`},
		{"f.json", "{\"tasks\": [\n{},]}", "f.json:2: this tasks.json is not valid JSON"},
		{"f.md", "## Acceptance criteria\n- [ ] a", "`# title`"},
		{"f.md", parallel.String() + "- [ ] T9999 Last\n" + strings.Repeat("- [ ] b (depends on T0000-T2099)\n", 500), "limit of 1000000 dependencies"},
	} {
		_, err := load(c.name, c.text)
		require.ErrorAs(t, err, new(*yamlfile.Error), c.want)
		require.ErrorContains(t, err, c.want)
	}
}
