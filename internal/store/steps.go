package store

import (
	"context"
	"fmt"

	"gorm.io/gorm"

	"railyard/internal/rules/bead"
	"railyard/internal/rules/workflow"
)

// PlanView is a bead's steps as one iteration left them. The latest view is the plan as it stands.
type PlanView struct {
	Bead      string          `json:"-" gorm:"primaryKey"`
	Iteration int             `json:"iteration" gorm:"primaryKey;autoIncrement:false"`
	Steps     []workflow.Step `json:"steps" gorm:"serializer:json"`
	// Remaining and Evidence are what that iteration said of the work left and done.
	Remaining string      `json:"remaining_work"`
	Evidence  string      `json:"completion_evidence"`
	Next      bead.Action `json:"next_action"`
}

// PlanView reads a bead's plan as it was after an iteration; a negative one is the latest.
func (s *Store) PlanView(ctx context.Context, id string, iteration int) (PlanView, error) {
	return read(ctx, s, func(db *gorm.DB, v *PlanView) (err error) {
		if iteration >= 0 {
			db = db.Where("iteration <= ?", iteration)
		}
		*v, err = latestView(db, id)
		return err
	})
}

func latestView(db *gorm.DB, id string) (v PlanView, err error) {
	err = db.Where("bead = ?", id).Order("iteration DESC").Limit(1).Find(&v).Error
	v.Steps = orEmpty(v.Steps)
	return v, err
}

// changeView edits the current iteration's view, which starts with the steps of the one before.
func (t *tx) changeView(b *Bead, change func(*PlanView) error) error {
	v, err := latestView(t.db, b.ID)
	if err != nil {
		return err
	}
	if v.Bead == "" || v.Iteration != b.Iterations {
		v = PlanView{Bead: b.ID, Iteration: b.Iterations, Steps: v.Steps}
	}
	if err := change(&v); err != nil {
		return err
	}
	b.Flow.HasSteps = true
	return t.db.Clauses(replace).Create(&v).Error
}

func (t *tx) reviseSteps(b *Bead, titles []string) error {
	return t.changeView(b, func(v *PlanView) error {
		v.Steps = workflow.Revised(v.Steps, titles, b.Iterations)
		t.log(StepChanged, b.ID, "the plan has %d steps", len(v.Steps))
		return nil
	})
}

// undoSteps makes every step pending again, for a bead whose work is gone.
func (t *tx) undoSteps(b *Bead) error {
	if !b.Flow.HasSteps {
		return nil
	}
	return t.changeView(b, func(v *PlanView) error {
		for i, s := range v.Steps {
			v.Steps[i] = workflow.Step{ID: s.ID, Title: s.Title, Status: workflow.Pending, Owner: workflow.Planner, Iteration: b.Iterations}
		}
		v.Remaining, v.Evidence = "", ""
		return nil
	})
}

// SetStep sets a step's status. A person's choice is stored as given; an agent's is subject to the rule about failures.
func (s *Store) SetStep(ctx context.Context, id string, n int, status workflow.StepStatus, p bead.Policy) (workflow.Step, error) {
	return write(ctx, s, func(t *tx) (result workflow.Step, err error) {
		b, err := t.resolve(id)
		if err != nil {
			return result, err
		}
		err = t.changeView(b, func(v *PlanView) error {
			step, err := workflow.Find(v.Steps, n)
			if err != nil {
				return fmt.Errorf("%s: %w", b.ID, err)
			}
			err = t.setStep(b, step, status, p)
			result = *step
			return err
		})
		return result, err
	})
}

func (t *tx) setStep(b *Bead, step *workflow.Step, status workflow.StepStatus, p bead.Policy) error {
	earned := step.Earned
	switch {
	case t.actor == Human:
		step.Status, step.Iteration, step.Failures = status, b.Iterations, 0
	case b.Phase == bead.Plan:
		step.Status, step.Iteration, step.Owner = status, b.Iterations, workflow.Planner
	default:
		if err := step.Report(status, b.Iterations, p.StepFailures); err != nil {
			return err
		}
	}
	b.Flow.Stepped = b.Flow.Stepped || step.Earned && !earned
	t.log(StepChanged, b.ID, "step %d is %s: %s", step.ID, step.Status, step.Title)
	return nil
}

// failDoing counts a run's failure against the steps that it was doing.
func (t *tx) failDoing(b *Bead, p bead.Policy) error {
	if !b.Flow.HasSteps {
		return nil
	}
	return t.changeView(b, func(v *PlanView) error {
		for i := range v.Steps {
			if v.Steps[i].Status == workflow.Doing {
				if err := t.setStep(b, &v.Steps[i], workflow.Failed, p); err != nil {
					return err
				}
			}
		}
		return nil
	})
}
