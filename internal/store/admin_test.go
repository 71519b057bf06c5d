package store

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"railyard/internal/rules/bead"
	"railyard/test/dolttest"
)

func TestLogsAreNumberedByTheirWriterAndExpire(t *testing.T) {
	y := newRig(t)
	now := time.Now()
	lines := []AgentLog{
		{Run: "run-1", Line: 1, At: now.Add(-48 * time.Hour), Text: "old"},
		{Run: "run-1", Line: 2, At: now, Text: "bad \xff byte \x00", Raw: "\xfe{}"},
		{Run: "run-2", Line: 1, At: now, Text: "other"},
	}
	y.ok(y.AppendLogs(ctx, lines))
	y.ok(y.AppendLogs(ctx, lines))
	require.Len(t, must(y.Logs(ctx, "run-1", 0, 9)), 2)
	tail := must(y.LogTail(ctx, "run-1", 1))
	require.Equal(t, []string{"bad \uFFFD byte \x00", "\uFFFD{}"}, []string{tail[0].Text, tail[0].Raw})

	old, recent := &TestRun{ID: "t1", StartedAt: lines[0].At}, &TestRun{ID: "t2", Tree: "tree", Suite: "s", Beads: []string{"be-1"}, Result: Testing, StartedAt: now}
	y.ok(y.SaveTestRun(ctx, old))
	y.ok(y.SaveTestRun(ctx, recent))
	recent.Result = TestPassed
	y.ok(y.SaveTestRun(ctx, recent))
	require.Equal(t, []TestResult{TestPassed}, must(y.TestResults(ctx, "tree", "s")))
	runs := must(y.RecentTestRuns(ctx, 9))
	require.Equal(t, [][]string{{"be-1"}, {}}, [][]string{runs[0].Beads, runs[1].Beads})

	y.ok(y.Expire(ctx, 24*time.Hour))
	require.Equal(t, tail, must(y.Logs(ctx, "run-1", 0, 9)))
	require.Len(t, must(y.RecentTestRuns(ctx, 9)), 1)
}

func TestHistoryKeepsBeadsAndLeavesOutHeartbeatsAndLogs(t *testing.T) {
	y := newOwnRig(t)
	id := y.task()
	y.ok(y.CommitHistory(ctx, "first"))
	then, commits := must(y.LastHistoryCommit(ctx)), y.number("SELECT COUNT(*) FROM dolt_log")
	require.WithinDuration(t, time.Now(), then, time.Minute)
	y.ok(y.Beat(ctx, 0))
	y.ok(y.AppendLogs(ctx, []AgentLog{{Run: "run-1", Line: 1, At: then}}))
	y.ok(y.SaveTestRun(ctx, &TestRun{ID: "t", StartedAt: then}))
	y.ok(y.CommitHistory(ctx, "nothing"))
	require.Equal(t, commits, y.number("SELECT COUNT(*) FROM dolt_log"))

	y.finish(id, "")
	y.ok(y.CommitHistory(ctx, "-second"))
	for _, past := range []*Store{must(y.AsOf(ctx, then.In(time.FixedZone("", 3600)))), must(y.AtRevision(ctx, "HEAD~1"))} {
		rig{past, t}.is(bead.Ready, id)
		require.Len(t, must(past.Beads(ctx, Filter{})), 1)
		require.True(t, hasCode(errOf(past.Logs(ctx, "run-1", 0, 1)), codeNoTable))
		y.ok(past.Close())
	}
	require.ErrorContains(t, errOf(y.AsOf(ctx, then.Add(-time.Hour))), "history starts after")
	require.ErrorContains(t, errOf(y.AtRevision(ctx, "nonsense")), "neither a time")
}

func TestABackupRestoresUncommittedRowsAndLogs(t *testing.T) {
	y := newOwnRig(t)
	id := y.task()
	y.ok(y.AppendLogs(ctx, []AgentLog{{Run: "run-1", Line: 1, At: time.Now()}}))
	dir := filepath.Join(t.TempDir(), "my backup")
	// Such a name is reached through a symlink, which a server with a disk of its own does not see.
	_, ownDisk := dolttest.External()
	if !ownDisk {
		dir += " #1 100%?"
	}
	y.ok(y.Backup(ctx, dir))
	if !ownDisk {
		require.FileExists(t, filepath.Join(dir, "manifest"))
	}
	y.finish(id, "")
	y.ok(y.GC(ctx))

	require.Error(t, Restore(ctx, y.opts, t.TempDir()))
	y.is(bead.Done, id)
	y.ok(Restore(ctx, y.opts, dir))
	for _, y := range []rig{y.reopen(func(*Options) {}), y} {
		y.is(bead.Ready, id)
		require.Len(t, must(y.Logs(ctx, "run-1", 0, 9)), 1)
		y.task()
	}
}

func TestQueryReads(t *testing.T) {
	y := newRig(t)
	y.add(bead.Spec{Title: "insert into; delete -- x"})
	table := must(y.Query(ctx, "/* mine */ -- too\nSELECT REPLACE(title, ' -- x', '') AS t, priority, finished_at FROM beads WHERE title LIKE 'insert into;%';"))
	require.Equal(t, Table{[]string{"t", "priority", "finished_at"}, []bool{false, true, false}, [][]*string{{new("insert into; delete"), new("2"), nil}}}, table)
	for _, statement := range []string{"show create table beads", "DESCRIBE beads", "EXPLAIN PLAN SELECT * FROM beads", "WITH a AS (SELECT 1) SELECT * FROM a", "SELECT @@autocommit, 'x'", "SELECT * FROM dolt_log"} {
		require.NotEmpty(t, must(y.Query(ctx, statement)).Rows, statement)
	}
	require.ErrorContains(t, errOf(y.Query(ctx, "SELECT nope")), "nope")
}

func TestQueryCannotWrite(t *testing.T) {
	y := newOwnRig(t)
	y.task()
	dir := t.TempDir()
	state := func() Table {
		return must(y.Query(ctx, "SELECT dolt_hashof_db(), dolt_hashof('HEAD'), (SELECT COUNT(*) FROM dolt_branches), (SELECT COUNT(*) FROM dolt_tags)"))
	}
	before := state()
	for _, statement := range []string{
		"", "DELETE FROM beads", "UPDATE beads SET title = 'x'", "TRUNCATE beads", "DROP TABLE beads", "CREATE TABLE t AS SELECT 1",
		"CALL dolt_reset('--hard')", "SET autocommit = 1", "SELECT 1; DROP TABLE beads",
		"SELECT dolt_commit('-Am', 'x')", "SELECT dolt_branch('b')", "SELECT dolt_tag('t')", "SELECT * FROM dolt_reset('--hard')",
		"WITH a AS (SELECT 1) UPDATE beads SET title = 'x'", "WITH a AS (SELECT 1) DELETE FROM beads",
		"WITH a AS (SELECT 'x', 'y', 1) REPLACE tallies SELECT * FROM a", "WITH a AS (SELECT 1) DELETE FROM dolt_branches",
		"EXPLAIN ANALYZE DELETE FROM beads", "EXPLAIN DROP TABLE beads", "DESC CALL dolt_branch('b')",
		"/**/ DROP TABLE beads /* */ -- select", "/*! DROP TABLE beads */", "/*!50000DROP TABLE beads*/ -- select",
		"SELECT 1 INTO OUTFILE FILE", "SELECT 1 INTO DUMPFILE FILE", "SELECT 1 /**/ INTO OUTFILE FILE /* */",
		"SELECT 1 /*!50000INTO OUTFILE FILE*/", "SELECT 1 --'\nINTO OUTFILE FILE --'", "SELECT 1 //'\nINTO OUTFILE FILE //'",
		"SELECT 1 //\"\nINTO OUTFILE FILE //\"", "SELECT 1 --\"\nINTO OUTFILE FILE --\"", "SELECT @a\" INTO OUTFILE FILE #\"",
		"SELECT 1 --\n INTO OUTFILE FILE", "SELECT '\\\\' INTO OUTFILE FILE",
	} {
		statement = strings.ReplaceAll(statement, " FILE", " '"+filepath.Join(dir, "out")+"'")
		require.Error(t, errOf(y.Query(ctx, statement)), statement)
		require.Empty(t, must(filepath.Glob(filepath.Join(dir, "*"))), statement)
	}
	require.Equal(t, before, state())
}
