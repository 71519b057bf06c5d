// Package lifecycle decides every change of a bead's status. It does no I/O.
//
// Table lists the moves that exist. An Event is something that happens to a bead: it picks moves
// from the table, and Apply returns the bead as it then is, with the effects for the store to carry out.
package lifecycle

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"railyard/internal/rules/bead"
)

// Event is something that happens to a bead.
type Event interface{ happen(*change) error }

// Context says when an event happens, and who causes it.
type Context struct {
	Now      time.Time
	Actor    string
	ByPerson bool
}

// Apply returns a bead as it is after an event, and what else must be done. It refuses a move that the table lacks.
func Apply(b bead.Bead, e Event, at Context) (bead.Bead, []Effect, error) {
	c := &change{Context: at, b: new(b), state: StateOf(&b)}
	if err := e.happen(c); err != nil {
		return b, nil, err
	}
	if StateOf(c.b) != c.state {
		return b, nil, fmt.Errorf("%s cannot be %s without the run, commit or gate that goes with it", b.ID, c.state)
	}
	return *c.b, c.effects, nil
}

// Move is an event that is nothing more than its row in the table.
type Move struct {
	On     Cause
	Reason string
	Detail string // for the message, if the row sends one
}

func (m Move) happen(c *change) error { return c.move(m) }

// change is an event in the making.
type change struct {
	Context
	b       *bead.Bead
	state   State
	effects []Effect
}

func (c *change) do(e Effect) { c.effects = append(c.effects, e) }

// move makes one move of the table. It is the only writer of a bead's status.
func (c *change) move(m Move) error {
	row, ok := find(m.On, c.state)
	if !ok {
		return c.refusal(m.On)
	}
	b, from := c.b, c.state
	if row.To.Status() == bead.Merging && from.Status() == bead.Merging {
		c.state = row.To
		c.state.put(b) // the bead keeps its place in the queue, and its reason for waiting
		return nil
	}
	if row.To.Status() == bead.Blocked && handedIn(from, b) {
		c.enter(bead.Implement) // a retry is for the developer, since qa has had its say
	}
	c.count(row.Attempts)
	c.countTime()
	b.Completed = b.Completed && !row.Uncompletes
	c.leave(from, row.To, m.On)
	c.state, b.Reason = row.To, clip(m.Reason, bead.MaxText)
	c.state.put(b)
	c.do(Moved{from.Status(), b.Status, m.Reason})
	if b.Status == bead.Merging {
		c.do(Wake{Yardmaster: true})
	}
	c.tell(row.Notice, m.Detail)
	return nil
}

// handedIn reports whether a bead in that state has left its phases behind.
func handedIn(state State, b *bead.Bead) bool {
	return state == Done || state == InPull || state.Status() == bead.Merging || state == AtGate && b.Gate == bead.GateMerge
}

func (c *change) count(attempts Attempts) {
	b := c.b
	switch attempts {
	case Spent:
		b.Attempts, b.Cycles = b.Attempts+1, 0
	case Renewed:
		b.Attempts, b.Cycles, b.NotBefore = 0, 0, nil
		b.Flow.Returns, b.Flow.Forgiven, b.Flow.Cutoffs, b.Flow.Unusable = bead.Returns{}, b.Iterations, 0, 0
		b.Flow.Conflicts = 0
		// The supervisor retries a bead once. A person's retry earns the bead another look from it.
		b.Triage = bead.TriageDone
		if c.ByPerson {
			b.Triage = ""
		}
	}
}

func (c *change) countTime() {
	flow := &c.b.Flow
	if !flow.Since.IsZero() {
		flow.Time.Add(c.b.Status, c.Now.Sub(flow.Since))
	}
	flow.Since = c.Now
}

// leave ends what belonged to the state that a bead leaves.
func (c *change) leave(from, to State, on Cause) {
	b, was, is := c.b, from.Status(), to.Status()
	endsClaim := stored[from].token && !stored[to].token
	if endsClaim && b.Assignee != c.Actor {
		c.do(Wake{Engine: b.Assignee}) // it finds that its claim is gone, and stops the agent
	}
	// A person who was named before any claim stays named.
	if endsClaim || is.Waiting() && was != bead.Draft && !was.Waiting() {
		b.Assignee = ""
	}
	if was == bead.Review {
		c.do(Wake{AllEngines: true}) // one bead fewer in review may be room for new work
	}
	if was == bead.Review || was == bead.Blocked {
		b.Flow.Next, b.Flow.NextWhy = "", ""
		// The end of its blockers is no answer to what its agent may have asked of a person.
		if on != BlockersFinished {
			c.do(Resolved{})
		}
	}
	if is.Finished() {
		b.Flow.Place, b.Flow.Contested, b.Flow.Releases = 0, nil, false
	}
	if is == bead.Done {
		b.Flow.Stack, b.Flow.FailedTests = nil, nil
	}
	switch {
	case !is.Finished():
		b.FinishedAt = nil
	case !was.Finished():
		b.FinishedAt = new(c.Now)
	}
}

func (c *change) tell(notice Notice, detail string) {
	b := c.b
	switch notice {
	case TellSupervisor:
		if b.Triage == bead.TriageDue {
			c.do(Wake{Yardmaster: true})
			return
		}
		c.tell(TellBlocked, detail)
	case TellBlocked:
		c.do(Message{Topic: TopicBlocked, Body: fmt.Sprintf("%s (%s) is blocked: %s\n\n%s\n\n`ry bead retry %[1]s --note \"…\"` tries again.", b.ID, b.Title, b.Reason, detail)})
	case TellHelp:
		body := fmt.Sprintf("The agent of %s (%s) needs help: %s\n\n`ry bead retry %[1]s --note \"…\"` answers it.", b.ID, b.Title, clip(detail, maxNote))
		c.do(Message{Topic: TopicBlocked, Body: body, FromAgent: true})
	case TellReview:
		c.do(Message{Topic: TopicReview, Body: fmt.Sprintf("%s (%s) %s", b.ID, b.Title, detail)})
	case TellEveryone:
		c.note(Note{Text: "Reassigned: " + detail + "."})
		c.do(Message{Topic: TopicReassigned, Body: b.ID + " is open again: " + detail})
	}
}

func (c *change) note(n Note) {
	n.Cycle = c.b.Cycles + 1
	c.do(n)
}

// enter is the only writer of the phase of a bead that has started.
func (c *change) enter(phase bead.Phase) {
	b := c.b
	if phase != b.Phase {
		c.do(PhaseEntered{b.Phase, phase})
		b.Session = ""
	}
	b.Phase, b.Cycles, b.Completed, b.Flow.Documented = phase, 0, false, false
}

func (c *change) refusal(on Cause) error {
	if stored[c.state].candidate {
		return pushingError(c.b)
	}
	return fmt.Errorf("%s is %s, so the move %q is not allowed; `ry why %[1]s` says where it stands", c.b.ID, cmp.Or(c.state, "in no known state"), on)
}

// CheckNotPushing refuses to change a bead while its commit is being pushed.
func CheckNotPushing(b *bead.Bead) error {
	if b.Candidate != "" {
		return pushingError(b)
	}
	return nil
}

func pushingError(b *bead.Bead) error {
	return fmt.Errorf("%s has passed its tests and is being pushed; wait for that (`ry start` or `ry switch %[1]s` finishes it), then `ry revert` it if need be", b.ID)
}

// Limits on the text that the yard itself stores on a bead.
const (
	maxNote     = 8 << 10
	maxEvidence = 64 << 10
)

// clip cuts a text to that many bytes of valid UTF-8.
func clip(text string, bytes int) string {
	return strings.ToValidUTF8(text[:min(len(text), bytes)], "")
}
