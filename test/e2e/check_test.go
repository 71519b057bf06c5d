package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/internal/rules/bead"
	"railyard/test/rig"
)

// refused is a line of an agent's script that completes its bead, and keeps what `ry complete` says in a file in $SHARED.
func refused(name string) string {
	return fmt.Sprintf(`finish > "$SHARED/%s" 2>&1 && exit 9`, name) + "\n"
}

func answer(y *rig.Yard, name string) string { return y.Read(filepath.Join(y.Shared, name)) }

func trackWithCheck(check string) string {
	return fmt.Sprintf("[{name: main, engine_slots: 5, test: 'true', check: %q}]", check)
}

func TestAFailedCheckGoesToTheAgentThatIsStillThere(t *testing.T) {
	t.Parallel()
	check := `echo "$RY_PORT" >> "$SHARED/checks"; mkdir -p out; date > out/litter; echo spoiled > README; rm -f old; [ ! -e bad ] || { echo bad is there; exit 3; }`
	y := rig.New(t, rig.Options{Agent: rig.ByTitle, Tracks: trackWithCheck(check), Files: map[string]string{"old": "old\n"}})
	id := y.Task("mend", "touch bad good\n"+refused("first")+refused("second")+`rm bad; finish; finish; git status --porcelain > "$SHARED/status"`)
	y.Ry("work", "--engines", "1")

	y.RequireBead(id, bead.Done, 0)
	require.Len(t, y.Starts(id), 1)
	require.Contains(t, y.Starts(id)[0].Prompt, "`ry complete` first runs `echo")
	require.Contains(t, answer(y, "first"), "failed with exit status 3:\nbad is there")
	require.Len(t, y.SharedLines("checks"), 3, "a failure is tried again, and a pass on the same files is not")
	require.Equal(t, "?? good\n", answer(y, "status"))
	require.Equal(t, "README\ngood\nold", y.Git("-C", y.Repo, "ls-tree", "-r", "--name-only", "main"))
	require.Equal(t, "a test repository\n", y.Landed("README"))
}

func TestWhatChangesAfterCompletingIsCheckedToo(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{Agent: rig.ByTitle, Tracks: trackWithCheck("[ ! -e bad ] || { echo bad is there; false; }")})
	spoiled := y.Task("spoiled", `if [ $N = 1 ]; then touch one; finish; touch bad; else rm bad; finish; fi`)
	polished := y.Task("polished", `touch two; finish; touch three`)
	stashed := y.Task("stashed", `touch four; finish; git stash -uq`)
	y.Ry("work", "--engines", "3")

	y.RequireBead(spoiled, bead.Done, 1)
	require.Contains(t, y.Starts(spoiled)[1].Prompt, "bad is there")
	y.RequireBead(polished, bead.Done, 0)
	y.RequireBead(stashed, bead.Done, 0)
	require.Equal(t, "README\nfour\none\nthree\ntwo", y.Git("-C", y.Repo, "ls-tree", "-r", "--name-only", "main"))
}

func TestASlowCheckOutlastsTheAgentsPatienceAndTheSilenceLimit(t *testing.T) {
	t.Parallel()
	// Each bead's check waits for a file of its own, and the agent's `ry complete` is killed meanwhile, as by a tool's timeout.
	check := `name=$(ls *.work | grep -v done); echo "$name" >> "$SHARED/checks"; touch "$SHARED/$name.started"
		until [ -e "$SHARED/$name.go" ]; do sleep 0.05; done; [ ! -e bad ] || { echo bad is there; false; }`
	cutOff := `me="$SHARED/$RY_BEAD_TITLE.work"; touch "$RY_BEAD_TITLE.work"
		ry complete "$RY_BEAD" "cut off" & until [ -e "$me.started" ]; do echo waiting; sleep 0.05; done; kill $!` + "\n"
	y := rig.New(t, rig.Options{Agent: rig.ByTitle, Tracks: trackWithCheck(check), Config: "merge: {mode: manual}\nlimits: {silence: 5s, cycles: 1, attempts: 1}"})
	patient := y.Task("patient", `touch patient.work; (sleep 7; touch "$SHARED/patient.work.go") >/dev/null 2>&1 & finish`)
	again := y.Task("again", "touch bad\n"+cutOff+`touch "$me.go"`+"\n"+refused("again")+"rm bad; finish")
	edited := y.Task("edited", cutOff+`echo mine > late; touch "$me.go"`+"\n"+refused("edited")+
		`$(grep -o 'git restore --source=[0-9a-f]*' "$SHARED/edited") late; finish`)
	left := y.Task("left", cutOff+`touch "$me.go"`)
	leftBad := y.Task("leftbad", "touch bad\n"+cutOff+`touch litter "$me.go"`)
	y.Exits(3, "work", "--engines", "5")

	for _, id := range []string{patient, again, edited, left} {
		y.RequireBead(id, bead.Review, 0)
		require.Len(t, y.Starts(id), 1)
	}
	require.Contains(t, answer(y, "again"), "bad is there")
	require.Equal(t, 2, strings.Count(answer(y, "checks"), "again.work"), "the second call gets the first one's result")
	require.Contains(t, y.Ry("bead", "show", edited, "--diff"), "+mine")
	require.Equal(t, "cut off", y.Bead(left).Summary)
	y.RequireBead(leftBad, bead.Blocked, 1)
	notes := y.Ry("bead", "show", leftBad)
	require.Contains(t, notes, "bad is there")
	require.Contains(t, notes, "have been put back: litter")
}

func TestAnEngineKilledDuringAHookLosesNothingAndLandsNoLitter(t *testing.T) {
	t.Parallel()
	hook := `[ -e "$SHARED/second" ] && exit 0; touch litter; echo $$ > "$SHARED/hook"; sleep 600`
	y := rig.New(t, rig.Options{Agent: rig.ByTitle, Config: "merge: {hooks: true}", Files: map[string]string{".husky/pre-commit": hook}})
	id := y.Task("work", `if [ $N = 1 ]; then touch one; git add one; git commit -qm "My own commit"; touch two; fi; git log --format=%s > "$SHARED/log"; finish`)
	engine := y.Spawn("engine", "start")
	hookPID := y.AwaitPID("hook")
	y.Signal("second")
	require.NoError(t, syscall.Kill(y.AwaitFleet("main")[0].PID, syscall.SIGKILL))
	engine.Exit()
	y.Ry("work", "--engines", "1")

	y.RequireBead(id, bead.Done, 0)
	require.Empty(t, y.ProcessState(hookPID))
	require.Contains(t, answer(y, "log"), "My own commit")
	require.Equal(t, ".husky/pre-commit\nREADME\none\ntwo", y.Git("-C", y.Repo, "ls-tree", "-r", "--name-only", "main"))
}
