package store

import (
	"cmp"
	"fmt"

	"railyard/internal/rules/bead"
	"railyard/internal/rules/lifecycle"
)

// apply is the one place where a bead's state changes. The lifecycle decides, and this carries out its effects.
// What follows for other beads is worked out by propagate, before the transaction commits.
func (t *tx) apply(b *Bead, e lifecycle.Event) error {
	return t.applyToRun(b, e, &Result{})
}

// applyToRun is apply for the end of a run, whose result the lifecycle may correct.
func (t *tx) applyToRun(b *Bead, e lifecycle.Event, result *Result) error {
	next, effects, err := lifecycle.Apply(*b, e, lifecycle.Context{Now: t.now, Actor: t.actor, ByPerson: t.actor == Human})
	if err != nil {
		return err
	}
	*b, t.states[b.ID] = next, lifecycle.StateOf(&next)
	for _, effect := range effects {
		if err := t.carryOut(b, effect, result); err != nil {
			return err
		}
	}
	return nil
}

func (t *tx) applyAll(beads []*Bead, e lifecycle.Event) error {
	for _, b := range beads {
		if err := t.apply(b, e); err != nil {
			return err
		}
	}
	return nil
}

func (t *tx) carryOut(b *Bead, effect lifecycle.Effect, result *Result) error {
	switch e := effect.(type) {
	case lifecycle.Moved:
		return t.recordMove(b, e)
	case lifecycle.PhaseEntered:
		t.log(PhaseChanged, b.ID, "%s → %s", e.From, e.To)
	case lifecycle.Note:
		return t.note(b, BeadProgress{Note: e.Text, FilesChanged: e.Files, Commit: e.Commit, Cycle: e.Cycle})
	case lifecycle.Message:
		_, err := t.send(messageOf(b, e))
		return err
	case lifecycle.Resolved:
		subjects := []string{Question}
		if !e.QuestionOnly {
			subjects = append(subjects, lifecycle.TopicBlocked.Subject(b.ID), lifecycle.TopicReview.Subject(b.ID))
		}
		return t.db.Model(&Message{}).Where("recipient = ? AND acknowledged = 0 AND bead = ? AND subject IN ?", Human, b.ID, subjects).Update("acknowledged", true).Error
	case lifecycle.Wake:
		t.change.wake(e)
	case lifecycle.StepsFailed:
		return t.failDoing(b, e.Policy)
	case lifecycle.StepsUndone:
		return t.undoSteps(b)
	case lifecycle.RunJudged:
		result.Status, result.Cause, result.Verdict = e.Status, cmp.Or(e.Cause, result.Cause), e.Verdict
	default:
		return fmt.Errorf("the store cannot carry out the effect %T", effect)
	}
	return nil
}

func messageOf(b *Bead, e lifecycle.Message) Message {
	m := Message{From: Yardmaster, To: Human, Subject: e.Topic.Subject(b.ID), Body: e.Body, Bead: b.ID, Priority: 1}
	switch {
	case e.FromAgent:
		m.From = b.ID
	case e.Topic == lifecycle.TopicStall:
		m.From, m.To, m.Subject = "", Yardmaster, string(e.Topic)
	case e.Topic == lifecycle.TopicReassigned:
		m.From, m.To, m.Subject, m.Priority = "", Broadcast, string(e.Topic), bead.DefaultPriority
	}
	return m
}

func (c *Change) wake(w lifecycle.Wake) {
	c.AllEngines, c.Yardmaster = c.AllEngines || w.AllEngines, c.Yardmaster || w.Yardmaster
	if w.Engine != "" {
		c.Engines = append(c.Engines, w.Engine)
	}
}

// recordMove logs a move, and notes which other beads it may concern.
func (t *tx) recordMove(b *Bead, m lifecycle.Moved) error {
	seq := t.log(BeadMoved, b.ID, "%s → %s%s", m.From, m.To, after(": ", m.Reason))
	if m.To == bead.Merging {
		b.QueueSeq = seq
	}
	t.stale[b.ID] = true
	crossed := m.From.Finished() != m.To.Finished()
	if b.Container || crossed || b.Flow.Releases && (m.From == bead.Merging || m.To == bead.Merging) {
		t.moved = append(t.moved, b)
	}
	if !crossed {
		return nil
	}
	if m.To == bead.Cancelled {
		t.unchained = append(t.unchained, b)
	}
	if m.To.Finished() {
		if err := t.forgetBudget(b); err != nil {
			return err
		}
	}
	return t.recountChild(b.Parent, m)
}

// recountChild keeps a parent's counts right when a child finishes or is reopened.
func (t *tx) recountChild(parentID string, m lifecycle.Moved) error {
	if parentID == "" {
		return nil
	}
	parent, err := t.bead(parentID)
	if err != nil {
		return err
	}
	parent.CountChild(m.From, -1)
	parent.CountChild(m.To, +1)
	return t.followChildren(parent)
}

// followChildren closes or reopens a container whose children have changed.
func (t *tx) followChildren(parent *Bead) error {
	t.stale[parent.ID] = true
	switch {
	case !parent.Container:
	case parent.OpenChildren == 0:
		t.closing = append(t.closing, parent)
	case parent.Status.Finished():
		return t.apply(parent, lifecycle.Move{On: lifecycle.ChildAdded})
	}
	return nil
}

// checkState refuses to store a bead whose state was changed anywhere but in apply.
func (t *tx) checkState(before, b *Bead) error {
	if want := cmp.Or(t.states[b.ID], lifecycle.StateOf(before)); lifecycle.StateOf(b) != want {
		return fmt.Errorf("%s would become %s without a move of the lifecycle; this is a fault in Railyard", b.ID, b.Status)
	}
	return nil
}

func after(separator, text string) string {
	if text == "" {
		return ""
	}
	return separator + text
}
