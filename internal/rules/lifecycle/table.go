package lifecycle

import (
	"slices"

	"railyard/internal/rules/bead"
)

// Cause is why a bead moves.
type Cause string

// What a person does. An agent may do some of it to its own beads.
const (
	Published       Cause = "published"
	MarkedReady     Cause = "marked ready"
	TakenByHand     Cause = "claimed by hand"
	BegunByHand     Cause = "started by hand"
	BlockedByHand   Cause = "blocked by hand"
	SnoozedByHand   Cause = "blocked while it has blockers"
	HelpWanted      Cause = "its agent needs help"
	HelpWantedLater Cause = "its agent needs help or its blockers"
	CancelledByHand Cause = "cancelled"
	Reopened        Cause = "reopened"
	DraftReopened   Cause = "reopened as a draft"
	Retried         Cause = "retried"
	Restarted       Cause = "continued or restarted"
	Answered        Cause = "answered"
	Rejected        Cause = "rejected"
	TakenOver       Cause = "taken over"
	Reassigned      Cause = "reassigned"
)

// What happens in a run.
const (
	ClaimedByEngine Cause = "claimed"
	Launched        Cause = "agent started"
	PhaseDone       Cause = "next phase"
	RunGoesOn       Cause = "unfinished or interrupted"
	Failed          Cause = "failed"
	OutOfAttempts   Cause = "out of attempts"
	LimitReached    Cause = "a limit is reached"
	Escalated       Cause = "escalated"
	Asked           Cause = "its agent asks"
	NeedsApproval   Cause = "needs approval"
	HandedIn        Cause = "handed in"
	NothingToLand   Cause = "nothing to land"
)

// What happens in the merge queue and on GitHub.
const (
	Delayed          Cause = "held up"
	Conflicted       Cause = "has a conflict"
	Released         Cause = "released"
	PushBegun        Cause = "push begun"
	PushFailed       Cause = "push failed"
	Landed           Cause = "landed"
	Proposed         Cause = "pull request opened"
	ChangesRequested Cause = "changes requested"
	PullWasClosed    Cause = "pull request closed"
	Reverted         Cause = "reverted"
	Overtaken        Cause = "another revert has landed"
	LandingLost      Cause = "landing lost in a restore"
	WorkLost         Cause = "work lost in a restore"
	BaseChanged      Cause = "the new base lacks its blockers"
)

// What follows from other beads, and from imports.
const (
	ChildrenDone      Cause = "children done"
	ChildrenCancelled Cause = "children cancelled"
	ChildAdded        Cause = "child added"
	BlockersFinished  Cause = "blockers finished"
	BlockerAdded      Cause = "blocker added"
	ImportedDraft     Cause = "imported as a draft"
	ImportedOpen      Cause = "imported as open"
	ImportedBlocked   Cause = "imported as blocked"
	ImportedDone      Cause = "imported as done"
	ImportedCancelled Cause = "imported as cancelled"
)

// Attempts says what a move does to a bead's count of attempts.
type Attempts int

// The effects on the count.
const (
	Kept Attempts = iota
	Spent
	Renewed // every count toward a limit starts again
)

// Notice says who is told of a move.
type Notice int

// The notices.
const (
	TellNobody     Notice = iota
	TellBlocked           // a person hears that the bead is blocked
	TellSupervisor        // the supervisor looks at the bead if it has not yet, and otherwise a person is told
	TellReview            // a person hears that the bead waits for review
	TellHelp              // a person gets the agent's question
	TellEveryone          // a broadcast and a progress note say that the bead is open again
)

// Transition is one row of the table.
type Transition struct {
	On       Cause
	From     []State
	To       State
	Attempts Attempts
	Notice   Notice
	// Uncompletes takes back an accepted `ry complete` whose commit has not been recorded.
	Uncompletes bool
}

// The groups of states that the table uses. A bead that is being pushed is in none of them
// but unfinished, so nobody can take it away before the outcome of the push is known.
var (
	waiting  = []State{Open, Ready}
	inRun    = []State{Claimed, Running}
	taken    = join(inRun, []State{ClaimedByHand, StartedByHand})
	inReview = []State{AtGate, InPull}
	inQueue  = []State{Queued, Held}
	blocked  = []State{Blocked, Snoozed, Asking, PullClosed}
	finished = []State{Done, Cancelled}

	active     = join(waiting, taken, inReview, inQueue)
	movable    = join([]State{Draft}, active, blocked)
	unfinished = join(movable, []State{Pushing, PushingHeld})
	// finishable holds the states from which a run or a person can hand work in.
	finishable = join([]State{Draft}, waiting, taken, inReview, blocked)
	// importable holds the states in which an import may change a bead.
	importable = join([]State{Draft}, waiting, blocked, finished)
)

func join(groups ...[]State) []State { return slices.Concat(groups...) }

// Table lists every move that a bead can make.
var Table = []Transition{
	{On: Published, From: []State{Draft}, To: Open},
	{On: MarkedReady, From: []State{Open}, To: Ready},
	{On: TakenByHand, From: waiting, To: ClaimedByHand},
	{On: BegunByHand, From: []State{ClaimedByHand}, To: StartedByHand},
	{On: BegunByHand, From: []State{Claimed}, To: Running},
	{On: BlockedByHand, From: join([]State{Draft}, active), To: Blocked, Uncompletes: true},
	{On: SnoozedByHand, From: active, To: Snoozed, Uncompletes: true},
	{On: HelpWanted, From: inRun, To: Blocked, Notice: TellHelp, Uncompletes: true},
	{On: HelpWantedLater, From: inRun, To: Snoozed, Notice: TellHelp, Uncompletes: true},
	{On: CancelledByHand, From: movable, To: Cancelled},
	{On: Reopened, From: []State{Cancelled}, To: Open, Attempts: Renewed, Uncompletes: true},
	{On: DraftReopened, From: []State{Cancelled}, To: Draft},
	{On: Retried, From: blocked, To: Open, Attempts: Renewed},
	{On: Restarted, From: movable, To: Open, Attempts: Renewed},
	{On: Answered, From: []State{Asking}, To: Open},
	{On: Rejected, From: inReview, To: Open},
	{On: TakenOver, From: join(active, blocked), To: StartedByHand, Uncompletes: true},
	{On: Reassigned, From: taken, To: Open, Notice: TellEveryone},

	{On: ClaimedByEngine, From: waiting, To: Claimed},
	{On: Launched, From: inRun, To: Running, Uncompletes: true},
	{On: PhaseDone, From: join(inRun, []State{AtGate}), To: Open},
	{On: RunGoesOn, From: inRun, To: Open},
	{On: Failed, From: join(inRun, inQueue, []State{InPull}), To: Open, Attempts: Spent, Uncompletes: true},
	{On: OutOfAttempts, From: join(inRun, inQueue, []State{InPull}), To: Blocked, Attempts: Spent, Notice: TellSupervisor, Uncompletes: true},
	{On: LimitReached, From: join(inRun, waiting, inQueue), To: Blocked, Notice: TellBlocked},
	{On: Escalated, From: finishable, To: Blocked, Notice: TellBlocked},
	{On: Asked, From: inRun, To: Asking, Uncompletes: true},
	{On: NeedsApproval, From: join(inRun, inQueue, []State{Done}), To: AtGate, Notice: TellReview},
	{On: HandedIn, From: join(inRun, []State{AtGate}), To: Queued, Uncompletes: true},
	// A person can finish a bead with `ry complete` wherever it stands.
	{On: HandedIn, From: join([]State{Draft, ClaimedByHand, StartedByHand, InPull}, waiting, blocked), To: Queued, Uncompletes: true},
	{On: NothingToLand, From: finishable, To: Done, Uncompletes: true},

	{On: Conflicted, From: inQueue, To: Open},
	{On: Delayed, From: inQueue, To: Held},
	{On: Delayed, From: []State{Pushing, PushingHeld}, To: PushingHeld},
	{On: Released, From: inQueue, To: Queued},
	{On: Released, From: []State{Pushing, PushingHeld}, To: Pushing},
	{On: PushBegun, From: []State{Queued, Pushing}, To: Pushing},
	{On: PushBegun, From: []State{Held, PushingHeld}, To: PushingHeld},
	{On: PushFailed, From: []State{Pushing, Queued}, To: Queued},
	{On: PushFailed, From: []State{PushingHeld, Held}, To: Held},
	{On: Landed, From: []State{Pushing, PushingHeld, InPull}, To: Done, Uncompletes: true},
	// Work may also turn up on the base, after a merge by hand or a restore.
	{On: Landed, From: join([]State{Draft, AtGate}, waiting, taken, inQueue, blocked), To: Done, Uncompletes: true},
	{On: Proposed, From: inQueue, To: InPull, Notice: TellReview},
	{On: Proposed, From: []State{InPull, PullClosed}, To: InPull},
	{On: ChangesRequested, From: []State{InPull}, To: Open},
	{On: PullWasClosed, From: unfinished, To: PullClosed, Notice: TellBlocked, Uncompletes: true},
	{On: Reverted, From: []State{Done}, To: Draft},
	{On: Overtaken, From: unfinished, To: Cancelled},
	{On: LandingLost, From: []State{Done}, To: Queued},
	{On: WorkLost, From: []State{Done}, To: Blocked, Notice: TellBlocked},
	{On: BaseChanged, From: active, To: Blocked},

	{On: ChildrenDone, From: movable, To: Done},
	{On: ChildrenCancelled, From: movable, To: Cancelled},
	{On: ChildAdded, From: finished, To: Open},
	{On: BlockersFinished, From: []State{Snoozed}, To: Open},
	{On: BlockerAdded, From: []State{Ready}, To: Open},
	{On: ImportedDraft, From: importable, To: Draft},
	{On: ImportedOpen, From: importable, To: Open},
	{On: ImportedBlocked, From: importable, To: Blocked},
	{On: ImportedDone, From: importable, To: Done},
	{On: ImportedCancelled, From: importable, To: Cancelled},
}

// find returns the row for a cause in a state, or false if the table has no such move.
func find(on Cause, from State) (Transition, bool) {
	i := slices.IndexFunc(Table, func(t Transition) bool { return t.On == on && slices.Contains(t.From, from) })
	if i < 0 {
		return Transition{}, false
	}
	return Table[i], true
}

// Allows reports whether the table has a move for this cause from the bead's state.
func Allows(b *bead.Bead, on Cause) bool {
	_, ok := find(on, StateOf(b))
	return ok
}
