// Package supervisor calls an agent where judgment is needed: on a bead that is out of attempts, and on a person's message.
package supervisor

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"go.uber.org/zap"

	"railyard/internal/config"
	"railyard/internal/role/prompt"
	"railyard/internal/role/runner"
	"railyard/internal/rules/bead"
	"railyard/internal/store"
	"railyard/internal/sys/safetext"
	"railyard/internal/yard"
	"railyard/internal/yard/ops"
)

// Supervisor runs within the yardmaster.
type Supervisor struct {
	Yard   *yard.Yard
	Store  *store.Store // the yardmaster's
	Log    *zap.SugaredLogger
	Paused func() bool
}

// errLater means that the supervisor cannot run now, but will be able to.
var errLater = errors.New("the supervisor must wait")

const supervisorOff = "The supervisor is off in this yard, so no model has read this. Set `roles.supervisor.enabled: true` to get answers; `ry status`, `ry why ID` and `ry report` need none."

// Round gives the supervisor one run for each event that needs judgment.
func (s *Supervisor) Round(ctx context.Context) (time.Duration, error) {
	inbox, err := s.Store.Direct(ctx)
	for _, message := range inbox {
		if err == nil {
			err = s.read(ctx, message)
		}
	}
	for err == nil {
		var due *bead.Bead
		due, err = s.Store.NextTriage(ctx)
		if due == nil {
			break
		}
		err = s.triage(ctx, due)
	}
	if errors.Is(err, errLater) {
		return time.Second, nil
	}
	return 0, err
}

// read answers a person's message, forwards an agent's request for help to a person, and acknowledges any other message.
func (s *Supervisor) read(ctx context.Context, message store.Message) (err error) {
	switch {
	case message.From == store.Human:
		err = s.answer(ctx, message)
	case strings.HasPrefix(message.From, bead.IDPrefix) || message.From == store.Dispatch:
		forward := message
		forward.To, forward.Thread = store.Human, ""
		_, err = s.Store.Send(ctx, forward)
	}
	if err != nil {
		return err
	}
	s.Log.Infof("message from %s: %s %s", message.From, safetext.Line(message.Subject), safetext.Short(message.Body, 200))
	return s.Store.Deliver(ctx, message)
}

func (s *Supervisor) answer(ctx context.Context, question store.Message) error {
	thread, err := s.Store.Thread(ctx, question.ID)
	if err != nil {
		return err
	}
	thread = slices.DeleteFunc(thread, func(message store.Message) bool { return message.Seq > question.Seq })
	text, err := prompt.Question{ID: question.ID, Thread: runner.Messages(thread...)}.Render()
	if err != nil {
		return err
	}
	said, told, err := s.consult(ctx, &bead.Bead{}, text)
	if err != nil || told {
		return err
	}
	_, err = s.Store.Send(ctx, store.Message{Thread: question.ID, Body: said})
	return err
}

func (s *Supervisor) triage(ctx context.Context, b *bead.Bead) error {
	notes, err := s.Store.Progress(ctx, b.ID, runner.PromptNotes)
	if err != nil {
		return err
	}
	runs, err := s.Store.Runs(ctx, store.RunFilter{Bead: b.ID})
	if err != nil {
		return err
	}
	p := prompt.Triage{Bead: b, Notes: runner.Notes(notes)}
	if n := len(runs); n > 0 && runs[n-1].Phase == bead.Supervise && runs[n-1].Status == bead.RunLost {
		return s.Store.EndTriage(ctx, b.ID, "The supervisor's run was lost, and is not repeated.\n\n"+b.Evidence, false)
	}
	runs = slices.DeleteFunc(runs, func(r store.Run) bool { return r.Phase == bead.Supervise })
	if len(runs) > 0 {
		p.Log, err = s.logTail(ctx, runs[len(runs)-1].ID)
		if err != nil {
			return err
		}
	}
	text, err := p.Render()
	if err != nil {
		return err
	}
	said, told, err := s.consult(ctx, b, text)
	if err != nil {
		return err
	}
	return s.Store.EndTriage(ctx, b.ID, said+"\n\n"+b.Evidence, told)
}

func (s *Supervisor) logTail(ctx context.Context, run string) (string, error) {
	lines, err := s.Store.LogTail(ctx, run, 100)
	var text strings.Builder
	for _, line := range lines {
		if line.Kind != store.LogPrompt && line.Text != "" {
			text.WriteString(line.Text + "\n")
		}
	}
	return safetext.Tail(text.String(), 16<<10), err
}

// consult runs the supervisor about a bead, or about none. It returns the supervisor's last message, or why it could not
// run, and reports whether the supervisor has written to a person itself.
func (s *Supervisor) consult(ctx context.Context, about *bead.Bead, text string) (said string, told bool, err error) {
	if !s.Yard.Config().Supervises() {
		return supervisorOff, false, nil
	}
	run, err := s.Store.Begin(ctx, bead.Supervise, about.ID, s.Yard.Settings.RunRequest(config.RoleSupervisor, ""))
	if closed, ok := errors.AsType[*store.NotAdmitted](err); ok {
		if !closed.NeedsPerson {
			return "", false, errLater
		}
		return "The supervisor could not run: " + closed.Why, false, nil
	}
	if err != nil {
		return "", false, err
	}
	scratch := s.Yard.Repo.Scratch("supervisor")
	if err := runner.Checkout(ctx, s.Yard, scratch); err != nil {
		said = "The supervisor could not run: " + err.Error()
		return said, false, errors.Join(ctx.Err(), s.Store.End(context.WithoutCancel(ctx), run.ID, store.Result{Status: bead.RunInterrupted, Cause: said}))
	}
	scope := &ops.Rights{Run: run}
	end, err := runner.Consult(ctx, runner.Job{
		Service: ops.For(s.Yard, s.Store.During(run, run.ID), scope),
		Prompt:  text, Dir: scratch.Path(), Record: scratch.Record(), BeadTitle: about.Title, Paused: s.Paused,
		Show: func(line string) {
			if line != "" {
				s.Log.Info("supervisor: ", line)
			}
		},
	})
	told = slices.ContainsFunc(scope.Sent, func(sent store.Message) bool { return sent.To == store.Human })
	switch {
	case ctx.Err() != nil:
		return "", told, ctx.Err()
	case end.Trouble != nil && !told && !end.Worked: // a run that has cost money is not repeated
		return "", false, errLater
	case end.Status != bead.RunCompleted:
		return "The supervisor's run failed: " + end.Cause, told, nil
	}
	return cmp.Or(strings.TrimSpace(end.Final), "The supervisor had nothing to say."), told, err
}
