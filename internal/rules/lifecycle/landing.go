package lifecycle

import (
	"cmp"
	"fmt"
	"slices"

	"railyard/internal/rules/bead"
	"railyard/internal/rules/workflow"
)

// HandIn queues finished work for merging, or closes a bead that has none to land.
type HandIn struct{ Work bead.Work }

func (e HandIn) happen(c *change) error {
	c.b.Record(e.Work)
	c.b.Flow.Releases = false // until the merge queue has looked at it
	return c.handIn()
}

func (c *change) handIn() error {
	b := c.b
	b.Evidence, b.Session = "", ""
	switch {
	case b.Commit != "":
		return c.move(Move{On: HandedIn})
	case b.Reverts != "": // a revert that has come to nothing must not pass for done
		b.Completed = false
		why := "it ended without a change, so " + b.Reverts + " is not reverted"
		return c.move(Move{On: Escalated, Reason: why, Detail: b.Summary + "\n\nCancel it if there is nothing left to undo."})
	}
	return c.move(Move{On: NothingToLand})
}

// AskApproval takes a bead out of the merge queue until a person approves its commit.
type AskApproval struct{ Why string }

func (e AskApproval) happen(c *change) error { return c.awaitApproval(bead.GateMerge, e.Why) }

func (c *change) awaitApproval(gate bead.Gate, why string) error {
	b, detail := c.b, "waits for you: "+why+"\n\n"
	if gate == bead.GateMerge && len(b.Flow.Findings) > 0 {
		detail += "The guards found:\n" + b.Flow.Findings.List() + after("\n\nThe explanation: ", b.Flow.Explanation) + "\n\n"
	}
	if gate == bead.GateMerge && b.Commit != "" {
		detail += fmt.Sprintf("Its commit is %s on %s; `ry bead show %s --diff` shows it. ", b.Commit, b.Branch, b.ID)
	}
	detail += fmt.Sprintf("`ry approve %s` lets it go on; `ry reject %[1]s --reason \"…\"` sends it back.", b.ID)
	b.Gate = gate
	return c.move(Move{On: NeedsApproval, Reason: why, Detail: detail})
}

// SendBack returns handed-in work to the developer, at the cost of one attempt.
type SendBack struct {
	Why, Evidence string
	Policy        bead.Policy
	// These are set after a failed merge test. Ahead is the queued work that the bead was tested on.
	TestRun     string
	FailedTests []string
	Ahead       bead.Stack
}

func (e SendBack) happen(c *change) error {
	flow := &c.b.Flow
	flow.TestRun, flow.FailedTests, flow.Place = cmp.Or(e.TestRun, flow.TestRun), e.FailedTests, 0
	flow.BackFromTest = e.TestRun != ""
	if e.Ahead != nil {
		flow.Stack = e.Ahead
	}
	c.enter(bead.Implement)
	return c.charge(e.Policy, e.Why, e.Evidence)
}

// Conflict returns queued work to the session that did it, to be merged with the base and with the queued work in Ahead.
// That spends no attempt, and the bead keeps its place in the queue.
type Conflict struct {
	Why    string
	Files  []string
	Ahead  bead.Stack
	Policy bead.Policy
}

func (e Conflict) happen(c *change) error {
	b := c.b
	c.enter(bead.Implement)
	b.Evidence, b.Session = "The work was finished, but there was a "+clip(e.Why, maxNote)+".", b.Flow.LastSession
	b.Flow.Stack, b.Flow.Place, b.Flow.FailedTests = e.Ahead, cmp.Or(b.Flow.Place, b.QueueSeq), nil
	b.Flow.Contested = slices.Compact(slices.Sorted(slices.Values(slices.Concat(b.Flow.Contested, e.Files))))
	if b.Flow.Conflicts >= e.Policy.Conflicts {
		why := fmt.Sprintf("it has resolved %d conflicts (limits.conflicts), and has another: %s", b.Flow.Conflicts, e.Why)
		return c.move(Move{On: LimitReached, Reason: why, Detail: "`ry report` names the files that cause the most conflicts."})
	}
	// The work is complete unless its workspace shows the conflict too. If the conflict is gone by then, no agent is started.
	b.Flow.Conflicts, b.Completed = b.Flow.Conflicts+1, true
	return c.move(Move{On: Conflicted, Reason: e.Why})
}

// RequestChanges returns a pull request's work to the developer, at no charge.
type RequestChanges struct {
	Why      string
	Comments []string
}

func (e RequestChanges) happen(c *change) error {
	c.enter(bead.Implement)
	// The comments are notes, because a failed run would replace them if they were evidence.
	for _, comment := range e.Comments {
		c.note(Note{Text: comment})
	}
	c.b.Evidence = "The work was finished, but " + e.Why + ". The comments are in the progress notes; address each of them."
	return c.move(Move{On: ChangesRequested, Reason: e.Why})
}

// Push says that a bead's commit is about to be pushed to the base.
type Push struct{ Candidate string }

func (e Push) happen(c *change) error {
	c.b.Candidate = e.Candidate
	return c.move(Move{On: PushBegun})
}

// Land says that a commit on the base has a bead's work.
type Land struct{ Commit string }

func (e Land) happen(c *change) error {
	c.b.MergeCommit = e.Commit
	return c.move(Move{On: Landed})
}

// Revert makes a draft of a bead whose landing has been undone. It starts again on a fresh branch.
type Revert struct{ By, Branch string }

func (e Revert) happen(c *change) error {
	b := c.b
	b.Branch, b.Commit, b.MergeCommit, b.Approved, b.Summary = e.Branch, "", "", "", ""
	b.Attempts, b.Triage, b.Flow.Returns = 0, "", bead.Returns{}
	b.Flow.Reviewed, b.Flow.Route, b.Flow.Onto, b.Flow.Base = false, "", "", ""
	b.Flow.Conflicts, b.Flow.LastSession, b.Flow.Time = 0, "", bead.TimeSpent{}
	c.enter(workflow.First(b))
	c.do(StepsUndone{})
	return c.move(Move{On: Reverted, Reason: "reverted by " + e.By})
}

// LandingMissing reopens a done bead whose landing the repository lacks after a restore.
type LandingMissing struct {
	// To is merging or review if the landing's commit is at hand, and otherwise blocked.
	To   bead.Status
	Why  string
	Onto string // the base's tip before the landing
}

func (e LandingMissing) happen(c *change) error {
	b := c.b
	// The old landing is what lands now, since it includes the ways in which conflicts were resolved.
	b.Commit, b.MergeCommit, b.Flow.Base, b.Flow.Onto = b.MergeCommit, "", e.Onto, ""
	switch e.To {
	case bead.Merging:
		b.Approved = b.Commit
		return c.move(Move{On: LandingLost, Reason: e.Why})
	case bead.Review:
		return c.awaitApproval(bead.GateMerge, e.Why)
	}
	b.Commit = ""
	return c.move(Move{On: WorkLost, Reason: e.Why, Detail: "A retry has the work done again. If you have its commits elsewhere, push them and `ry complete` it."})
}
