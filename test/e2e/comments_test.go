package e2e

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/internal/rules/bead"
	"railyard/internal/rules/review"
	"railyard/internal/store"
	"railyard/internal/yard/ops"
	"railyard/test/modelserver"
	"railyard/test/rig"
)

func TestOneRejectSendsAllCommentsToOneResumedRunOfClaudeCode(t *testing.T) {
	t.Parallel()
	claude := modelserver.Claude(t)
	edits := []string{
		`printf 'one\ntwo\nthree\n' > a.txt; printf 'red\ngreen\n' > 'plan b.txt'; echo kept > old.txt`,
		`printf 'zero\none\ntwo\nTHREE\n' > a.txt; rm 'plan b.txt'`,
		`echo more >> a.txt`,
	}
	model := modelserver.StartFunc(t, func(r modelserver.Request) modelserver.Step {
		if r.Index%2 == 1 {
			return modelserver.Step{Text: "Done."}
		}
		return modelserver.Step{Text: fmt.Sprint("Thought number ", r.Index/2), Shell: edits[r.Index/2] + `; ry complete "$RY_BEAD" "Count"`}
	})
	y := rig.New(t, rig.Options{
		Env: model.Env(), Files: map[string]string{"old.txt": "kept\ndropped\n"},
		Config: fmt.Sprintf("agent: {runtime: claude, command: %q}\nmerge: {mode: manual}", claude),
	})
	id := y.Create("Count to three")
	require.Contains(t, y.Exits(1, "comment", id, "a.txt:1", "Early"), "no recorded change")
	y.Exits(3, "work", "--engines", "1")
	first := y.Bead(id).Commit
	require.Contains(t, y.Exits(1, "bead", "show", id, "--since-review"), "nobody has reviewed")

	require.Contains(t, y.Ry("comment", id, "a.txt:1-2", "Start at zero"), "ry reject "+id)
	y.Ry("comment", id, "a.txt:3", "Shout this", "--commit", first[:8])
	y.Ry("comment", id, "plan b.txt:2", "Drop this file")
	y.Ry("comment", id, "old.txt:2", "Why did this go?", "--old")
	typo := rig.JSON[review.Comment](y, "comment", id, "old.txt:1", "Fnie")
	y.Ry("comment", "edit", typo.ID, "Fine")
	y.Ry("comment", "remove", rig.JSON[review.Comment](y, "comment", id, "a.txt:1", "Never mind").ID)
	require.Contains(t, y.Exits(2, "comment", id, "a.txt:9", "Far"), "its last is 3")
	require.Contains(t, y.Exits(2, "comment", id, "none.txt:1", "Where"), "not a file on the new side")
	require.Contains(t, y.Exits(1, "comment", id, "a.txt:1", "Stale", "--commit", "0000000"), "look again")
	require.Contains(t, y.Exits(1, "approve", id), "5 line comments")
	require.Contains(t, y.Exits(1, "reject", id, "--commit", "0000000"), "look again")
	y.Ry("reject", id, "--commit", first)

	y.PushChange("main", "echo other > other.txt")
	y.Exits(3, "work", "--engines", "1")
	y.RequireBead(id, bead.Review, 0)
	runs := rig.JSON[[]store.Run](y, "runs", id)
	require.Len(t, runs, 2)
	require.Equal(t, runs[0].SessionID, runs[1].SessionID)
	require.Regexp(t, `(?s)Thought number 0.*a.txt:1-2.*one.*two.*Start at zero.*three.*Shout this.*Fine.*dropped.*Why did this go.*plan b.txt:2.*green.*Drop this file`, model.Requests()[2].Text)
	require.NotContains(t, runs[1].Prompt, "Never mind")

	since := y.Ry("bead", "show", id, "--since-review")
	require.Contains(t, since, "+zero\n one\n two\n-three\n+THREE\n")
	require.NotContains(t, since, "other.txt", "the base's own progress is left out")
	require.NotContains(t, since, "old.txt")
	require.Regexp(t, `(?s)now at a.txt:2-3.*changed since, at a.txt:4.*the file was renamed or deleted`, y.Ry("comment", "list", id))

	y.Ry("say", id, "Nice")
	require.Regexp(t, `(?s)Line comments.*Not read by any agent.*Nice`, y.Ry("bead", "show", id))
	y.Ry("approve", id, "--ignore-unread")
	y.Ry("switch", id)

	require.Contains(t, y.Exits(2, "continue", id), "nothing to say")
	require.Contains(t, y.Ry("comment", id, "a.txt:4", "Go on"), "ry continue "+id)
	followUp := rig.JSON[store.Continuation](y, "continue", id)
	require.Equal(t, []any{true, 1, runs[0].SessionID}, []any{followUp.FollowUp, followUp.Comments, followUp.Session})
	y.Exits(3, "work", "--engines", "1")
	require.Regexp(t, `(?s)Thought number 1.*a.txt:4.*THREE.*Go on`, model.Requests()[4].Text)
	placed := rig.JSON[[]ops.PlacedComment](y, "comment", "list", followUp.ID)
	require.Equal(t, []any{1, 4, false}, []any{len(placed), placed[0].Now.Line, placed[0].Outdated})
}
