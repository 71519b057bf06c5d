package store

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"railyard/internal/rules/bead"
	"railyard/internal/sys/suggest"
)

// Create stores all of the beads or none, and returns them in the order given.
func (s *Store) Create(ctx context.Context, n Naming, specs ...bead.Spec) ([]*Bead, error) {
	return write(ctx, s, func(t *tx) ([]*Bead, error) { return t.create(n, specs) })
}

// creation is a batch of beads on their way into the graph.
type creation struct {
	*tx
	naming Naming
	specs  []bead.Spec
	beads  []*Bead
	byKey  map[string]*Bead
	deps   []BeadDep
}

func (t *tx) create(n Naming, specs []bead.Spec) ([]*Bead, error) {
	c, err := t.createAmong(n, specs, map[string]*Bead{})
	if err != nil {
		return nil, err
	}
	return orEmpty(c.beads), nil
}

// createAmong is create where some keys name beads that exist already.
func (t *tx) createAmong(n Naming, specs []bead.Spec, byKey map[string]*Bead) (*creation, error) {
	c := &creation{tx: t, naming: n, specs: specs, byKey: byKey}
	ids, err := t.freshIDs(len(specs))
	if err != nil {
		return nil, err
	}
	for _, id := range ids {
		c.beads = append(c.beads, &Bead{ID: id})
	}
	for _, step := range []func(*Bead, bead.Spec) error{c.describe, c.link, c.place, c.adoptChild, c.settleParent, c.bringOwn} {
		for i, spec := range specs {
			if err := step(c.beads[i], spec); err != nil {
				return nil, locate(spec, err)
			}
		}
	}
	if err := t.db.CreateInBatches(c.deps, 4*batchRows).Error; err != nil {
		return nil, err
	}
	t.chained = append(t.chained, c.beads...)
	return c, c.refuseCycles()
}

func locate(spec bead.Spec, err error) error {
	if spec.Where == "" {
		return err
	}
	return fmt.Errorf("%s: %w", spec.Where, err)
}

func (c *creation) describe(b *Bead, spec bead.Spec) error {
	b.Title, b.Description = strings.TrimSpace(spec.Title), spec.Description
	b.Acceptance, b.DesignNotes = spec.Acceptance, spec.DesignNotes
	b.Type, b.Priority = cmp.Or(spec.Type, bead.Task), bead.DefaultPriority
	if spec.Priority != nil {
		b.Priority = *spec.Priority
	}
	b.Container, b.Track = b.Type == bead.Epic, spec.Track
	b.BlockedBy, b.RelatesTo = []string{}, []string{}
	b.StackedOn, b.FailedTests, b.Findings = []string{}, []string{}, bead.Findings{}
	b.CreatedBy, b.CreatedAt = c.actor, c.now
	// Work in progress does not travel with an export, so such a bead starts again.
	b.Status = spec.Status
	switch b.Status {
	case bead.Draft:
	case bead.Blocked:
		b.Reason = cmp.Or(spec.Reason, "imported as blocked")
	case bead.Done, bead.Cancelled:
		b.Reason, b.FinishedAt = spec.Reason, &c.now
	default:
		b.Status = bead.Open
	}
	b.Seq = c.log(BeadCreated, b.ID, "%s", b.Title)
	c.Beads[b.ID], c.Blockers[b.ID], c.stale[b.ID] = b, nil, true
	if spec.Key != "" {
		c.byKey[spec.Key] = b
	}
	return b.Check()
}

func (c *creation) lookUp(ref string) (*Bead, error) {
	if b, ok := c.byKey[ref]; ok {
		return b, nil
	}
	// In a batch that uses keys, a bare "a1" is treated as a mistyped key and not as the start of an id.
	if len(c.byKey) == 0 || strings.HasPrefix(strings.ToLower(ref), bead.IDPrefix) {
		return c.resolve(ref)
	}
	keys := make([]string, len(c.specs))
	for i, spec := range c.specs {
		keys[i] = spec.Key
	}
	err := fmt.Errorf("%q is neither a key in this file nor the id of a bead", ref)
	if likely := suggest.Closest(ref, keys); likely != "" {
		err = fmt.Errorf("%w; did you mean %q?", err, likely)
	}
	return nil, err
}

func (c *creation) link(b *Bead, spec bead.Spec) error {
	if spec.Parent != "" {
		parent, err := c.lookUp(spec.Parent)
		if err != nil {
			return fmt.Errorf("parent: %w", err)
		}
		b.Parent = parent.ID
	}
	linked := map[string]bool{}
	add := func(refs []string, kind bead.DepType, into *[]string) error {
		for _, ref := range refs {
			other, err := c.lookUp(ref)
			if err != nil {
				return err
			}
			if !linked[other.ID] {
				linked[other.ID], *into = true, append(*into, other.ID)
				c.deps = append(c.deps, BeadDep{b.ID, other.ID, kind})
			}
		}
		return nil
	}
	if err := add(spec.BlockedBy, bead.Blocks, &b.BlockedBy); err != nil {
		return err
	}
	c.Blockers[b.ID] = b.BlockedBy
	return add(spec.RelatesTo, bead.RelatesTo, &b.RelatesTo)
}

// place gives a bead a track: its own, or the nearest ancestor's.
func (c *creation) place(b *Bead, _ bead.Spec) (err error) {
	if err := c.checkAncestors(b); err != nil {
		return err
	}
	var track string
	for up := b; up != nil && track == ""; up = c.Beads[up.Parent] {
		track = up.Track
	}
	b.Track, err = c.naming.track(track)
	b.Branch = bead.Branch(c.naming.BranchPrefix, b.Track, b.ID)
	return err
}

// checkAncestors loads a bead's ancestors, and bounds their number.
func (t *tx) checkAncestors(b *Bead) (err error) {
	for up, depth := b, 0; up.Parent != ""; depth++ {
		up, err = t.bead(up.Parent)
		if err != nil {
			return err
		}
		if up == b {
			return fmt.Errorf("%q is its own ancestor: that makes a cycle of parents", b.Title)
		}
		if depth == bead.MaxDepth {
			return fmt.Errorf("%q is nested more than %d deep; flatten the plan", b.Title, bead.MaxDepth)
		}
	}
	return nil
}

func (t *tx) takesChildren(b *Bead) bool {
	_, stored := t.stored[b.ID]
	return b.Status != bead.Merging && b.Status != bead.Review && (!stored || !b.Status.Finished() || b.Container)
}

func (c *creation) adoptChild(b *Bead, _ bead.Spec) error {
	parent := c.Beads[b.Parent]
	if parent == nil {
		return nil
	}
	switch {
	case !c.takesChildren(parent):
		return fmt.Errorf("%s is %s and takes no more children; use --blocked-by to follow it", parent.ID, parent.Status)
	case parent.Container || parent.Claims == 0:
		parent.Container = true
	default:
		parent.Split = true
	}
	parent.CountChild(b.Status, +1)
	c.newChildren[parent.ID] = append(c.newChildren[parent.ID], b)
	return nil
}

// settleParent is a separate step, because a parent must be counted by its own parent before its status changes.
func (c *creation) settleParent(b *Bead, _ bead.Spec) error {
	if b.Parent == "" {
		return nil
	}
	return c.followChildren(c.Beads[b.Parent])
}
