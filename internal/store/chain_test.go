package store

import (
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/internal/rules/bead"
	"railyard/internal/rules/claim"
)

// chainOrder lists the titles of the ready beads as `claim_order: chain` takes them.
func (y rig) chainOrder() (titles []string) {
	for _, b := range must(y.ReadyBeads(ctx, naming.Tracks, claim.ByChain, 0)) {
		titles = append(titles, b.Title)
	}
	return titles
}

func (y rig) chains() map[string]string {
	specs := []bead.Spec{
		{Key: "alone"}, {Key: "short"}, {Key: "short 2", BlockedBy: []string{"short"}},
		{Key: "epic", Type: bead.Epic}, {Key: "child", Parent: "epic"},
		{Key: "next epic", Type: bead.Epic, BlockedBy: []string{"epic"}}, {Key: "next child", Parent: "next epic"},
		{Key: "last", BlockedBy: []string{"next epic"}},
	}
	for i := range specs {
		specs[i].Title, specs[i].Track = specs[i].Key, "api"
	}
	ids := map[string]string{}
	for _, b := range must(y.Create(ctx, naming, specs...)) {
		ids[b.Title] = b.ID
	}
	return ids
}

func TestTheLongestChainIsFirstAsDependenciesComeAndGo(t *testing.T) {
	y := newRig(t)
	ids := y.chains()
	require.Equal(t, []string{"child", "short", "alone"}, y.chainOrder())

	updated := must(y.Bead(ctx, ids["alone"])).UpdatedAt
	y.ok(y.AddDep(ctx, ids["next epic"], ids["short 2"], bead.Blocks))
	y.ok(y.AddDep(ctx, ids["next child"], ids["alone"], bead.Blocks))
	require.Equal(t, []string{"short", "alone", "child"}, y.chainOrder())
	require.Equal(t, updated, must(y.Bead(ctx, ids["alone"])).UpdatedAt)

	y.ok(y.RemoveDep(ctx, ids["next epic"], ids["short 2"], bead.Blocks))
	require.Equal(t, []string{"alone", "child", "short"}, y.chainOrder())
	must(y.Update(ctx, naming, ids["next epic"], Edit{Status: bead.Cancelled}))
	require.Equal(t, []string{"short", "alone", "child", "last"}, y.chainOrder())
}

func TestAYardOfVersionOneIsRankedAndKeepsItsRows(t *testing.T) {
	y := newOwnRig(t)
	ids := y.chains()
	y.ok(y.SaveTestRun(ctx, &TestRun{ID: "test-1", Tree: "tree", Suite: "suite", Result: TestPassed, StartedAt: must(y.Yard(ctx)).Now}))
	before := must(y.Beads(ctx, Filter{}))
	for _, undo := range []string{
		"DROP INDEX chain_order ON beads", "ALTER TABLE beads DROP COLUMN chain_rank", "DROP TABLE flaky_tests",
		"ALTER TABLE test_runs DROP COLUMN failed", "UPDATE yard SET schema_version = 1", // the other columns stay, as after a crash
	} {
		y.exec(undo)
	}
	y = y.reopen(func(*Options) {})
	require.Equal(t, before, must(y.Beads(ctx, Filter{})))
	require.Equal(t, []string{"child", "short", "alone"}, y.chainOrder())
	require.Equal(t, TestPassed, must(y.TestRun(ctx, "test-1")).Result)
	y.is(bead.Ready, ids["child"])
}
