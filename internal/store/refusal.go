package store

import (
	"cmp"
	"fmt"

	"railyard/internal/rules/alert"
	"railyard/internal/rules/bead"
)

// judgeRefusal turns a failure before the model's first answer into trouble with the agent, unless the bead is its cause.
func (t *tx) judgeRefusal(b *Bead, r *Run, end *Settlement) error {
	if end.Worked || end.Status != bead.RunFailed && end.Status != bead.RunInterrupted {
		b.Flow.Refused = 0
	}
	if !end.Unanswered || end.Worked || b.Completed || b.Flow.Next != "" {
		return nil
	}
	var recent []Run
	err := t.db.Where("track = ? AND role = ? AND runtime = ? AND fallback = ? AND launched AND id <> ?", r.Track, r.Role, r.Runtime, r.Fallback, r.ID).
		Order("seq DESC").Limit(recentRuns).Find(&recent).Error
	if err != nil {
		return err
	}
	refusal := refusalAmong(recent, b, end)
	b.Flow.Refused = cmp.Or(b.Flow.Refused, r.Seq)
	if refusal.BeadPays() {
		return nil
	}
	end.Status, end.Trouble = bead.RunInterrupted, &alert.Trouble{
		Scope: alert.AgentScope(r.Track, r.Role).OfFallback(r.Fallback), Kind: alert.AgentRefuses,
		Message: fmt.Sprintf("the %s agent of track %s fails before it has answered once, so its runs are paused: %s", r.Runtime, r.Track, end.Cause),
	}
	return nil
}

// refusalAmong describes the refusal that has ended a run, given the same agent's recent runs, newest first.
func refusalAmong(recent []Run, b *Bead, end *Settlement) bead.Refusal {
	refusal := bead.Refusal{Command: end.Modelless, Repeated: b.Flow.Refused != 0}
	for _, other := range recent {
		switch {
		case other.answered():
			refusal.AnsweredEver = true
			refusal.AnsweredSince = refusal.AnsweredSince || other.Bead != b.ID && other.Seq > b.Flow.Refused
		case other.Bead != b.ID && other.ExitCode != nil && !refusal.AnsweredEver:
			refusal.OthersFail = refusal.OthersFail || !refusal.Command || bead.SameWords(other.Cause, end.Cause)
		}
	}
	return refusal
}

func (r Run) answered() bool {
	return r.Status == bead.RunCompleted || r.Status == bead.RunUnfinished || r.InputTokens+r.OutputTokens > 0 || r.CostUSD != nil && *r.CostUSD > 0
}
