package lifecycle

import "railyard/internal/rules/bead"

// State is a bead's status together with the flags that refine it. The states below are the only
// combinations that exist: a move names a state, and the flags follow from that.
type State string

// The states.
const (
	Draft         State = "draft"
	Open          State = "open"
	Ready         State = "ready"           // marked so by a person
	Claimed       State = "claimed"         // an engine prepares its workspace
	Running       State = "running"         // an agent works on it
	ClaimedByHand State = "claimed by hand" // a person holds it
	StartedByHand State = "started by hand"
	AtGate        State = "at a gate" // it waits for `ry approve`
	InPull        State = "in a pull request"
	Queued        State = "queued"
	Held          State = "held"    // in the merge queue, where only a person can help it on
	Pushing       State = "pushing" // its commit may have reached the base
	PushingHeld   State = "pushing and held"
	Done          State = "done"
	Blocked       State = "blocked"
	Snoozed       State = "snoozed" // blocked by a person until its blockers finish
	Asking        State = "asking"  // blocked until a person answers its agent
	PullClosed    State = "pull request closed"
	Cancelled     State = "cancelled"
)

// columns is how a state is stored on a bead.
type columns struct {
	status                          bead.Status
	token, held, candidate, snoozed bool
	gate                            bead.Gate
}

// approval stands for any of the gates at which a person approves.
const approval = bead.GateMerge

var stored = map[State]columns{
	Draft:         {status: bead.Draft},
	Open:          {status: bead.Open},
	Ready:         {status: bead.Ready},
	Claimed:       {status: bead.Claimed, token: true},
	Running:       {status: bead.InProgress, token: true},
	ClaimedByHand: {status: bead.Claimed},
	StartedByHand: {status: bead.InProgress},
	AtGate:        {status: bead.Review, gate: approval},
	InPull:        {status: bead.Review, gate: bead.GatePull},
	Queued:        {status: bead.Merging},
	Held:          {status: bead.Merging, held: true},
	Pushing:       {status: bead.Merging, candidate: true},
	PushingHeld:   {status: bead.Merging, candidate: true, held: true},
	Done:          {status: bead.Done},
	Blocked:       {status: bead.Blocked},
	Snoozed:       {status: bead.Blocked, snoozed: true},
	Asking:        {status: bead.Blocked, gate: bead.GateQuestion},
	PullClosed:    {status: bead.Blocked, gate: bead.GatePull},
	Cancelled:     {status: bead.Cancelled},
}

// Status is the status that users see for a state.
func (s State) Status() bead.Status { return stored[s].status }

// StateOf returns a bead's state, or "" if its columns make up none.
func StateOf(b *bead.Bead) State {
	is := columns{b.Status, b.Token != "", b.Held, b.Candidate != "", b.Snoozed, b.Gate}
	if b.Gate == bead.GateResearch || b.Gate == bead.GatePlan {
		is.gate = approval
	}
	for state, want := range stored {
		if is == want {
			return state
		}
	}
	return ""
}

// put gives a bead the columns of a state. The event has set the token, the candidate or the gate if the state has one.
func (s State) put(b *bead.Bead) {
	want := stored[s]
	b.Status, b.Held, b.Snoozed = want.status, want.held, want.snoozed
	if !want.token {
		b.Token = ""
	}
	if !want.candidate {
		b.Candidate = ""
	}
	if want.gate != approval {
		b.Gate = want.gate
	}
}

// Moving reports whether an engine, the merge queue or the supervisor will move a bead on without being asked.
func Moving(b *bead.Bead) bool {
	return b.Token != "" || b.Status == bead.Merging && !b.Held || b.Status == bead.Blocked && b.Triage == bead.TriageDue
}
