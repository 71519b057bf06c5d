package workflow

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestARevisedPlanKeepsIDsAndWhatIsDone(t *testing.T) {
	steps := Revised(nil, []string{"Model", "API", "Page"}, 1)
	require.NoError(t, steps[0].Report(Done, 2, 3))
	require.NoError(t, steps[2].Report(Blocked, 2, 3))
	require.Equal(t, []Step{
		{ID: 4, Title: "Schema", Status: Pending, Owner: Planner, Iteration: 3},
		{ID: 2, Title: "REST API", Status: Pending, Owner: Planner, Iteration: 3},
		{ID: 1, Title: "Model", Status: Done, Owner: Executor, Iteration: 2, Earned: true},
		{ID: 3, Title: "Page", Status: Pending, Owner: Planner, Iteration: 3},
	}, Revised(steps, []string{"Schema", "REST API", "model", "Page"}, 3))
}

func TestAStepStaysFailedAfterItsLastFailure(t *testing.T) {
	steps := Revised(nil, []string{"Model"}, 1)
	step, err := Find(steps, 1)
	require.NoError(t, err)
	for _, want := range []StepStatus{Pending, Pending, Failed} {
		require.NoError(t, step.Report(Failed, 2, 3))
		require.Equal(t, want, steps[0].Status)
	}
	require.ErrorContains(t, step.Report(Doing, 3, 3), "leave it to qa")
	require.NoError(t, step.Report(Done, 4, 3), "qa may send the bead back for it")
	_, err = Find(steps, 2)
	require.ErrorContains(t, err, "no step 2")
}
