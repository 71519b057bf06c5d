package e2e

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/internal/rules/bead"
	"railyard/internal/store/embedded"
	"railyard/test/rig"
)

func TestARestoreReopensBeadsWhoseWorkTheRepositoryLacks(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{Checkout: true, Embedded: true})
	clone, backup, start := filepath.Join(y.Shared, "clone"), filepath.Join(y.Shared, "backup"), y.Git("rev-parse", "main")
	y.Git("clone", "-q", ".", clone)
	id := y.Create("landed here")
	y.Ry("work")
	y.Ry("db", "backup", backup)

	// In the same checkout, a person has taken the landing off, and so is asked.
	y.Git("reset", "-q", "--hard", start)
	require.Contains(t, y.Exits(0, "db", "restore", backup), id)
	y.RequireBead(id, bead.Review, 0)
	y.Ry("stop")

	// A clone is merely behind.
	y.Dir, y.Repo = clone, clone
	y.Configure(rig.Options{})
	y.Ry("db", "restore", backup)
	y.Ry("work")
	require.Equal(t, "landed here\n", y.Landed(id+".txt"))
	require.Len(t, y.Starts(id), 1)
}

func TestTheYardBacksItselfUpAfterEachChange(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{Embedded: true, Config: "backup: {every: 100ms, keep: 2}"})
	state := y.Status().State
	backups := func() []string {
		found, err := filepath.Glob(filepath.Join(state, "backups", "auto-*"))
		require.NoError(t, err)
		return found
	}
	y.Spawn("yardmaster")
	var ids []string
	for range 3 {
		ids = append(ids, y.Create("draft", "--draft"))
		seq := rig.JSON[[]struct{ Seq int }](y, "db", "sql", "SELECT seq FROM yard")[0].Seq
		y.Until("the change is backed up", func() bool {
			all := backups()
			if len(all) == 0 || len(all) > 2 {
				return false
			}
			saved, _ := strconv.Atoi(y.Read(filepath.Join(all[len(all)-1], "last-event")))
			return saved >= seq
		})
	}
	y.Ry("stop")
	require.Len(t, backups(), 2)
	require.NoError(t, os.Remove(filepath.Join(state, "dolt", "data", "railyard_tester", ".dolt", "noms", "manifest")))
	require.Contains(t, y.Exits(1, "status"), "ry db restore "+backups()[1])
	y.Ry("db", "restore", backups()[1])
	require.Len(t, rig.JSON[[]bead.Bead](y, "bead", "list"), len(ids))
}

func TestAnEmptyJournalAfterACollectionLosesNothing(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{Embedded: true})
	id := y.Create("kept", "--draft")
	status := y.Status()
	y.Ry("db", "gc")
	y.Crash(status.Database.PID)
	y.Until("the server's lock is free", func() bool { return !embedded.Server{Dir: filepath.Join(status.State, "dolt")}.Alive() })
	journal := filepath.Join(status.State, "dolt", "data", "railyard_tester", ".dolt", "noms", strings.Repeat("v", 32))
	require.NoFileExists(t, journal)
	y.Write(journal, "")
	require.Equal(t, "kept", y.Bead(id).Title)
}

func TestAKillDuringTheFastForwardIsClearedUp(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{Checkout: true, Files: map[string]string{"a": "old\n", "mine": "old\n", ".gitattributes": "z filter=slow\n"}})
	id := y.HandIn("change", "echo new > a; echo new > b; echo new > z")
	y.Write("mine", "edited\n")
	y.Git("config", "filter.slow.smudge", `sh -c 'grep -qs edited mine && mkdir "$SHARED/torn" 2>/dev/null && sleep 3600; cat'`)
	y.Spawn("yardmaster", "--config", filepath.Join(y.Dir, "railyard.yaml")) // the path makes it one of the yard's processes
	y.AwaitFile("torn")
	y.CrashAll()
	require.FileExists(t, filepath.Join(y.Dir, ".git", "index.lock"))
	y.Ry("switch", id)
	require.Equal(t, []string{"new\n", "new\n", "edited\n"}, []string{y.Read("a"), y.Read("z"), y.Read("mine")})
	require.Equal(t, "M mine", y.Git("status", "--short", "--untracked-files=no"))
}

func TestABrokenConfigStopsNobodyFromSteering(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{})
	id := y.Create("draft", "--draft")
	y.Spawn("yardmaster")
	y.Until("the yard runs", func() bool { return y.Status().Running })
	y.Write("railyard.yaml", "owner: [\n")
	for _, args := range [][]string{{"queue"}, {"report"}, {"cost"}, {"bead", "list"}, {"say", id, "hello"}, {"bead", "cancel", id}} {
		y.Ry(args...)
	}
	y.Exits(2, "db", "init")
	y.Configure(rig.Options{})
}

func TestARestoreTellsALandingThatWasTakenOffFromOneThatIsLost(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{Embedded: true})
	id, backup := y.HandIn("change", "touch change"), t.TempDir()
	y.Ry("switch", id)
	y.Git("-C", y.Repo, "update-ref", "refs/heads/main", "main^")
	y.Ry("doctor") // the mirror sees the base move back
	y.Ry("db", "backup", backup)
	require.Contains(t, y.Ry("db", "restore", backup), id+" stays done")

	// Without the backup's work, nothing shows that the landing was taken off on purpose.
	require.NoError(t, os.Remove(filepath.Join(backup, "work.bundle")))
	hook := filepath.Join(y.Repo, "hooks", "pre-receive")
	y.Write(hook, "#!/bin/sh\nexit 1\n")
	require.Contains(t, y.Exits(1, "db", "restore", backup), "restore again once this is mended")
	require.NoError(t, os.Remove(hook))
	y.Ry("db", "restore", backup)
	require.Contains(t, y.RequireBead(id, bead.Review, 0).Reason, "lacks its landing")
}
