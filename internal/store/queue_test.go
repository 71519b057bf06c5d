package store

import (
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/internal/rules/bead"
)

func TestABeadCannotBeTakenAwayWhileItIsPushed(t *testing.T) {
	y := newRig(t)
	epic := y.epic()
	a, b := y.task(), y.child(epic)
	y.finish(b, "b1")
	y.finish(a, "a1")
	queue := must(y.Queue(ctx))
	require.Equal(t, []string{b, a}, idsOf(queue))
	y.ok(y.RecordCandidates(ctx, queue, []string{"mb", "ma"}))
	require.Equal(t, []string{"mb", "ma"}, []string{y.get(b).Candidate, y.get(a).Candidate})
	for _, id := range []string{a, epic} {
		require.ErrorContains(t, errOf(y.Update(ctx, naming, id, Edit{Status: bead.Cancelled})), "being pushed")
	}
	require.ErrorContains(t, errOf(y.Reassign(ctx, a, "")), "being pushed")

	y.ok(y.Withdraw(ctx, queue))
	y.set(a, bead.Blocked)
	require.ErrorIs(t, y.RecordCandidates(ctx, queue, []string{"mb", "ma"}), ErrQueueChanged)
	y.finish(a, "a2")
	require.ErrorIs(t, y.Landed(ctx, queue, []string{"mb", "ma"}), ErrQueueChanged, "a came back with other work")
	y.ok(y.Landed(ctx, must(y.Queue(ctx)), []string{"mb2", "ma2"}))
	require.Equal(t, []string{"mb2", "ma2"}, []string{y.get(b).MergeCommit, y.get(a).MergeCommit})
}

func TestABounceSpendsAnAttemptAndADelayDoesNot(t *testing.T) {
	y := newRig(t)
	id := y.task()
	y.finish(id, "abc")
	y.ok(y.Delay(ctx, must(y.Queue(ctx)), "the hook refused", true))
	seq := must(y.Seq(ctx))
	y.ok(y.Delay(ctx, must(y.Queue(ctx)), "the hook refused", true))
	require.Equal(t, seq, must(y.Seq(ctx)))
	require.True(t, y.get(id).Held)
	y.ok(y.Pause(ctx, false))
	require.False(t, y.get(id).Held)

	y.ok(y.SendBack(ctx, y.get(id), policy, "tests failed", "FAIL: TestX"))
	b := y.get(id)
	require.Equal(t, []any{true, 1, "FAIL: TestX"}, []any{b.Ready, b.Attempts, b.Evidence})
}

func TestReviewEndsByApprovalOrRejection(t *testing.T) {
	y := newRig(t)
	id := y.task()
	require.ErrorContains(t, errOf(y.Approve(ctx, id)), "not in review")
	y.finish(id, "abc")
	y.ok(y.AskReview(ctx, y.get(id), "it changes railyard.yaml"))
	require.Equal(t, []string{"review: " + id}, y.subjects(Human))
	b := must(y.Reject(ctx, id, "no"))[0]
	require.Equal(t, []any{true, 0, ""}, []any{b.Ready, b.Attempts, b.Approved})
	y.finish(id, "def")
	y.ok(y.AskReview(ctx, y.get(id), "again"))
	b = must(y.Approve(ctx, id))[0]
	require.Equal(t, []any{bead.Merging, "def"}, []any{b.Status, b.Approved})
}

func TestARevertedEpicComesBackAsDraftsOnFreshBranches(t *testing.T) {
	y := newRig(t)
	epic := y.epic()
	middle := y.child(epic)
	leaf := y.child(middle)
	user := y.task(epic)
	indirect, waiting := y.task(user), y.task(leaf)
	require.ErrorContains(t, errOf(y.Revert(ctx, naming, epic, []string{leaf}, bead.Work{Commit: "inverse"})), "nothing to revert")
	for _, id := range []string{leaf, user, indirect} {
		y.finish(id, "abc")
		y.land(id)
	}
	branch := y.get(leaf).Branch
	begun := y.task(leaf)
	y.set(begun, bead.Claimed)

	revert := must(y.Revert(ctx, naming, epic, []string{epic, middle, leaf}, bead.Work{Commit: "inverse"}))
	require.Equal(t, []string{user, indirect}, revert.Dependents)
	require.Equal(t, []string{begun}, revert.UnderWay)
	require.ErrorContains(t, errOf(y.Revert(ctx, naming, leaf, []string{leaf}, bead.Work{Commit: "inverse"})), "being reverted already")
	y.is(bead.Done, leaf)
	y.land(revert.ID)
	y.is(bead.Draft, epic, middle, leaf)
	y.is(bead.Open, waiting)
	require.NotEqual(t, branch, y.get(leaf).Branch)
	require.Empty(t, y.get(leaf).MergeCommit)
}
