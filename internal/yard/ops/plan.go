package ops

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"railyard/internal/rules/bead"
	"railyard/internal/store"
	"railyard/internal/sys/safetext"
)

// Plan is a set of drafts, and what is wrong with it.
type Plan struct {
	Beads  []*bead.Bead `json:"beads"`
	Faults []string     `json:"faults"`
}

// drafts lists a planner's own drafts, or for anyone else all of them.
func (d *Service) drafts(ctx context.Context, _ None) (Plan, error) {
	if d.Rights.planning() {
		return d.PlanOf(ctx, d.store.Actor())
	}
	return d.PlanOf(ctx, "")
}

// PlanOf checks the drafts that one planner created.
func (d *Service) PlanOf(ctx context.Context, planner string) (Plan, error) {
	drafts, err := d.store.Beads(ctx, store.Filter{Statuses: []bead.Status{bead.Draft}, CreatedBy: planner})
	return Plan{drafts, append([]string{}, bead.PlanFaults(drafts)...)}, err
}

// IDs lists the plan's beads.
func (p Plan) IDs() []string {
	ids := make([]string, len(p.Beads))
	for i, b := range p.Beads {
		ids[i] = b.ID
	}
	return ids
}

// publish opens the named drafts and their descendants. With no ids, it opens every draft that the caller may publish.
func (d *Service) publish(ctx context.Context, ids []string) ([]*bead.Bead, error) {
	if d.Rights != nil {
		var err error
		ids, err = d.publishable(ctx, ids)
		if err != nil {
			return nil, err
		}
	}
	published, err := d.store.Publish(ctx, ids...)
	return d.reread(ctx, published, err)
}

func (d *Service) publishable(ctx context.Context, ids []string) ([]string, error) {
	if !d.Rights.MayPublish {
		return nil, errors.New("this run may not publish; a person does, after seeing the plan")
	}
	plan, err := d.drafts(ctx, None{})
	switch {
	case err != nil:
		return nil, err
	case len(plan.Faults) > 0:
		return nil, fmt.Errorf("mend the plan first:\n  %s", strings.Join(plan.Faults, "\n  "))
	case len(plan.Beads) == 0:
		return nil, errors.New("this planner has no drafts to publish")
	case len(ids) == 0:
		return plan.IDs(), nil
	}
	for _, id := range ids {
		if _, err := d.own(ctx, id); err != nil {
			return nil, err
		}
	}
	return ids, nil
}

// supersede lets a planner correct a draft by creating it again. The earlier draft with that title and track is
// cancelled, and the beads that it blocked wait for the new draft.
func (d *Service) supersede(ctx context.Context, created []*bead.Bead) error {
	plan, err := d.drafts(ctx, None{})
	if err != nil {
		return err
	}
	fresh := Plan{Beads: created}.IDs()
	for _, old := range slices.Backward(plan.Beads) {
		i := slices.IndexFunc(created, func(b *bead.Bead) bool {
			return b.Title == old.Title && b.Track == old.Track && b.Type == old.Type
		})
		if i < 0 || slices.Contains(fresh, old.ID) {
			continue
		}
		for _, waiting := range plan.Beads {
			if slices.Contains(waiting.BlockedBy, old.ID) {
				err = errors.Join(d.store.RemoveDep(ctx, waiting.ID, old.ID, ""), d.store.AddDep(ctx, waiting.ID, created[i].ID, bead.Blocks), err)
			}
		}
		// A container closes by itself when its last child is cancelled.
		if now, readErr := d.store.Bead(ctx, old.ID); readErr == nil && now.Status == bead.Draft {
			_, cancelErr := d.store.Update(ctx, d.Yard.Settings.Naming(), old.ID, store.Edit{Status: bead.Cancelled, Reason: "replaced by " + created[i].ID})
			err = errors.Join(err, cancelErr)
		}
	}
	return err
}

// Tree draws the plan: each bead under its parent, with what it waits for.
func (p Plan) Tree() string {
	below, titles := map[string][]*bead.Bead{}, map[string]string{}
	for _, b := range p.Beads {
		titles[b.ID] = b.Title
	}
	for _, b := range p.Beads {
		parent := b.Parent
		if titles[parent] == "" {
			parent = ""
		}
		below[parent] = append(below[parent], b)
	}
	var out strings.Builder
	var draw func(b *bead.Bead, branch, indent string)
	draw = func(b *bead.Bead, branch, indent string) {
		fmt.Fprintf(&out, "%s%s  %s  [%s, %s, P%d]\n", branch, b.ID, safetext.Line(b.Title), b.Track, b.Type, b.Priority)
		if b.Reason != "" {
			fmt.Fprintf(&out, "%s    %s\n", indent, safetext.Line(b.Reason))
		}
		for _, id := range b.BlockedBy {
			fmt.Fprintf(&out, "%s    after %s\n", indent, safetext.Line(id+" "+titles[id]))
		}
		for i, child := range below[b.ID] {
			if i == len(below[b.ID])-1 {
				draw(child, indent+"└─ ", indent+"   ")
			} else {
				draw(child, indent+"├─ ", indent+"│  ")
			}
		}
	}
	for _, root := range below[""] {
		draw(root, "", "")
	}
	return out.String()
}
