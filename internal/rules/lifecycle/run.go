package lifecycle

import (
	"cmp"
	"fmt"
	"time"

	"railyard/internal/rules/alert"
	"railyard/internal/rules/bead"
	"railyard/internal/rules/workflow"
)

// Claim gives a bead to an engine for one run.
type Claim struct {
	Run, Engine string
	Workflow    bead.Workflow
	Phase       bead.Phase
	Stack       bead.Stack // the queued work that the run starts on
}

func (e Claim) happen(c *change) error {
	b := c.b
	b.Claims, b.Workflow, b.Phase = b.Claims+1, e.Workflow, e.Phase
	b.Completed = b.Completed && !b.Split // a bead that was split runs again after its children
	b.Token, b.Assignee, b.NotBefore, b.Split = e.Run, e.Engine, nil, false
	b.Flow.Stack, b.ChainRank = e.Stack, bead.RankBegun
	return c.move(Move{On: ClaimedByEngine})
}

// Launch says that a run's agent is about to start, on work that includes the commit Base.
type Launch struct {
	Iteration int
	Base      string
}

func (e Launch) happen(c *change) error {
	b := c.b
	b.Iterations, b.Flow.Unusable = e.Iteration, 0
	b.Flow.Stepped, b.Flow.Next, b.Flow.NextWhy = false, "", ""
	if b.Phase == bead.Implement {
		b.Flow.Base = e.Base
	}
	return c.move(Move{On: Launched})
}

// RunEnded is the end of the run that holds a bead.
type RunEnded struct {
	Run       string
	Iteration int
	Status    bead.RunStatus
	Cause     string
	Evidence  string // for the next prompt, after a failure
	Session   string
	Agent     string // the runtime and model
	Work      bead.Work
	Files     []string
	Policy    bead.Policy

	Worked  bool // the run has used tokens, called a tool or changed a file
	Stopped bool // a person or its engine stopped it
	Refused bool // its final message had the fault in Cause
	Trouble bool // it met trouble that holds other runs too
	Unsaved bool // the workspace was not saved, so an empty commit proves nothing
	// Unfit says why completed work cannot be merged after all.
	Unfit string
	// Unusable is the path of the workspace, if that alone kept the run from starting or being saved.
	Unusable string
	// Unread says what a person has written on the bead and no agent has read, if anything.
	Unread string
}

func (e RunEnded) happen(c *change) error {
	b := c.b
	if e.Work.Commit != "" {
		b.Record(e.Work)
	}
	b.Session = ""
	if err := e.moveOn(c); err != nil {
		return err
	}
	limit := e.Policy.Iterations
	if limit == 0 || b.Iterations-b.Flow.Forgiven < limit || !b.Status.Waiting() {
		return nil
	}
	return c.move(Move{On: LimitReached, Reason: fmt.Sprintf("it has had %d runs (limits.iterations)", limit), Detail: b.Evidence})
}

func (e RunEnded) moveOn(c *change) error {
	b := c.b
	switch {
	case e.Unusable != "":
		return e.unusable(c)
	case e.Unsaved && (b.Completed || e.Trouble):
		return e.interrupted(c) // a completed bead stays completed, and its next engine records the commit
	case b.Completed && e.Unfit != "":
		c.do(RunJudged{Status: bead.RunFailed, Cause: e.Unfit})
		return c.charge(e.Policy, e.Unfit, e.Unfit)
	case b.Flow.Next == bead.AskUser:
		b.Session = e.Session // what it completed may rest on the answer, so the phase runs again
		return c.followRequest()
	case b.Completed && !b.Split && b.OpenChildren == 0:
		return e.completed(c)
	case b.Completed:
		return e.anotherCycle(c)
	case e.Status == bead.RunUnfinished || e.Status == bead.RunCompleted:
		c.do(RunJudged{Status: bead.RunUnfinished})
		if b.Flow.Next == bead.Replan || b.Flow.Next == bead.Stop {
			return c.followRequest()
		}
		return e.anotherCycle(c)
	case e.Status == bead.RunInterrupted:
		return e.interrupted(c)
	}
	return e.failed(c)
}

// completed takes a bead past the phase that its run has completed.
func (e RunEnded) completed(c *change) error {
	b, judged := c.b, RunJudged{Status: bead.RunCompleted}
	if workflow.Judges(b.Phase) {
		judged.Verdict = b.Verdict
	}
	c.do(judged)
	if b.Phase == bead.Implement {
		b.Record(e.Work)
		b.Flow.LastSession, b.Flow.Agent = cmp.Or(e.Session, b.Flow.LastSession), e.Agent
		b.Flow.Releases = e.Policy.Stack && b.Flow.Explanation == "" // work that needs a person's approval releases nobody
	}
	b.Evidence, b.Completed, b.Flow.Cutoffs = "", false, 0
	b.Flow.FailedTests, b.Flow.BackFromTest = nil, false
	next := workflow.Advance(b, e.Policy.Gates)
	if next.Merge && e.Unread != "" {
		return c.awaitApproval(bead.GateMerge, e.Unread)
	}
	return c.advance(next)
}

// anotherCycle follows a run that ended well without finishing its bead.
func (e RunEnded) anotherCycle(c *change) error {
	b, note := c.b, "The run ended without `ry complete`."
	if b.Completed {
		note = "Split into children: " + clip(b.Summary, maxNote)
	}
	if e.Refused {
		note, b.Session = clip("The run ended, and "+e.Cause, maxNote), e.Session
	}
	c.note(Note{Text: note, Files: e.Files, Commit: e.Work.Commit})
	b.Completed = false
	if b.Flow.Stepped {
		return c.move(Move{On: RunGoesOn}) // a run that finishes a step of the plan costs no cycle
	}
	b.Cycles++
	// A bead that is split in its last cycle gets one more, in which to finish after its children.
	if b.Cycles < e.Policy.Cycles || b.Split && b.Cycles == e.Policy.Cycles {
		return c.move(Move{On: RunGoesOn})
	}
	why := fmt.Sprintf("%d cycles ended without `ry complete` (limits.cycles)", b.Cycles)
	if e.Refused {
		why, b.Session = why+"; "+e.Cause, ""
	}
	e.Status, e.Cause = bead.RunStalled, why
	c.do(RunJudged{Status: e.Status, Cause: e.Cause})
	return e.failed(c)
}

// failed charges a bead for its run, and makes it wait before the next.
func (e RunEnded) failed(c *change) error {
	why := fmt.Sprintf("%s: %s", e.Status, e.Cause)
	if e.Status == bead.RunStalled {
		c.do(Message{Topic: TopicStall, Body: e.Run + " " + why})
	}
	c.note(Note{Text: clip("The run "+why, maxNote), Files: e.Files, Commit: e.Work.Commit})
	if c.b.Phase == bead.Implement {
		c.do(StepsFailed{e.Policy})
	}
	c.backOff(c.b.Attempts + 1)
	c.b.Flow.BackFromTest = false
	return c.charge(e.Policy, "the run "+why, "The run "+why+after("\n\n", e.Evidence))
}

// interrupted reopens a bead whose run was cut short. That costs no attempt. But if the run has done
// work, it counts toward the limits on runs, so that no sequence of endings spends without end.
func (e RunEnded) interrupted(c *change) error {
	b := c.b
	b.Session = e.Session
	if !e.Worked && e.Iteration == b.Iterations {
		b.Flow.Forgiven++
	}
	if !e.Worked || e.Stopped || b.Flow.Stepped {
		return c.move(Move{On: RunGoesOn})
	}
	b.Flow.Cutoffs++
	// A bead may have as many such runs as it could have had by failing.
	if b.Flow.Cutoffs < e.Policy.Attempts*e.Policy.Cycles {
		c.backOff(b.Flow.Cutoffs)
		return c.move(Move{On: RunGoesOn})
	}
	b.NotBefore = nil
	why := fmt.Sprintf("%d runs did work and were cut short (limits.attempts × limits.cycles); the last: %s", b.Flow.Cutoffs, e.Cause)
	return c.move(Move{On: LimitReached, Reason: why, Detail: "Its work so far is kept, and a retry goes on from there."})
}

// unusable lets other beads go on while one bead's workspace cannot be used, and asks a person if that lasts.
func (e RunEnded) unusable(c *change) error {
	c.b.Flow.Unusable++
	if c.b.Flow.Unusable < alert.Strikes {
		c.backOff(c.b.Flow.Unusable)
		return e.interrupted(c)
	}
	remedy := "Mend the workspace, which is " + e.Unusable + ". If you move it away, the next run starts from the bead's branch."
	return c.move(Move{On: LimitReached, Reason: "its workspace cannot be used: " + e.Cause, Detail: remedy})
}

// backOff keeps a bead from being claimed for a time that doubles with each of its setbacks.
func (c *change) backOff(setbacks int) {
	until := c.Now.Add(bead.Backoff(setbacks, time.Second, 5*time.Minute))
	if c.b.NotBefore == nil || c.b.NotBefore.Before(until) {
		c.b.NotBefore = &until
	}
}

// charge spends an attempt. It reopens the bead with the evidence, or blocks it if that attempt was its last.
func (c *change) charge(p bead.Policy, why, evidence string) error {
	b := c.b
	b.Evidence = clip(evidence, maxEvidence)
	if b.Attempts+1 < p.Attempts {
		return c.move(Move{On: Failed, Reason: why})
	}
	if p.Supervised && b.Triage == "" {
		b.Triage = bead.TriageDue
	}
	b.NotBefore = nil
	return c.move(Move{On: OutOfAttempts, Reason: fmt.Sprintf("out of attempts (%d): %s", b.Attempts+1, why), Detail: b.Evidence})
}

// followRequest does what a run has asked for with `ry progress --next` or `ry say --ask`.
func (c *change) followRequest() error {
	b, why := c.b, c.b.Flow.NextWhy
	switch b.Flow.Next {
	case bead.Replan:
		b.Evidence = "The developer asked for a new plan: " + why
		return c.advance(workflow.Return(b, bead.Plan))
	case bead.Stop:
		return c.move(Move{On: Escalated, Reason: "its agent stopped: " + why})
	}
	return c.move(Move{On: Asked, Reason: "it waits for an answer: " + why})
}

// advance takes a bead where its workflow says.
func (c *change) advance(next workflow.Move) error {
	b := c.b
	switch {
	case next.Merge:
		return c.handIn()
	case next.Gate != "":
		return c.awaitApproval(next.Gate, fmt.Sprintf("its %s needs approval; `ry doc show %s %[1]s` shows it", next.Gate, b.ID))
	}
	c.enter(next.Phase)
	if next.Escalate == "" {
		return c.move(Move{On: PhaseDone})
	}
	return c.move(Move{On: Escalated, Reason: next.Escalate, Detail: cmp.Or(b.Flow.NextWhy, "`ry doc show "+b.ID+" qa` shows the report.")})
}

// mostLosses is how often a bead may lose its engine before a person is asked.
// A loss spends no attempt, so work that kills its engine would otherwise run for ever.
const mostLosses = 20

// EngineLost reopens a bead whose engine is gone, at no charge. If its agent had asked a question, it waits for the answer.
type EngineLost struct {
	Why    string
	Losses int // of its runs so far
}

func (e EngineLost) happen(c *change) error {
	if c.state == Running {
		c.b.Flow.Forgiven++
	}
	switch {
	case c.state == Running && c.b.Flow.Next == bead.AskUser:
		return c.followRequest()
	case e.Losses == 0 || e.Losses%mostLosses != 0:
		return c.move(Move{On: Reassigned, Detail: e.Why})
	}
	detail := "The last time, " + e.Why + ". Its agent or its setup may be using up the machine's memory, or killing other processes."
	return c.move(Move{On: LimitReached, Reason: fmt.Sprintf("it has lost its engine %d times", e.Losses), Detail: detail})
}

// TriageEnded closes the supervisor's one look at a bead. If the bead is still blocked, it reopens
// to wait for the children that the supervisor gave it. Without any, a person is told, unless one has been.
type TriageEnded struct {
	Diagnosis string
	Told      bool
}

func (e TriageEnded) happen(c *change) error {
	c.b.Triage = bead.TriageDone
	switch {
	case c.b.Status != bead.Blocked:
	case c.b.OpenChildren > 0:
		return c.move(Move{On: Retried})
	case !e.Told:
		c.tell(TellBlocked, e.Diagnosis)
	}
	return nil
}
