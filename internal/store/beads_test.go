package store

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"railyard/internal/rules/bead"
	"railyard/internal/rules/claim"
)

func TestTextIsStoredWhole(t *testing.T) {
	y := newRig(t)
	odd := "nul \x00 emoji 🚂 quote ' \" ` back\\slash ? @name %s\r\n\x1a"
	spec := bead.Spec{Title: strings.Repeat("🚂", bead.MaxTitle), Description: strings.Repeat(odd, bead.MaxText/len(odd)), Acceptance: odd, DesignNotes: odd, Track: "WEB"}
	b := y.get(y.add(spec))
	require.Equal(t, []string{spec.Title, spec.Description, odd, odd}, []string{b.Title, b.Description, b.Acceptance, b.DesignNotes})
	require.Equal(t, "ry/alice/web/"+b.ID, b.Branch)
	require.WithinDuration(t, time.Now(), b.CreatedAt, time.Minute)

	must(y.Update(ctx, naming, b.ID, Edit{Title: &odd}))
	must(y.Note(ctx, b.ID, odd))
	require.Equal(t, odd, y.get(b.ID).Title)
	require.Equal(t, odd, must(y.Progress(ctx, b.ID, 1))[0].Note)
}

func TestCreateRefusesTheWholeBatch(t *testing.T) {
	y := newRig(t)
	done := y.task()
	y.finish(done, "")
	deep := []bead.Spec{{Key: "k", Title: "t", Track: "api"}}
	for range bead.MaxDepth + 1 {
		last := deep[len(deep)-1].Key
		deep = append(deep, bead.Spec{Key: last + "k", Title: "t", Parent: last})
	}
	for want, specs := range map[string][]bead.Spec{
		"needs a title":        {{Track: "api"}},
		"needs a track":        {{Title: "t"}},
		`plan:3: unknown trac`: {{Title: "t", Track: "wbe", Where: "plan:3"}},
		`did you mean "good"`:  {{Title: "t", Track: "api", BlockedBy: []string{"goood"}}},
		"parent: bead":         {{Title: "t", Parent: "be-zzz"}},
		"takes no more":        {{Title: "t", Parent: done}},
		"its own ancestor":     {{Key: "a", Title: "t", Parent: "b"}, {Key: "b", Title: "t", Parent: "a"}},
		"nested more than":     deep,
		"(a → b → a)":          {{Key: "a", Title: "t", Track: "api", BlockedBy: []string{"b"}}, {Key: "b", Title: "t", Track: "api", BlockedBy: []string{"a"}}},
	} {
		_, err := y.Create(ctx, naming, append([]bead.Spec{{Key: "good", Title: "t", Track: "api"}}, specs...)...)
		require.ErrorContains(t, err, want)
	}
	require.Len(t, must(y.Beads(ctx, Filter{})), 1)
	require.Empty(t, must(y.Create(ctx, naming)))
}

func TestABeadIsFoundByAUniquePrefix(t *testing.T) {
	y := newRig(t)
	id := y.task()
	require.Equal(t, id, y.get(strings.ToUpper(id[3:6])).ID)
	for _, typed := range []string{"", "be-zz", "%", "\xff\x00🚂", strings.Repeat("a", 100)} {
		require.ErrorIs(t, errOf(y.Bead(ctx, typed)), ErrNotFound)
	}
	newer := y.task()
	require.ErrorContains(t, errOf(y.Bead(ctx, "be-")), "ambiguous")
	y.finish(newer, "")
	require.Equal(t, []string{id, newer}, idsOf(must(y.Completions(ctx, "be-"))))
}

func TestListsFilterAndKeepTheirOrder(t *testing.T) {
	y := newRig(t)
	first := y.task()
	urgent := y.add(bead.Spec{Track: "web", Priority: new(0), Type: bead.Bug})
	waiting, epic := y.task(first), y.epic()
	done, last := y.child(epic), y.child(epic)
	y.finish(done, "")
	y.set(first, bead.Ready)
	for _, c := range []struct {
		Filter
		want []string
	}{
		{Filter{Limit: 2}, []string{first, urgent}},
		{Filter{Statuses: []bead.Status{bead.Open}}, []string{first, urgent, waiting, epic, last}},
		{Filter{Statuses: []bead.Status{bead.Ready}, Track: "api"}, []string{first, last}},
		{Filter{Statuses: []bead.Status{bead.Done}, Parent: epic}, []string{done}},
		{Filter{Type: bead.Bug, CreatedBy: Human}, []string{urgent}},
		{Filter{IDs: []string{last, first}}, []string{first, last}},
		{Filter{IDs: []string{}}, []string{}},
		{Filter{Since: new(time.Now().Add(-time.Hour))}, []string{done}},
	} {
		require.Equal(t, c.want, idsOf(must(y.Beads(ctx, c.Filter))), "%+v", c.Filter)
	}
	require.Equal(t, []string{urgent, first}, idsOf(must(y.ReadyBeads(ctx, naming.Tracks, claim.ByAge, 2))))
	require.Equal(t, []string{first, last}, idsOf(must(y.ReadyBeads(ctx, []string{"api"}, claim.ByAge, 0))))
	require.Equal(t, []string{epic, done, last}, idsOf(must(y.Family(ctx, epic))))
	require.Equal(t, 3, must(y.Counts(ctx)).Total(bead.Ready))
}

func TestNoListReachesJSONAsNull(t *testing.T) {
	y := newRig(t)
	for i, list := range []any{
		must(y.Beads(ctx, Filter{})), must(y.ReadyBeads(ctx, nil, claim.ByAge, 0)), must(y.Queue(ctx)), must(y.Alerts(ctx)),
		must(y.Engines(ctx, true, time.Minute)), must(y.Runs(ctx, RunFilter{})), must(y.Events(ctx, EventFilter{})),
		must(y.Inbox(ctx, Human, false)), must(y.Inbox(ctx, Human, true)), must(y.Progress(ctx, "be-0", 0)),
		must(y.Logs(ctx, "run-0", 0, 9)), must(y.RecentTestRuns(ctx, 9)), must(y.Publish(ctx)), must(y.Retry(ctx, "")),
		must(y.Tell(ctx, WantStop)),
	} {
		require.Equal(t, "[]", string(must(json.Marshal(list))), "list %d", i)
	}
}

func TestChangedBeadsComeBackWithTheirLinks(t *testing.T) {
	y := newRig(t)
	blocker := y.task()
	y.finish(blocker, "")
	id := y.add(bead.Spec{Status: bead.Draft, BlockedBy: []string{blocker}})
	waiting, _, err := y.Waits(ctx, id)
	y.ok(err)
	e := y.engine()
	for i, b := range []*Bead{
		waiting, must(y.Family(ctx, id))[0], must(y.Publish(ctx, id))[0], y.set(id, bead.Blocked).Bead,
		must(y.Retry(ctx, "", id))[0], must(y.Note(ctx, id, "hello"))[0], e.offer(request).Claim.Bead,
		e.offer(request).Claim.Bead, must(e.Complete(ctx, e.start(), "did it")),
	} {
		require.Contains(t, string(must(json.Marshal(b))), `"blocked_by":["`+blocker+`"],"relates_to":[]`, "result %d", i)
	}
}

func TestOnlyBlockersMakeABeadWait(t *testing.T) {
	y := newRig(t)
	a, b := y.task(), y.task()
	y.ok(y.AddDep(ctx, b, a, bead.RelatesTo))
	y.is(bead.Ready, b)
	require.Equal(t, []string{a}, y.get(b).RelatesTo)
	y.set(b, bead.Ready)
	y.ok(y.AddDep(ctx, b, a, bead.Blocks))
	y.ok(y.AddDep(ctx, b, a, bead.Blocks))
	y.is(bead.Open, b)
	require.Equal(t, []Link{{a, "Some work", bead.Open, "api", Upstream, bead.Blocks}}, must(y.Links(ctx, b)))
	require.Equal(t, Downstream, must(y.Links(ctx, a))[0].Direction)
	_, waits, err := y.Waits(ctx, b)
	y.ok(err)
	require.Equal(t, a, waits[0].On.ID)

	require.ErrorContains(t, y.RemoveDep(ctx, b, a, bead.RelatesTo), "by relates_to")
	require.ErrorContains(t, y.AddDep(ctx, b, a, bead.RelatesTo), "ry bead dep remove")
	y.ok(y.RemoveDep(ctx, b, a, ""))
	y.is(bead.Ready, b)
	require.ErrorContains(t, y.RemoveDep(ctx, b, a, ""), "does not depend")
	require.ErrorIs(t, y.AddDep(ctx, b, "be-zz", bead.Blocks), ErrNotFound)
	require.ErrorIs(t, y.AddDep(ctx, "be-zz", b, bead.Blocks), ErrNotFound)
}

func TestMovesByHandFollowTheTable(t *testing.T) {
	y := newRig(t)
	id := y.task()
	update := func(id string, e Edit) error { return errOf(y.Update(ctx, naming, id, e)) }
	require.ErrorContains(t, update(id, Edit{Status: bead.InProgress}), "allowed: ready, claimed, blocked, cancelled")
	require.ErrorContains(t, update(y.task(id), Edit{Status: bead.Claimed}), "waits for a blocker")
	y.ok(update(id, Edit{Assignee: new("bob")}))
	y.set(id, bead.Ready)
	require.Equal(t, "bob", y.set(id, bead.Claimed).Assignee)
	require.ErrorContains(t, update(id, Edit{Track: new("web")}), "held by bob")
	require.ErrorContains(t, update(id, Edit{Type: new(bead.Epic)}), "cannot become an epic")
	y.set(id, bead.InProgress)
	require.ErrorContains(t, update(id, Edit{Status: bead.Done}), "ry complete")
	require.Equal(t, "blocked by human", y.set(id, bead.Blocked).Reason)
	require.Empty(t, y.set(id, bead.Open).Assignee)
	require.ErrorContains(t, errOf(y.Retry(ctx, "", id)), "only a blocked bead")
	require.ErrorContains(t, errOf(y.Reassign(ctx, id, "")), "nobody holds it")
	y.finish(id, "")
	require.ErrorContains(t, errOf(y.Finish(ctx, y.get(id), "", bead.Work{})), "already done")
}

func TestEditsAreCheckedAndRecorded(t *testing.T) {
	y := newRig(t)
	id := y.task()
	for _, bad := range []Edit{{Priority: new(9)}, {Title: new(" ")}, {Track: new("nope")}, {Status: bead.Blocked, Reason: "\xff"}} {
		require.ErrorAs(t, errOf(y.Update(ctx, naming, id, bad)), new(bead.Invalid))
	}
	require.ErrorAs(t, errOf(y.Note(ctx, id, " ")), new(bead.Invalid))
	must(y.As("dispatch").Update(ctx, naming, id, Edit{Priority: new(0), Track: new("web"), Type: new(bead.Epic), Reason: "why"}))
	b := y.get(id)
	require.Equal(t, []any{0, "ry/alice/web/" + id, true, false}, []any{b.Priority, b.Branch, b.Container, b.Ready})
	last := must(y.Events(ctx, EventFilter{Bead: id, Kinds: []EventKind{BeadEdited}, After: 1, Since: b.CreatedAt, Last: 1}))[0]
	require.Equal(t, "dispatch: priority 2 → 0, type task → epic, track api → web, reason", last.Actor+": "+last.Detail)
	require.True(t, must(y.Update(ctx, naming, id, Edit{Type: new(bead.Task)})).Ready)
}

func TestLongListsHaveTheirLinksWhateverShareOfTheYardTheyAre(t *testing.T) {
	y := newRig(t)
	created := must(y.Create(ctx, naming, backlog(12*batchIDs, bead.Open)...))
	for _, limit := range []int{batchIDs + 1, 6 * batchIDs} {
		listed := must(y.Beads(ctx, Filter{Limit: limit}))
		y.ok(y.Annotate(ctx, listed))
		require.Len(t, listed, limit)
		for i, b := range listed {
			require.ElementsMatch(t, created[i].BlockedBy, b.BlockedBy)
		}
	}
}
