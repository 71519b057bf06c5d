package store

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	files "railyard/internal/intake/backlog"
	"railyard/internal/rules/bead"
	"railyard/internal/rules/source"
)

func (y rig) tryImport(name, text string) ([]Imported, error) {
	l, err := files.Load(files.Input{Name: name, Origin: source.File(name)}, strings.NewReader(text))
	if err != nil {
		return nil, err
	}
	l.Track = "api"
	return y.Import(ctx, naming, l.Listing)
}

// imports requires each bead's "title effect status", and returns the beads by title.
func (y rig) imports(name, text string, want ...string) map[string]Imported {
	y.t.Helper()
	imported, err := y.tryImport(name, text)
	require.NoError(y.t, err)
	var got []string
	byTitle := map[string]Imported{}
	for _, b := range imported {
		got, byTitle[b.Title] = append(got, fmt.Sprint(b.Title, " ", b.Effect, " ", b.Counted())), b
	}
	require.Equal(y.t, want, got)
	return byTitle
}

func (y rig) byHand(id string, statuses ...bead.Status) {
	y.t.Helper()
	for _, status := range statuses {
		b, err := y.Bead(ctx, id)
		require.NoError(y.t, err)
		if status == bead.Done {
			_, err = y.Finish(ctx, b, "did it", bead.Work{})
		} else {
			_, err = y.Update(ctx, naming, id, Edit{Status: status})
		}
		require.NoError(y.t, err)
	}
}

func TestImportingAgainAppliesOnlyWhatTheFileChanged(t *testing.T) {
	y := newRig(t)
	first := y.imports("b.md", "## Web\n- [ ] Login\n  Old text\n- [x] Skipped\n  - [ ] Left over\n## Later\n- [ ] Cache\n",
		"Web created open", "Login created ready", "Left over created ready", "Later created open", "Cache created ready")
	require.Equal(t, []string{"web", first["Web"].ID, "api"}, []string{first["Login"].Track, first["Left over"].Parent, first["Cache"].Track})
	_, err := y.Update(ctx, naming, first["Login"].ID, Edit{Description: new("By hand"), Priority: new(0)})
	require.NoError(t, err)

	const edited = "## Web\n- [ ] Cache\n- [ ] Login page\n  Old text\n  - [ ] Form\n- [x] Left over\n"
	second := y.imports("b.md", edited, "Web unchanged open", "Cache updated ready", "Login page updated open", "Form created ready", "Left over updated done")
	login := second["Login page"]
	require.Equal(t, []any{first["Login"].ID, "By hand", 0, true}, []any{login.ID, login.Description, login.Priority, login.Container})
	require.Equal(t, first["Web"].ID, second["Cache"].Parent)
	emptied, err := y.Bead(ctx, first["Later"].ID)
	require.NoError(t, err)
	require.Equal(t, bead.Cancelled, emptied.Status)

	before, err := y.Seq(ctx)
	require.NoError(t, err)
	y.imports("b.md", edited, "Web unchanged open", "Cache unchanged ready", "Login page unchanged open", "Form unchanged ready", "Left over unchanged done")
	after, err := y.Seq(ctx)
	require.NoError(t, err)
	require.Equal(t, before, after, "an import that changes nothing writes nothing")

	y.imports("b.md", "## Web\n- [ ] Cache\n- [ ] Login page\n  Old text\n- [ ] Form\n- [ ] Left over\n",
		"Web unchanged open", "Cache unchanged ready", "Login page unchanged ready", "Form updated ready", "Left over updated ready")
}

func TestAnImportLeavesRunningAndFinishedBeadsAlone(t *testing.T) {
	y := newRig(t)
	first := y.imports("b.md", "- [ ] Cache\n- [ ] Search\n- [ ] Add login page\n", "Cache created ready", "Search created ready", "Add login page created ready")
	y.byHand(first["Cache"].ID, bead.Claimed)
	y.byHand(first["Search"].ID, bead.Done)
	y.byHand(first["Add login page"].ID, bead.Done)

	const edited = "- [ ] Cache answers\n- [ ] Search\n  More\n  - [ ] Fuzzy\n- [ ] Add logout page\n"
	second := y.imports("b.md", edited, "Cache kept claimed", "Search kept done", "Fuzzy created ready", "Add logout page created draft")
	require.Contains(t, second["Cache"].Notes[0], "ry say")
	require.Contains(t, second["Add logout page"].Notes[0], first["Add login page"].ID)
	require.Empty(t, second["Fuzzy"].Parent)

	y.byHand(first["Cache"].ID, bead.Blocked)
	y.imports("b.md", strings.Replace(edited, "[ ] Search", "[x] Search", 1),
		"Cache answers updated blocked", "Search unchanged done", "Fuzzy unchanged ready", "Add logout page unchanged draft")
}

func TestImportingAgainFollowsDependencies(t *testing.T) {
	y := newRig(t)
	line := func(id, status string, blockers ...string) string {
		for i, on := range blockers {
			blockers[i] = fmt.Sprintf(`{"depends_on_id":%q,"type":"blocks"}`, on)
		}
		return fmt.Sprintf(`{"id":%q,"title":%[1]q,"status":%q,"dependencies":[%s]}`+"\n", id, status, strings.Join(blockers, ","))
	}
	first := y.imports("a.jsonl", line("a", "open", "z", "elsewhere")+line("b", "open", "a")+line("c", "deferred")+line("z", "closed"),
		"a created ready", "b created open", "c created draft")
	require.Equal(t, []string{"its link to elsewhere is left out, as that has not been imported"}, first["a"].Notes)
	require.NoError(t, y.AddDep(ctx, first["c"].ID, first["b"].ID, bead.Blocks))

	second := y.imports("b.jsonl", line("a", "open", "b")+line("b", "open", "d")+line("c", "open")+line("d", "open"),
		"a updated open", "b updated open", "c updated open", "d created ready")
	require.Equal(t, []string{second["d"].ID}, second["b"].BlockedBy)
	require.Equal(t, []string{first["b"].ID}, second["c"].BlockedBy, "a link made by hand stays")

	_, err := y.tryImport("c.jsonl", line("e", "open")+line("d", "open", "a"))
	require.ErrorContains(t, err, `cycle ("d" → "a" → "b" → "d")`)
	y.imports("c.jsonl", line("e", "open", "a")+line("d", "tombstone"), "e created open", "d updated cancelled")
	y.imports("c.jsonl", line("b", "open", "d"), "b unchanged ready")
}

func TestABadEditChangesNothing(t *testing.T) {
	y := newRig(t)
	const file = "- {key: a, title: A}\n- {key: b, title: B, parent: a, relates_to: c}\n- {key: c, title: C, draft: true}\n"
	first := y.imports("p.yaml", file, "A created open", "B created ready", "C created draft")
	for edit, want := range map[string]string{
		"title: A, parent: b":                 "own ancestor",
		"title: A, track: nope":               `p.yaml:1: unknown track "nope"`,
		"title: A, blocked_by: x":             `"x" is neither a key`,
		"title: " + strings.Repeat("A", 1001): "limit is 1000",
	} {
		_, err := y.tryImport("p.yaml", strings.Replace(file, "title: A", edit, 1)+"- {title: D}")
		require.ErrorContains(t, err, want)
	}
	y.imports("p.yaml", file, "A unchanged open", "B unchanged ready", "C unchanged draft")

	_, err := y.Publish(ctx, first["C"].ID)
	require.NoError(t, err)
	y.imports("p.yaml", file, "A unchanged open", "B unchanged ready", "C unchanged ready")
	edited := strings.NewReplacer("title: C", "title: See", "relates_to", "workflow: simple, priority: 0, blocked_by").Replace(file)
	b := y.imports("p.yaml", edited, "A unchanged open", "B updated open", "See updated draft")["B"]
	require.Equal(t, []any{bead.Simple, 0, []string{}}, []any{b.Workflow, b.Priority, b.RelatesTo})
}

func TestImportsAtOnceCreateEachBeadOnce(t *testing.T) {
	y := newRig(t)
	var importers errgroup.Group
	for range 4 {
		other := open(t, options(t, y.opts.Database))
		importers.Go(func() error {
			_, err := other.tryImport("b.md", "## Epic\n- [ ] One\n- [ ] Two\n")
			return err
		})
	}
	require.NoError(t, importers.Wait())
	beads, err := y.Beads(ctx, Filter{})
	require.NoError(t, err)
	require.Len(t, beads, 3)
}
