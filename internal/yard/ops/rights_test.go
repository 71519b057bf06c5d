package ops

import (
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/internal/agent/agentrpc"
	"railyard/internal/rules/bead"
	"railyard/internal/store"
)

func TestPlannerPublishesOnlyItsOwnSoundDrafts(t *testing.T) {
	ctx, person := t.Context(), newDesk(t)
	theirs := mustCreate(t, person, bead.Spec{Title: "Theirs", Status: bead.Draft})
	planner := inRun(t, person, bead.Dispatch, "")
	planner.Rights.MayPublish = true
	_, err := planner.publish(ctx, nil)
	require.ErrorContains(t, err, "no drafts")

	mustCreate(t, planner, bead.Spec{Title: "First"})
	_, err = planner.publish(ctx, nil)
	require.ErrorContains(t, err, "mend the plan first")

	first := mustCreate(t, planner, bead.Spec{Title: "First", Acceptance: "It works"})
	second := mustCreate(t, planner, bead.Spec{Title: "Second", Acceptance: "It works"})
	_, err = planner.publish(ctx, []string{theirs})
	require.ErrorContains(t, err, "only its own drafts")
	for _, step := range []struct{ named, want []string }{{[]string{first}, []string{first}}, {nil, []string{second}}} {
		published, err := planner.publish(ctx, step.named)
		require.NoError(t, err)
		require.Equal(t, step.want, Plan{Beads: published}.IDs())
	}
}

func TestSupervisorRetriesOnlyItsOwnBead(t *testing.T) {
	ctx, person := t.Context(), newDesk(t)
	own := mustCreate(t, person, bead.Spec{Title: "Own", Status: bead.Blocked})
	other := mustCreate(t, person, bead.Spec{Title: "Other", Status: bead.Blocked})
	supervisor := inRun(t, person, bead.Supervise, own)
	_, err := supervisor.retry(ctx, RetryArgs{IDs: []string{other}})
	require.ErrorContains(t, err, "only its own bead")
	retried, err := supervisor.retry(ctx, RetryArgs{IDs: []string{own}})
	require.NoError(t, err)
	require.Equal(t, bead.Open, retried[0].Status)
}

func TestRunCannotFloodAnInbox(t *testing.T) {
	supervisor := inRun(t, newDesk(t), bead.Supervise, "")
	message := store.Message{From: store.Human, To: store.Human, Subject: "Hello"}
	for range maxMessages {
		sent, err := supervisor.send(t.Context(), message)
		require.NoError(t, err)
		require.Equal(t, store.Yardmaster, sent.From)
	}
	_, err := supervisor.send(t.Context(), message)
	require.ErrorContains(t, err, "at most")
}

func TestSplittingEnds(t *testing.T) {
	person := newDesk(t)
	_, err := inRun(t, person, bead.Supervise, "").create(t.Context(), []bead.Spec{{Title: "Orphan"}})
	require.ErrorContains(t, err, "has no bead")

	id := mustCreate(t, person, bead.Spec{Title: "Whole"})
	for range maxSplitDepth {
		id = mustCreate(t, inRun(t, person, bead.Supervise, id), bead.Spec{Title: "Part"})
	}
	_, err = inRun(t, person, bead.Supervise, id).create(t.Context(), []bead.Spec{{Title: "Crumb"}})
	require.ErrorContains(t, err, "cannot be split again")
}

func TestRequestFromAnotherBuildIsRefused(t *testing.T) {
	d := inRun(t, newDesk(t), bead.Dispatch, "")
	require.Contains(t, d.Answer(t.Context(), agentrpc.Request{Op: "bead.melt"}).Error, "different builds")
	require.Contains(t, d.Answer(t.Context(), agentrpc.Request{Op: "bead.why", Args: []byte("{}")}).Error, "cannot unmarshal")
}
