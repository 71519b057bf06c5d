package ops

import (
	"context"
	"errors"
	"slices"
	"strings"

	"railyard/internal/intake/backlog"
	"railyard/internal/rules/bead"
	"railyard/internal/rules/workflow"
	"railyard/internal/store"
)

// TakeFinal applies a read-only run's last message as if the run had made the matching `ry` calls, with the same checks.
// Whatever the run has already done through `ry` is kept.
func (d *Service) TakeFinal(ctx context.Context, final workflow.Final) error {
	switch {
	case d.Rights.planning():
		return d.takePlan(ctx, final)
	case d.Rights.Run.Phase.Claims():
		return d.takePhase(ctx, final)
	}
	return nil // the supervisor's last words go to a person as they are
}

func (d *Service) takePhase(ctx context.Context, final workflow.Final) error {
	run := d.Rights.Run
	b, err := d.store.Bead(ctx, run.Bead)
	if err != nil || b.Completed || b.Flow.Next != "" || b.Token != run.ID {
		return err
	}
	done := Completion{ID: b.ID, Summary: final.Document()}
	if kind := workflow.DocumentOf(run.Phase); kind.Required() {
		_, err := d.docPut(ctx, DocArgs{ID: b.ID, Kind: kind, Body: final.Document()})
		if err != nil && !b.Flow.Documented {
			return err
		}
		done.Summary = "Handed in the " + string(kind) + " document."
	}
	if workflow.Judges(run.Phase) {
		verdict, err := final.Verdict(run.Phase)
		if err != nil {
			return err
		}
		done.Verdict = string(verdict)
	}
	_, err = d.complete(ctx, done)
	return err
}

// takePlan replaces the planner's drafts, since a message holds the whole plan.
func (d *Service) takePlan(ctx context.Context, final workflow.Final) error {
	text, found := final.Plan()
	if !found {
		return nil
	}
	specs, err := backlog.Read("plan.yaml", strings.NewReader(text))
	if err != nil {
		return err
	}
	earlier, err := d.drafts(ctx, None{})
	if err != nil {
		return err
	}
	if _, err := d.create(ctx, specs); err != nil {
		return err
	}
	for _, old := range slices.Backward(earlier.Beads) {
		// Some have been superseded, and a container closes with its last child.
		if now, readErr := d.store.Bead(ctx, old.ID); readErr == nil && now.Status == bead.Draft {
			_, cancelErr := d.store.Update(ctx, d.Yard.Settings.Naming(), old.ID, store.Edit{Status: bead.Cancelled, Reason: "left out of a later plan"})
			err = errors.Join(err, cancelErr)
		}
	}
	return err
}
