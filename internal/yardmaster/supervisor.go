package yardmaster

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"railyard/internal/bead"
	"railyard/internal/config"
	"railyard/internal/ops"
	"railyard/internal/plain"
	"railyard/internal/prompt"
	"railyard/internal/runner"
	"railyard/internal/store"
)

// errLater means that the supervisor cannot run now, but will be able to.
var errLater = errors.New("the supervisor must wait")

const supervisorOff = "The supervisor is off in this yard, so no model has read this. Set `roles.supervisor.enabled: true` to get answers; `ry status`, `ry why ID` and `ry report` need none."

// judge gives the supervisor one run for each event that needs judgment.
func (m *master) judge(ctx context.Context) (time.Duration, error) {
	inbox, err := m.store.Direct(ctx)
	for _, message := range inbox {
		if err == nil {
			err = m.read(ctx, message)
		}
	}
	for err == nil {
		var due *bead.Bead
		if due, err = m.store.NextTriage(ctx); due == nil {
			break
		}
		err = m.triage(ctx, due)
	}
	if errors.Is(err, errLater) {
		return poll, nil
	}
	return 0, err
}

// read answers a person, passes an agent's plea on to one, and takes note of the rest.
func (m *master) read(ctx context.Context, message store.Message) (err error) {
	switch {
	case message.From == store.Human:
		err = m.answer(ctx, message)
	case strings.HasPrefix(message.From, bead.IDPrefix) || message.From == store.Dispatch:
		forward := message
		forward.To, forward.Thread = store.Human, ""
		_, err = m.store.Send(ctx, forward)
	}
	if err != nil {
		return err
	}
	m.log.Infof("message from %s: %s %s", message.From, plain.Line(message.Subject), plain.Short(message.Body, 200))
	return m.store.Deliver(ctx, message)
}

func (m *master) answer(ctx context.Context, question store.Message) error {
	thread, err := m.store.Thread(ctx, question.ID)
	if err != nil {
		return err
	}
	thread = slices.DeleteFunc(thread, func(message store.Message) bool { return message.Seq > question.Seq })
	text, err := prompt.Question{ID: question.ID, Thread: runner.Messages(thread...)}.Render()
	if err != nil {
		return err
	}
	said, told, err := m.consult(ctx, &bead.Bead{}, text)
	if err != nil || told {
		return err
	}
	_, err = m.store.Send(ctx, store.Message{Thread: question.ID, Body: said})
	return err
}

func (m *master) triage(ctx context.Context, b *bead.Bead) error {
	notes, err := m.store.Progress(ctx, b.ID, runner.PromptNotes)
	if err != nil {
		return err
	}
	runs, err := m.store.Runs(ctx, store.RunFilter{Bead: b.ID})
	if err != nil {
		return err
	}
	p := prompt.Triage{Bead: b, Notes: runner.Notes(notes)}
	if n := len(runs); n > 0 && runs[n-1].Phase == bead.Supervise && runs[n-1].Status == store.Lost {
		return m.store.EndTriage(ctx, b.ID, "The supervisor's run was lost, and is not repeated.\n\n"+b.Evidence, false)
	}
	if runs = slices.DeleteFunc(runs, func(r store.Run) bool { return r.Phase == bead.Supervise }); len(runs) > 0 {
		if p.Log, err = m.logTail(ctx, runs[len(runs)-1].ID); err != nil {
			return err
		}
	}
	text, err := p.Render()
	if err != nil {
		return err
	}
	said, told, err := m.consult(ctx, b, text)
	if err != nil {
		return err
	}
	return m.store.EndTriage(ctx, b.ID, said+"\n\n"+b.Evidence, told)
}

func (m *master) logTail(ctx context.Context, run string) (string, error) {
	lines, err := m.store.LogTail(ctx, run, 100)
	var text strings.Builder
	for _, line := range lines {
		if line.Kind != store.LogPrompt && line.Text != "" {
			text.WriteString(line.Text + "\n")
		}
	}
	return plain.Tail(text.String(), 16<<10), err
}

// consult runs the supervisor about a bead, or about none. It returns its last
// words, or why it could not run, and whether it has written to a person itself.
func (m *master) consult(ctx context.Context, about *bead.Bead, text string) (said string, told bool, err error) {
	if !m.yard.Config().Supervises() {
		return supervisorOff, false, nil
	}
	run, err := m.store.Begin(ctx, bead.Supervise, about.ID, m.yard.Terms(config.RoleSupervisor, ""))
	if closed, ok := errors.AsType[*store.Closed](err); ok {
		return "The supervisor could not run: " + closed.Why, false, m.laterIfPassing(ctx, closed)
	}
	if err != nil {
		return "", false, err
	}
	scratch := m.yard.Repo.Scratch("supervisor")
	if err := runner.Checkout(ctx, m.yard, scratch); err != nil {
		said = "The supervisor could not run: " + err.Error()
		return said, false, errors.Join(ctx.Err(), m.store.End(context.WithoutCancel(ctx), run.ID, store.Result{Status: store.Interrupted, Cause: said}))
	}
	scope := &ops.Scope{Run: run}
	end, err := runner.Consult(ctx, runner.Job{
		Desk:   &ops.Desk{Yard: m.yard, Store: m.store.During(run, run.ID), Scope: scope},
		Prompt: text, Dir: scratch.Path(), Record: scratch.Record(), BeadTitle: about.Title, Paused: m.paused,
		Show: func(line string) {
			if line != "" {
				m.log.Info("supervisor: ", line)
			}
		},
	})
	told = slices.ContainsFunc(scope.Sent, func(sent store.Message) bool { return sent.To == store.Human })
	switch {
	case ctx.Err() != nil:
		return "", told, ctx.Err()
	case end.Trouble != nil && !told && !end.Worked: // a run that has cost money is not repeated
		return "", false, errLater
	case end.Status != store.Completed:
		return "The supervisor's run failed: " + end.Cause, told, nil
	}
	return cmp.Or(strings.TrimSpace(end.Final), "The supervisor had nothing to say."), told, err
}

// laterIfPassing returns errLater if the gate will open without a person's repair.
func (m *master) laterIfPassing(ctx context.Context, closed *store.Closed) error {
	alerts, err := m.store.Alerts(ctx)
	if err != nil {
		return err
	}
	lasting := slices.ContainsFunc(alerts, func(a store.Alert) bool { return a.Message == closed.Why && a.NeedsPerson() })
	if lasting || closed.SpentOut {
		return nil
	}
	return errLater
}
