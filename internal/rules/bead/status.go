package bead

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

// Finished reports whether nothing waits for a bead of this status any more.
func (s Status) Finished() bool { return s == Done || s == Cancelled }

// Waiting reports whether a bead of this status waits to be claimed.
func (s Status) Waiting() bool { return s == Open || s == Ready }

// Taken reports whether an engine or a person holds a bead of this status.
func (s Status) Taken() bool { return s == Claimed || s == InProgress }

// Counted is the status under which counts report the bead.
func (b *Bead) Counted() Status {
	if b.Ready {
		return Ready
	}
	return b.Status
}
