package store

import (
	"crypto/sha256"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"railyard/internal/rules/alert"
	"railyard/internal/rules/bead"
	"railyard/internal/rules/review"
	"railyard/internal/rules/testreport"
	"railyard/internal/rules/workflow"
)

// released holds the digests of the migrations that users have run.
var released = []string{
	"701c29c088888c2c3c9656d96f1ca1fc829ac7a27ee526299b8590c62433ef60",
	"5ae6667d4ab3aa55cebb83f2b9bdc97c76ef6fbec0e2dd9265e047e0c0d9f7ea",
}

func TestReleasedMigrationsNeverChange(t *testing.T) {
	for i, digest := range released {
		require.Equal(t, digest, fmt.Sprintf("%x", sha256.Sum256([]byte(migrations()[i]))), "add a migration instead")
	}
}

// openReleased stores a yard as a schema did, and opens it as today's program does.
func openReleased(t *testing.T, version int) rig {
	t.Parallel()
	o := options(t, newName())
	old := rig{must(connect(o, o.Database, o.Patience)), t}
	defer old.Close()
	for step := 1; step <= version; step++ {
		must(old.ensureSchema(ctx, migrations()[:step]))
		rows := must(os.ReadFile(fmt.Sprintf("testdata/schema-%d.sql", step)))
		for statement := range strings.SplitSeq(strings.TrimSpace(string(rows)), ";\n") {
			must(old.pool.ExecContext(ctx, statement))
		}
	}
	return open(t, o)
}

func TestAYardOfSchemaOneOpensWholeAndCarriesOn(t *testing.T) {
	const epic, model, page, revert = "be-4d34f", "be-813e8", "be-77ce2", "be-e8b9a"
	y := openReleased(t, 1)
	y.checkDerivedState(t)
	b := y.get(model)
	require.Equal(t, []any{bead.Done, "base", "def", 0.25}, []any{b.Status, b.Flow.Onto, b.MergeCommit, *b.CostUSD})
	b = y.get(page)
	require.Equal(t, []any{"naïve 日本", epic, []string{model}, bead.Simple}, []any{b.Description, b.Parent, b.BlockedBy, b.Workflow})
	require.Equal(t, plan, must(y.Document(ctx, page, workflow.PlanDoc, 1)).Body)
	require.Equal(t, workflow.Done, must(y.PlanView(ctx, page, 1)).Steps[0].Status)
	require.Equal(t, "Half way", must(y.Progress(ctx, page, 0))[0].Note)
	require.Equal(t, "Add the model", must(y.Prompt(ctx, "run-555c89a1be")))
	require.Equal(t, 8, must(y.PullRequestOf(ctx, model)).Number)
	require.Equal(t, "7", must(y.OwedIssues(ctx))[0].Seen.ID)
	require.Equal(t, alert.Flaky, must(y.Alerts(ctx))[0].Kind)
	require.Len(t, y.subjects(Human), 3)
	require.Len(t, must(y.Events(ctx, EventFilter{})), 31)

	must(y.Say(ctx, page, "The big one", false))
	require.Equal(t, "two", y.engine().offer(request).Claim.Bead.Session)
	y.land(revert)
	y.is(bead.Draft, model)
	y.checkDerivedState(t)
}

func TestAYardOfSchemaTwoOpensWhole(t *testing.T) {
	y := openReleased(t, 2)
	y.checkDerivedState(t)
	page, login := y.get("be-77ce2"), testreport.Test{Class: "shop/api", Name: "TestLogin"}
	require.Equal(t, "abc", page.LastRead)
	comment := must(y.Comments(ctx, page))[0]
	require.Equal(t, review.Place{Path: "web/login.js", Side: review.Old, Line: 3, EndLine: 4}, comment.Place)
	require.Equal(t, []string{"let a\nlet b", "Keep these"}, []string{comment.Code, comment.Text})
	flaky := must(y.FlakyTests(ctx, time.Unix(0, 0)))[0]
	require.Equal(t, []any{login, 3}, []any{flaky.Test, flaky.Flakes})
	hunt := must(y.TestRun(ctx, "tst-0b1f6a9c3d"))
	require.Equal(t, []any{2, []testreport.Test{login}, "timed out"}, []any{hunt.Slot, hunt.NarrowedTo, hunt.Failed[0].Output})
	run := must(y.Run(ctx, "run-7b2e999f4b"))
	require.Equal(t, []any{"claude", 1}, []any{run.Account, run.Fallback})
}
