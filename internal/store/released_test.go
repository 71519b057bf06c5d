package store

import (
	"crypto/sha256"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/internal/rules/alert"
	"railyard/internal/rules/bead"
	"railyard/internal/rules/workflow"
)

// released holds the digests of the migrations that users have run.
var released = []string{"701c29c088888c2c3c9656d96f1ca1fc829ac7a27ee526299b8590c62433ef60"}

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
	must(old.ensureSchema(ctx, migrations()[:version]))
	rows := must(os.ReadFile(fmt.Sprintf("testdata/schema-%d.sql", version)))
	for statement := range strings.SplitSeq(strings.TrimSpace(string(rows)), ";\n") {
		must(old.pool.ExecContext(ctx, statement))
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
