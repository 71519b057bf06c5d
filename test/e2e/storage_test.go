package e2e

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"railyard/internal/rules/alert"
	"railyard/internal/rules/bead"
	"railyard/internal/store"
	"railyard/internal/store/embedded"
	"railyard/test/rig"
)

func TestAnOnlineBackupCarriesOnElsewhereAndRepeatsNothing(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{Embedded: true, Agent: rig.ByTitle})
	unsaved := y.Task("unsaved", `echo $N >> unsaved; [ $N = 1 ] || { finish; exit; }; touch "$SHARED/unsaved"; sleep 600`)
	later := y.Task("later", `touch later "$SHARED/later"; `+rig.Await("backed up")+"finish")
	work := y.Spawn("work", "--engines", "2")
	y.AwaitFile("unsaved")
	y.AwaitFile("later")
	backup := filepath.Join(y.Shared, "backup")
	y.Ry("db", "backup", backup)
	require.Contains(t, y.Exits(1, "db", "restore", backup), "ry stop")
	y.Signal("backed up")
	landing := y.AwaitStatus(later, bead.Done).MergeCommit

	// The machine is lost, with the unsaved bead's workspace.
	y.CrashAll()
	work.Exit()
	require.NoError(t, os.RemoveAll(y.Home))
	require.NoError(t, os.Remove(filepath.Join(y.Dir, ".git", "railyard-id")))
	y.Ry("db", "restore", backup)
	require.False(t, y.Status().Running)
	require.Equal(t, landing, y.RequireBead(later, bead.Done, 0).MergeCommit)
	y.Ry("work", "--engines", "1")
	require.Equal(t, []string{later, unsaved}, y.Landings())
	require.Equal(t, "1\n2\n", y.Landed("unsaved"))
	require.Len(t, y.Starts(later), 1)

	// A landing stays undone, whether it was reverted after the backup or before.
	y.Ry("switch", rig.JSON[store.Reversion](y, "revert", later).ID)
	for range 2 {
		y.Ry("db", "restore", backup)
		y.RequireBead(later, bead.Draft, 0)
		y.RequireBead(unsaved, bead.Done, 0)
		y.Ry("db", "backup", backup)
	}

	other := rig.New(t, rig.Options{Embedded: true, Files: map[string]string{"other": "history"}})
	own := other.Create("own")
	for _, verb := range []string{"backup", "restore"} {
		require.Contains(t, other.Exits(1, "db", verb, backup), "holds the backup of "+y.Repo)
	}
	other.RequireBead(own, bead.Open, 0)
}

func TestLogsArePrivateMaskedCappedAndExpire(t *testing.T) {
	t.Parallel()
	const token, password = "tok-made-up-0123456789", "made-up-database-password"
	options := rig.Options{
		Embedded: true,
		Agent:    rig.ByTitle, Test: `env > "$SHARED/test.env"`, Config: "logs: {run_mb: 1}",
		Env: []string{"SHOP_TOKEN=" + token, embedded.EnvPassword + "=" + password},
	}
	y := rig.New(t, options)
	id := y.Task("chatty", `env > "$SHARED/agent.env"; echo "token $SHOP_TOKEN"; printf '\033[2J\377 not JSON {\n'
[ $N = 2 ] || { echo "refused: $SHOP_TOKEN" >&2; exit 1; }
yes "$(printf '%01000d' 0)" | head -n 1500; echo THE END; touch work; finish`)
	require.NotContains(t, y.Ry("work", "--engines", "1"), token)

	for _, name := range []string{"agent.env", "test.env"} {
		env := y.Read(filepath.Join(y.Shared, name))
		require.Contains(t, env, token)
		require.NotContains(t, env, password)
	}
	log := y.Ry("logs", rig.JSON[[]store.Run](y, "runs", id)[1].ID)
	require.Regexp(t, `(?s)token \[masked\].*not JSON.*logs.run_mb.*THE END`, log)
	require.NotContains(t, log, "\x1b")
	require.Less(t, len(log), 1_200_000)
	for _, table := range []string{"agent_logs", "runs", "beads", "bead_progress", "events", "messages"} {
		require.NotContains(t, y.Ry("db", "sql", "SELECT * FROM "+table, "--json"), token, table)
	}
	state := y.Status().State
	files, _ := filepath.Glob(filepath.Join(state, "logs", "*"))
	require.NotEmpty(t, files)
	for _, file := range files {
		info, err := os.Stat(file)
		require.NoError(t, err)
		require.Equal(t, fs.FileMode(0o600), info.Mode().Perm(), file)
		require.NotContains(t, y.Read(file), token)
	}

	y.Configure(rig.Options{Config: "logs: {retention: 1s}"})
	y.Until("the logs are older than that", func() bool { return time.Since(*y.Bead(id).FinishedAt) > time.Second })
	y.Spawn("yardmaster")
	y.Until("the logs expire", func() bool {
		return strings.TrimSpace(y.Ry("db", "sql", "SELECT run FROM agent_logs LIMIT 1", "--json")) == "[]"
	})
	require.Contains(t, y.Ry("logs", id), "logs.retention")
}

func TestAFullDiskPausesTheYardWithAnAlert(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{Env: []string{"RY_MIN_FREE_MB=1000000000000"}})
	id := y.Create("job")
	require.Contains(t, y.Exits(3, "work", "--engines", "1"), "free some space")
	require.Empty(t, y.Starts(""))
	require.Len(t, y.AlertsSent(alert.DiskFull), 1)

	y.Env = append(y.Env, "RY_MIN_FREE_MB=1")
	y.Ry("work", "--engines", "1")
	y.RequireBead(id, bead.Done, 0)
	require.Empty(t, y.Status().Alerts)
}

func TestHistoryIsCommittedAtMostOnceAMinute(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{})
	first := y.Create("first")
	state := y.Status().State
	y.SQL("CALL dolt_commit('--allow-empty', '--date', '2020-01-01T00:00:00Z', '-m', 'Long ago')")

	// A yardmaster's first round of chores ends by removing old logs.
	began, old := time.Now(), filepath.Join(state, "logs", "eng-old.log")
	for range 2 {
		y.Write(old, "an engine's log")
		require.NoError(t, os.Chtimes(old, time.Unix(0, 0), time.Unix(0, 0)))
		master := y.Spawn("yardmaster")
		y.Until("the chores are done", func() bool { return y.Read(old) == "" })
		require.NoError(t, master.Process.Signal(os.Interrupt))
		master.Exit()
		y.Create("another")
	}
	commits := strings.Count(y.Ry("db", "sql", "SELECT message FROM dolt_log"), "Record the yard's changes")
	require.LessOrEqual(t, commits, 1+int(time.Since(began).Minutes()))
	require.Equal(t, first, rig.JSON[[]bead.Bead](y, "bead", "list", "--as-of", "HEAD")[0].ID)

	// With no yardmaster, the next command commits what has lain for a while.
	y.SQL("CALL dolt_commit('--allow-empty', '--date', '2020-01-01T00:00:00Z', '-m', 'Long ago')")
	y.Ry("bead", "update", first, "--title", "as it was")
	y.SQL("UPDATE events SET at = '2020-06-01'")
	y.Ry("bead", "update", first, "--title", "as it is")
	for asOf, title := range map[string]string{"2020-03-01": "first", "2020-07-01": "as it was", "0s": "as it is"} {
		require.Equal(t, title, rig.JSON[bead.Bead](y, "bead", "show", first, "--as-of", asOf).Title)
	}
}
