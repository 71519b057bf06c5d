package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/internal/rules/alert"
	"railyard/internal/rules/bead"
	"railyard/test/rig"
)

// gatedSuite is a test command that says when it has started, and ends when it is told to.
var gatedSuite = `git rev-parse HEAD >> "$SHARED/tested"; ` + rig.Await("go")

func TestChangesThatPassOnlyApartNeverMakeTheBaseRed(t *testing.T) {
	t.Parallel()
	const check = `for f in *.call; do grep -qx "$(cat $f)" defs || { echo "undefined: $(cat $f)"; exit 1; }; done`
	y := rig.New(t, rig.Options{Agent: rig.ByTitle, Test: check, Files: map[string]string{"defs": "old\n", "a.call": "old\n"}})
	rename := y.Task("rename", rig.Await("caller-started")+`echo new > defs; echo new > a.call; finish`)
	caller := y.Task("caller", `touch "$SHARED/caller-started"; `+rig.Await("renamed")+`cp defs b.call; finish`)
	work := y.Spawn("work", "--engines", "2")
	y.AwaitStatus(rename, bead.Done)
	y.Signal("renamed")
	require.Zero(t, work.Exit(), work.Output())

	require.Equal(t, []string{rename, caller}, y.Landings())
	require.Contains(t, y.Starts(caller)[1].Prompt, "undefined: old")
	require.Equal(t, "new\n", y.Landed("b.call"), "the second run was on the new base")
	landed := y.RequireBead(caller, bead.Done, 1)
	require.Equal(t, landed.MergeCommit+"\ncaller\ndid caller\n\nBead: "+caller, y.Git("-C", y.Repo, "log", "-1", "--format=%H%n%s%n%b"))
	require.Equal(t, "* main", y.Git("-C", y.Repo, "branch"), "landed branches are deleted")
	jobs := y.Ry("db", "sql", "SELECT bead, `commit`, track, status FROM reindex_jobs")
	require.Regexp(t, caller+`\W+`+landed.MergeCommit+`\W+main\W+pending`, jobs)
	require.Contains(t, jobs, rename)
}

func TestAConflictGoesToTheAgentAndItsMarkersNeverLand(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{Agent: rig.ByTitle, Files: map[string]string{"line": "zero\n"}})
	first := y.HandIn("first", "echo one > line")
	second := y.HandIn("second", "echo two > line")
	third := y.HandIn("third", "echo three > other")
	y.Write(filepath.Join(y.Shared, "second.sh"), `case $N in
		1) finish; git commit -qam "With markers"; finish || true ;;
		2) cp line "$SHARED/seen"; echo one two > line; finish ;;
	esac 2>> "$SHARED/refusals"`)
	y.Ry("work", "--engines", "1")

	require.Equal(t, []string{first, third, second}, y.Landings(), "the conflict held nobody up")
	require.Equal(t, 1, y.RequireBead(second, bead.Done, 0).Conflicts)
	require.Regexp(t, `(?s)merge conflict in line.*Resolve this conflict first.*- line`, y.Starts(second)[0].Prompt)
	require.Equal(t, 2, strings.Count(y.Read(filepath.Join(y.Shared, "refusals")), "markers"), y.SharedLines("refusals"))
	require.Subset(t, y.SharedLines("seen"), []string{"one", "=======", "two"})
	require.Equal(t, "one two\n", y.Landed("line"))
	require.NotContains(t, y.Git("-C", y.Repo, "log", "--first-parent", "-p"), "<<<<<<<")
}

func TestARefusedPushWaitsAndQuotesTheRemote(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{Test: `echo run >> "$SHARED/tested"`})
	hook := filepath.Join(y.Repo, "hooks", "update")
	y.Write(hook, "#!/bin/sh\n[ $1 != refs/heads/main ] || { echo main is frozen until Monday; exit 1; }\n")
	id := y.Create("change")
	y.Exits(3, "work", "--engines", "1")

	y.RequireBead(id, bead.Merging, 0)
	require.Contains(t, y.Ry("why", id), "main is frozen until Monday")
	require.Len(t, y.AlertsSent(alert.CannotLand), 1)

	y.Write(hook, "#!/bin/sh\n")
	y.Ry("work", "--engines", "1")
	require.Equal(t, []string{id}, y.Landings())
	require.Empty(t, y.Status().Alerts)
	require.Len(t, y.SharedLines("tested"), 1, "a tree that passed is not tested again")
}

func TestWhatHappensDuringTheTestsIsRespected(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{Test: gatedSuite})
	cancelled, kept := y.HandIn("cancelled", "touch cancelled"), y.HandIn("kept", "touch kept")
	y.Spawn("yardmaster")
	y.AwaitFile("tested")
	y.Ry("bead", "update", cancelled, "--status", "cancelled")
	y.PushChange("main", "echo theirs > theirs")
	y.Signal("go")
	landed := y.AwaitStatus(kept, bead.Done)

	require.Equal(t, "README\nkept\ntheirs", y.Git("-C", y.Repo, "ls-tree", "--name-only", "main"))
	require.Contains(t, y.SharedLines("tested"), landed.MergeCommit)
	require.Contains(t, y.Git("-C", y.Repo, "branch"), y.RequireBead(cancelled, bead.Cancelled, 0).Branch)

	// A push alone, from inside the first run of the suite.
	y.Git("pull", "-q", "origin", "main")
	y.Write("meanwhile", "theirs\n")
	y.Commit("Meanwhile")
	y.Configure(rig.Options{Test: `git rev-parse HEAD >> "$SHARED/again"; git -C "$RY_CHECKOUT" push -q origin main`})
	late := y.AwaitStatus(y.HandIn("late", "touch late"), bead.Done)
	require.Equal(t, "theirs\n", y.Landed("meanwhile"))
	require.Len(t, y.SharedLines("again"), 2)
	require.Equal(t, late.MergeCommit, y.SharedLines("again")[1])
}

func TestOnlyTheRecordedCommitLandsWhateverBecomesOfItsBranch(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{})
	rewritten, lost := y.Bead(y.HandIn("rewritten", "touch recorded")), y.Bead(y.HandIn("lost", "touch lost"))
	require.NoError(t, os.RemoveAll(filepath.Join(y.Status().State, "mirror.git")))
	y.Git("-C", y.Repo, "tag", "kept", rewritten.Commit)
	y.Git("-C", y.Repo, "branch", "-D", rewritten.Branch, lost.Branch)
	y.Git("-C", y.Repo, "gc", "-q", "--prune=now")
	y.PushChange(rewritten.Branch, "touch unrecorded")

	require.NoError(t, os.Rename(y.Repo, y.Repo+".away"))
	require.Contains(t, y.Exits(1, "switch", rewritten.ID, "--dry-run"), y.Repo)
	require.Contains(t, y.Exits(1, "switch", rewritten.ID), "nothing can land")
	require.NoError(t, os.Rename(y.Repo+".away", y.Repo))

	y.Ry("switch", rewritten.ID)
	y.RequireBead(rewritten.ID, bead.Done, 0)
	require.Equal(t, "README\nrecorded", y.Git("-C", y.Repo, "ls-tree", "--name-only", "main"))
	require.Contains(t, y.Git("-C", y.Repo, "branch"), rewritten.Branch, "a branch with other work on it is kept")
	require.Contains(t, y.Exits(1, "switch", lost.ID), "is neither on "+lost.Branch+" nor on this machine")
	require.Equal(t, bead.Open, y.Bead(lost.ID).Status)
}

func TestLandingInTheUsersCheckoutKeepsTheirEdits(t *testing.T) {
	t.Parallel()
	// The rig's git has no user name, and this checkout has no remote.
	y := rig.New(t, rig.Options{Checkout: true, Branch: "master", Agent: rig.ByTitle, Files: map[string]string{"staged": "", "unstaged": ""}})
	y.Write("staged", "mine\n")
	y.Git("add", "staged")
	y.Write("unstaged", "mine\n")
	y.Write("untracked", "mine\n")
	before := y.Git("status", "--porcelain")
	beside := y.Task("beside", "echo theirs > new; git add -A; finish")
	inTheWay := y.Task("in the way", "echo theirs > unstaged; finish", "--blocked-by", beside)
	y.Exits(3, "work", "--engines", "1")

	require.Equal(t, []string{beside}, y.Landings())
	require.Equal(t, "theirs\n", y.Read("new"))
	require.Equal(t, before, y.Git("status", "--porcelain"))
	require.Equal(t, "mine\nmine\nmine\n", y.Read("staged")+y.Read("unstaged")+y.Read("untracked"))
	y.RequireBead(inTheWay, bead.Merging, 0)
	require.Regexp(t, `(?s)in the way.*unstaged`, y.Ry("why", inTheWay))

	y.Git("restore", "unstaged")
	y.Ry("switch", inTheWay)
	require.Equal(t, "theirs\n", y.Read("unstaged"))
	require.Empty(t, y.Status().Alerts)
}

func TestAnIntegrationBranchTakesTheWorkInPlaceOfTheBase(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{Agent: `ls > "$SHARED/seen"; ` + rig.Finish})
	first := y.Create("first")
	second := y.Create("second", "--blocked-by", first)
	require.Contains(t, y.Ry("work", "--engines", "1", "--base", "feature/x"), "feature/x")

	require.Empty(t, y.Landings())
	require.Contains(t, y.SharedLines("seen"), first+".txt")
	y.Branch = "feature/x"
	require.Equal(t, []string{first, second}, y.Landings())
}

func TestAMissingBaseIsNamed(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{Config: "base_branch: trunk"})
	id := y.Create("change")
	require.Regexp(t, `trunk.*base_branch`, y.Exits(1, "work"))
	y.RequireBead(id, bead.Open, 0)

	empty := rig.New(t, rig.Options{Checkout: true})
	empty.Git("update-ref", "-d", "refs/heads/main")
	empty.Create("change")
	require.Contains(t, empty.Exits(1, "work"), "commit")
}

func TestAConflictWithoutMarkersNeedsADecision(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{Agent: rig.ByTitle, Files: map[string]string{"logo": "\x00old", "gone": "old\n"}})
	const change = `printf '\0mine' > logo; echo mine > gone; echo mine > thing`
	id := y.HandIn("job", change)
	y.PushChange("main", `printf '\0theirs' > logo; rm gone; mkdir thing; touch thing/x`)
	y.Write(filepath.Join(y.Shared, "job.sh"), `finish 2> "$SHARED/refusal" && exit
git rm -qf gone 'thing~HEAD'; printf '\0both' > logo; finish`)
	y.Ry("work", "--engines", "1")

	require.Contains(t, y.Read(filepath.Join(y.Shared, "refusal")), "conflicts remain in gone, logo, thing~HEAD;")
	require.Equal(t, []string{id}, y.Landings())
	require.Equal(t, "README\nlogo\nthing", y.Git("-C", y.Repo, "ls-tree", "--name-only", "main"))
	require.Equal(t, "\x00both", y.Landed("logo"))
}

func TestAnAgentsWorktreeDoesNotLand(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{Agent: rig.ByTitle})
	y.Task("job", `git worktree add -q .worktrees/side -b side; touch work
finish 2> "$SHARED/refusal" && exit
git worktree remove .worktrees/side; finish`)
	y.Ry("work", "--engines", "1")
	require.Contains(t, y.Read(filepath.Join(y.Shared, "refusal")), ".worktrees/side is a git worktree")
	require.Equal(t, "README\nwork", y.Git("-C", y.Repo, "ls-tree", "--name-only", "main"))
}
