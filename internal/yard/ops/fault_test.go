package ops

import (
	"database/sql"
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"railyard/internal/rules/alert"
	"railyard/internal/rules/bead"
	"railyard/test/dolttest"
)

// A report that left out what it could not read would tell its reader that all is well.
func TestUnreadableTableNeverGivesAPartialAnswer(t *testing.T) {
	ctx, d := t.Context(), newDesk(t)
	id := mustCreate(t, d, bead.Spec{Title: "Stuck", Status: bead.Blocked})
	mustCreate(t, d, bead.Spec{Title: "Waiting", BlockedBy: []string{id}})
	_, err := d.progress(ctx, Note{ID: id, Text: "Half way"})
	require.NoError(t, err)
	require.NoError(t, d.store.Raise(ctx, alert.BaseScope, alert.RedBase, "the base is red"))
	inRun(t, d, bead.Supervise, id)

	var ever time.Time
	reads := map[string]func() (any, error){
		"status":   func() (any, error) { return d.status(ctx, None{}) },
		"why":      func() (any, error) { return d.why(ctx, id) },
		"show":     func() (any, error) { return d.show(ctx, ShowArgs{ID: id}) },
		"drafts":   func() (any, error) { return d.drafts(ctx, None{}) },
		"queue":    func() (any, error) { return d.Queue(ctx) },
		"report":   func() (any, error) { return d.Report(ctx, ever) },
		"prospect": func() (any, error) { return d.Prospect(ctx, nil) },
		"workable": func() (any, error) { return d.Workable(ctx) },
		"costs":    func() (any, error) { costs, _, err := d.Costs(ctx, ByBead, ever); return costs, err },
		"summary":  func() (any, error) { s, err := d.Summarize(ctx, ever); s.Seconds = 0; return s, err },
	}
	whole := map[string]string{}
	for name, read := range reads {
		answer, err := read()
		require.NoError(t, err)
		whole[name] = asJSON(t, answer)
	}

	db, err := sql.Open("mysql", dolttest.DSN(dolttest.Info(), d.Yard.Config().Database()))
	require.NoError(t, err)
	defer db.Close()
	for _, table := range []string{"yard", "beads", "bead_progress", "tallies", "engines", "runs", "messages", "alerts", "events", "test_runs"} {
		_, err := db.ExecContext(ctx, "RENAME TABLE "+table+" TO away")
		require.NoError(t, err)
		failed := 0
		for name, read := range reads {
			if answer, err := read(); err != nil {
				failed++
			} else {
				require.Equal(t, whole[name], asJSON(t, answer), "%s without %s", name, table)
			}
		}
		require.NotZero(t, failed, "nothing missed %s", table)
		_, err = db.ExecContext(ctx, "RENAME TABLE away TO "+table)
		require.NoError(t, err)
	}
}

func asJSON(t *testing.T, v any) string {
	text, err := json.Marshal(v)
	require.NoError(t, err)
	return string(text)
}
