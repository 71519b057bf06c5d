package store

import (
	"cmp"
	"fmt"
	"time"

	"railyard/internal/bead"
)

// interrupted reopens a bead whose run was cut short. That costs no attempt. But if the run has done
// work, it counts toward the limits on runs, so that no sequence of endings spends without end.
func (t *tx) interrupted(b *Bead, r *Run, end *Settlement) error {
	b.Session = clip(end.SessionID, 255)
	if !end.Worked && r.Iteration == b.Iterations {
		b.Flow.Forgiven++
	}
	if !end.Worked || end.Stopped || b.Flow.Stepped {
		return t.move(b, bead.Open, "")
	}
	if b.CutOff(end.Policy) {
		t.backOff(b, b.Flow.Cutoffs)
		return t.move(b, bead.Open, "")
	}
	b.NotBefore = nil
	why := fmt.Sprintf("%d runs did work and were cut short (limits.attempts × limits.cycles); the last: %s", b.Flow.Cutoffs, end.Cause)
	if err := t.move(b, bead.Blocked, why); err != nil {
		return err
	}
	return t.escalate(b, "Its work so far is kept, and a retry goes on from there.")
}

// backOff keeps a bead from being claimed for a time that doubles with each of its setbacks.
func (t *tx) backOff(b *Bead, setbacks int) {
	until := t.now.Add(bead.Backoff(setbacks, time.Second, longestWait))
	if b.NotBefore == nil || b.NotBefore.Before(until) {
		b.NotBefore = &until
	}
}

// unusable lets other beads go on while one bead's workspace cannot be used, and asks a person if that lasts.
func (t *tx) unusable(b *Bead, r *Run, end *Settlement) error {
	b.Flow.Unusable++
	if b.Flow.Unusable < Strikes {
		t.backOff(b, b.Flow.Unusable)
		return t.interrupted(b, r, end)
	}
	if err := t.move(b, bead.Blocked, "its workspace cannot be used: "+end.Cause); err != nil {
		return err
	}
	return t.escalate(b, "Mend the workspace, which is "+end.Unusable+". If you move it away, the next run starts from the bead's branch.")
}

// judgeRefusal turns a failure before the model's first answer into trouble with the agent, unless the bead is its cause.
func (t *tx) judgeRefusal(b *Bead, r *Run, end *Settlement) error {
	if end.Worked || end.Status != Failed && end.Status != Interrupted {
		b.Flow.Refused = 0
	}
	if !end.Unanswered || end.Worked || b.Completed || b.Flow.Next != "" {
		return nil
	}
	var recent []Run
	err := t.db.Where("track = ? AND role = ? AND runtime = ? AND launched AND id <> ?", r.Track, r.Role, r.Runtime, r.ID).
		Order("seq DESC").Limit(recentRuns).Find(&recent).Error
	if err != nil {
		return err
	}
	refusal := refusalAmong(recent, b, r, end.Cause)
	b.Flow.Refused = cmp.Or(b.Flow.Refused, r.Seq)
	if refusal.BeadPays() {
		return nil
	}
	end.Status, end.Trouble = Interrupted, &Trouble{
		Scope: AgentScope(r.Track, r.Role), Kind: AgentRefuses,
		Message: fmt.Sprintf("the %s agent of track %s fails before it has answered once, so its runs are paused: %s", r.Runtime, r.Track, end.Cause),
	}
	return nil
}

// refusalAmong describes the refusal of run r, given the same agent's recent runs, newest first.
func refusalAmong(recent []Run, b *Bead, r *Run, cause string) bead.Refusal {
	refusal := bead.Refusal{Command: r.Runtime == "command", Repeated: b.Flow.Refused != 0}
	for _, other := range recent {
		switch {
		case other.answered():
			refusal.AnsweredEver = true
			refusal.AnsweredSince = refusal.AnsweredSince || other.Bead != b.ID && other.Seq > b.Flow.Refused
		case other.Bead != b.ID && other.ExitCode != nil && !refusal.AnsweredEver:
			refusal.OthersFail = refusal.OthersFail || !refusal.Command || other.Cause == cause
		}
	}
	return refusal
}

func (r Run) answered() bool {
	return r.Status == Completed || r.Status == Unfinished || r.InputTokens+r.OutputTokens > 0 || r.CostUSD != nil && *r.CostUSD > 0
}
