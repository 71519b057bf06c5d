package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/internal/rules/bead"
	"railyard/test/rig"
)

func TestWhateverAnAgentDoesWithGitItsWorkLandsOrItIsTold(t *testing.T) {
	t.Parallel()
	const commit = `echo work > "$RY_BEAD_TITLE"; git add -A; git commit -qm Work; git rev-parse HEAD >> "$SHARED/commits"; `
	const told = `finish 2> "$SHARED/$RY_BEAD_TITLE.told" && exit; git merge -q --no-edit "$(tail -1 "$SHARED/commits")" && finish`
	// A file of the base's with the same content must not pass for the agent's, renamed.
	y := rig.New(t, rig.Options{Agent: rig.ByTitle, Files: map[string]string{"alike": "work\n"}})
	for title, script := range map[string]string{
		"checkout": commit + `git checkout -q main; echo 1 > stray-1; ` + told,
		"reset":    commit + `git reset -q --hard main; echo 2 > stray-2; ` + told,
		"stash":    `echo work > stash; git stash -qu; echo 3 > stray-3; finish 2> "$SHARED/stash.told" || { git stash pop -q; finish; }`,
		"after":    commit + `finish; git reset -q --hard main; echo 4 > stray-4`,
		"gives-up": `echo trial > trial; git add -A; git commit -qm Trial; git reset -q --hard main; echo work > gives-up; finish --leave-out`,
	} {
		y.Task(title, script)
	}
	y.Ry("work", "--engines", "1")
	for _, file := range []string{"checkout", "reset", "stash", "after", "gives-up"} {
		require.Equal(t, "work\n", y.Landed(file), file)
	}
	for _, title := range []string{"checkout", "reset", "stash"} {
		require.Contains(t, y.Read(filepath.Join(y.Shared, title+".told")), "brings it back")
	}
	require.Empty(t, y.Landed("stray-4")+y.Landed("trial"))
	require.Contains(t, y.Git("-C", filepath.Join(y.Status().State, "mirror.git"), "log", "--glob=refs/railyard/rescue", "--format=%s"), "Trial")
}

func TestWhatSetupChangesIsNotTheAgentsWork(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{
		Agent: rig.ByTitle, Files: map[string]string{"deps.lock": "pinned\n"}, Config: "limits: {attempts: 1, cycles: 1}",
		Tracks: `[{name: main, test: "true", setup: "echo drift >> deps.lock; [ -e made.txt ] || echo setup > made.txt"}]`,
	})
	idle := y.Task("idle", `finish`)
	y.Task("other", `echo 1 > other; finish`)
	own := y.Task("own", `echo mine > made.txt; echo 1 > own; finish 2> "$SHARED/told" || finish --include made.txt`)
	y.Exits(3, "work", "--engines", "1")
	y.RequireBead(idle, bead.Blocked, 1)
	require.Equal(t, []string{"pinned\n", "1\n", "mine\n"}, []string{y.Landed("deps.lock"), y.Landed("other"), y.Landed("made.txt")})
	require.Contains(t, y.Read(filepath.Join(y.Shared, "told")), "--include made.txt")
	require.Contains(t, y.Starts(own)[0].Prompt, "- made.txt")
}

func TestApprovalDoesNotDropAPersonsFix(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{Config: "merge: {mode: manual}"})
	fixed, left := y.Create("fixed"), y.Create("left")
	y.Exits(3, "work", "--engines", "1")
	y.Exec("sh", "-ec", `cd "$(ry workspace path "$1")"; echo fix > fix; git add -A; git commit -qm Fix`, "sh", fixed)
	y.PushChange(y.Bead(left).Branch+"-spare", "echo 1 > unrelated")
	y.Write(filepath.Join(strings.TrimSpace(y.Ry("workspace", "path", left)), "scribble"), "no")
	require.Contains(t, y.Exits(1, "approve", fixed), "ry complete "+fixed)
	require.Contains(t, y.Exits(1, "approve", left), "scribble")
	y.Ry("approve", left, "--leave-out")
	y.Ry("complete", fixed, "with my fix")
	y.Exits(3, "work")
	y.Ry("approve", fixed)
	y.Ry("work")
	require.Equal(t, []string{"fix\n", ""}, []string{y.Landed("fix"), y.Landed("scribble")})
}

func TestACommitThatWasForcedOffDoesNotComeBack(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{Agent: rig.ByTitle})
	clean := y.Git("-C", y.Repo, "rev-parse", "main")
	y.PushChange("main", "echo hunter2 > secret")
	queued := y.HandIn("queued", "echo 1 > queued")
	y.Task("begun", `echo 1 > begun; touch "$SHARED/begun"; `+rig.Await("forced")+`[ $N = 1 ] || finish`)
	y.Spawn("engine", "start")
	y.AwaitFile("begun")
	y.Git("-C", y.Repo, "update-ref", "refs/heads/main", clean)
	y.Signal("forced")
	require.Equal(t, []string{"queued"}, rig.JSON[struct{ Files []string }](y, "switch", queued, "--dry-run").Files)
	y.Spawn("yardmaster")
	y.Ry("wait", "--timeout", "3m")
	require.Equal(t, "1\n1\n", y.Landed("queued")+y.Landed("begun"))
	require.Empty(t, y.Git("-C", y.Repo, "log", "--full-history", "main", "--", "secret"))
}

func TestRevertUndoesAllOfABeadThatWasMergedByHand(t *testing.T) {
	t.Parallel()
	for name, merge := range map[string]string{"forward": "merge -q %s", "partly": "merge -q --no-ff --no-edit %s^", "picked": "cherry-pick main..%s"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			y := rig.New(t, rig.Options{Checkout: true, Agent: `for f in one two; do echo $f > $f; git add -A; git commit -qm $f; done; ry complete $RY_BEAD done`})
			id := y.Create("two commits")
			y.Spawn("engine", "start")
			b := y.AwaitStatus(id, bead.Merging)
			y.Git(strings.Fields("-c user.name=a -c user.email=a@example.invalid " + fmt.Sprintf(merge, b.Branch))...)
			y.Ry("switch", id)
			y.Ry("switch", rig.JSON[bead.Bead](y, "revert", id).ID)
			require.Equal(t, "README", y.Git("ls-tree", "--name-only", "main"))
		})
	}
}

func TestABeadThatWasMergedAndCompletedByHandCanBeReverted(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{Checkout: true, Config: "merge: {mode: manual}"})
	id := y.Create("by hand")
	y.Exits(3, "work")
	y.Git("merge", "-q", y.Bead(id).Branch)
	require.Equal(t, bead.Done, rig.JSON[bead.Bead](y, "complete", id, "merged").Status)
	y.Configure(rig.Options{})
	y.Ry("switch", rig.JSON[bead.Bead](y, "revert", id).ID)
	require.Empty(t, y.Landed(id+".txt"))
}
