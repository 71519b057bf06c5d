package workflow

import (
	"fmt"
	"slices"
	"strings"

	"railyard/internal/rules/bead"
)

// StepStatus is where a step stands.
type StepStatus string

// The statuses of a step.
const (
	Pending StepStatus = "pending"
	Doing   StepStatus = "doing"
	Blocked StepStatus = "blocked"
	Done    StepStatus = "done"
	Failed  StepStatus = "failed"
)

// ParseStepStatus reads a step's status in any letter case.
func ParseStepStatus(s string) (StepStatus, error) {
	return bead.Parse("step status", s, []StepStatus{Pending, Doing, Blocked, Done, Failed})
}

// Owner is who touched a step last.
type Owner string

// The owners.
const (
	Planner  Owner = "planner"
	Executor Owner = "executor"
)

// Step is one of a plan's numbered subtasks.
type Step struct {
	ID        int        `json:"id"`
	Title     string     `json:"title"`
	Status    StepStatus `json:"status"`
	Owner     Owner      `json:"owner"`
	Iteration int        `json:"iteration"` // the one that touched it last
	Failures  int        `json:"failures"`
	// Earned is set once it has been done, so that finishing it again earns no further cycle.
	Earned bool `json:"earned"`
}

// Revised returns the steps of a plan with these subtasks. A step keeps its id
// if its title stays, wherever it moves, or if it is reworded in its place.
func Revised(old []Step, titles []string, iteration int) []Step {
	steps, taken, lastID := make([]Step, len(titles)), make([]bool, len(old)), 0
	for _, s := range old {
		lastID = max(lastID, s.ID)
	}
	for i, title := range titles {
		for j, s := range old {
			if !taken[j] && steps[i].ID == 0 && strings.EqualFold(s.Title, title) {
				steps[i], taken[j] = s, true
			}
		}
	}
	for i, title := range titles {
		s := &steps[i]
		switch {
		case s.Status == Pending || s.Status == Done:
			continue
		case s.ID != 0:
		case i < len(old) && !taken[i]:
			s.ID = old[i].ID
		default:
			lastID++
			s.ID = lastID
		}
		*s = Step{ID: s.ID, Title: title, Status: Pending, Owner: Planner, Iteration: iteration}
	}
	return steps
}

// Find returns the step with this id.
func Find(steps []Step, id int) (*Step, error) {
	i := slices.IndexFunc(steps, func(s Step) bool { return s.ID == id })
	if i < 0 {
		return nil, fmt.Errorf("there is no step %d; `ry step list` shows the steps", id)
	}
	return &steps[i], nil
}

// Report takes an executor's word on a step. A failure leaves it pending until
// there have been maxFailures, and then it stays failed, unless it is done after all.
func (s *Step) Report(status StepStatus, iteration, maxFailures int) error {
	if s.Status == Failed && s.Failures >= maxFailures && status != Done {
		return fmt.Errorf("step %d has failed %d times; move on to the next and leave it to qa", s.ID, s.Failures)
	}
	s.Status, s.Owner, s.Iteration = status, Executor, iteration
	s.Earned = s.Earned || status == Done
	if status == Failed {
		s.Failures++
		if s.Failures < maxFailures {
			s.Status = Pending
		}
	}
	return nil
}
