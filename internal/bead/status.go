package bead

import (
	"fmt"
	"slices"
)

// Status is where a bead stands in its life.
type Status string

// The statuses, in the order of a bead's life.
const (
	Draft      Status = "draft"
	Open       Status = "open"
	Ready      Status = "ready"
	Claimed    Status = "claimed"
	InProgress Status = "in_progress"
	Review     Status = "review"
	Merging    Status = "merging"
	Done       Status = "done"
	Blocked    Status = "blocked"
	Cancelled  Status = "cancelled"
)

// Statuses lists every status.
var Statuses = []Status{Draft, Open, Ready, Claimed, InProgress, Review, Merging, Done, Blocked, Cancelled}

// Unfinished lists the statuses of beads that others still wait for.
var Unfinished = []Status{Draft, Open, Ready, Claimed, InProgress, Review, Merging, Blocked}

// byHand lists where a person may move a bead from each status.
var byHand = map[Status][]Status{
	Draft:      {Blocked, Cancelled},
	Open:       {Ready, Claimed, Blocked, Cancelled},
	Ready:      {Claimed, Blocked, Cancelled},
	Claimed:    {InProgress, Blocked, Cancelled},
	InProgress: {Done, Blocked, Cancelled},
	Review:     {Blocked, Cancelled},
	Merging:    {Blocked, Cancelled},
	Blocked:    {Open, Cancelled},
}

// otherWay names the command that does what a refused move usually means.
var otherWay = map[Status]string{
	Draft:      "`ry bead publish` opens a draft",
	Claimed:    "`ry bead reassign` gives it back",
	InProgress: "`ry bead reassign` gives it back",
	Review:     "`ry approve` and `ry reject` end a review",
}

// Finished reports whether nothing waits for a bead of this status any more.
func (s Status) Finished() bool { return s == Done || s == Cancelled }

// Waiting reports whether a bead of this status waits to be claimed.
func (s Status) Waiting() bool { return s == Open || s == Ready }

// Taken reports whether an engine or a person holds a bead of this status.
func (s Status) Taken() bool { return s == Claimed || s == InProgress }

// CheckMove refuses a move that a person may not make.
func (b *Bead) CheckMove(to Status) error {
	allowed := byHand[b.Status]
	switch {
	case slices.Contains(allowed, to):
		return nil
	case len(allowed) == 0:
		return fmt.Errorf("%s is %s, and no move is allowed from there; create a new bead for further work", b.ID, b.Status)
	}
	err := fmt.Errorf("%s cannot go from %s to %s; allowed: %s", b.ID, b.Status, to, join(allowed))
	if hint, ok := otherWay[b.Status]; ok {
		return fmt.Errorf("%w (%s)", err, hint)
	}
	return err
}

// Counted is the status under which counts report the bead.
func (b *Bead) Counted() Status {
	if b.Ready {
		return Ready
	}
	return b.Status
}
