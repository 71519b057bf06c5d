package engine

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	"railyard/internal/git/repo"
	"railyard/internal/role/runner"
	"railyard/internal/rules/bead"
	"railyard/internal/store"
	"railyard/internal/sys/loop"
	"railyard/internal/sys/ports"
	"railyard/internal/sys/safetext"
	"railyard/internal/sys/wake"
	"railyard/internal/yard/ops"
	"railyard/internal/yard/transcript"
)

// job is one claim, from its workspace to its settlement. It runs beside the
// engine's loop, which keeps obeying orders and steers it.
type job struct {
	*engine
	store.Claim
	life       context.Context // the engine's: saving goes on after the job itself is stopped
	born       int64           // the engine's Seq
	base       string
	moved      bool // the bead was last implemented on another machine
	unread     []store.Message
	workspace  *repo.Workspace
	transcript *transcript.Writer
	ports      *ports.Lease // shared by its setup, its agent and its check
	stop       context.CancelCauseFunc
	done       chan struct{}
	judging    judging

	mu      sync.Mutex
	session *runner.Session
	paused  bool
	missed  bool            // an order or a message came before the agent had started
	told    map[string]bool // the messages that have reached the agent
}

func (e *engine) startJob(ctx context.Context, c store.Claim) *job {
	j := &job{
		engine: e, Claim: c, life: ctx, born: e.duty.Seq, base: e.yard.Settings.Base(e.duty.Yard), workspace: e.yard.Repo.Workspace(c.Bead.ID),
		transcript: transcript.New(e.yard.Store, e.yard.Secrets, e.yard.Config().Logs, c.Run.ID), done: make(chan struct{}), told: map[string]bool{},
	}
	ctx, j.stop = context.WithCancelCause(context.WithoutCancel(ctx))
	j.judging.ctx, j.judging.passed = ctx, map[question]bool{}
	unhook := context.AfterFunc(j.life, func() { j.stop(errStopped) })
	go func() {
		defer close(j.done)
		defer unhook()
		defer j.stop(nil)
		j.work(ctx)
	}()
	return j
}

func (j *job) work(ctx context.Context) {
	j.touch()
	defer j.touch()
	j.log.Infof("%s: claimed to %s: %s", j.Bead.ID, j.Run.Phase, safetext.Line(j.Bead.Title))
	defer func() {
		if j.ports != nil {
			j.ports.Release()
		}
	}()
	ending, err := j.attempt(ctx)
	end := store.Settlement{Result: ending.Result, Evidence: ending.Tail, Policy: j.yard.Settings.Policy()}
	if err != nil {
		j.interrupt(&end, err, context.Cause(ctx))
	}

	ctx, cancel := loop.CleanupContext(j.life)
	defer cancel()
	logged := make(chan error, 1)
	go func() { logged <- j.transcript.Close(ctx) }()
	if err == nil {
		if err := j.save(ctx, &end); err != nil {
			j.interrupt(&end, fmt.Errorf("save the work: %w", err), nil)
		}
	}
	end.Unfit = cmp.Or(end.Unfit, j.judging.unfit)
	if err := <-logged; err != nil {
		j.log.Warnf("%s: store the log: %v", j.Bead.ID, err)
	}
	j.settle(ctx, end)
}

// attempt readies the workspace and runs the agent. An error means that no agent ran.
func (j *job) attempt(ctx context.Context) (runner.Ending, error) {
	prepared, err := j.prepare(ctx)
	if err != nil {
		return runner.Ending{}, err
	}
	if j.needsNoAgent(prepared) {
		return runner.Ending{Result: store.Result{Status: bead.RunInterrupted}}, nil
	}
	j.ports, err = ports.Take()
	if err != nil {
		return runner.Ending{}, err
	}
	setupFailure, err := j.setUp(ctx, prepared)
	if err != nil {
		return runner.Ending{}, err
	}
	if j.readOnly() {
		if err := j.workspace.BeginReading(ctx); err != nil {
			return runner.Ending{}, err
		}
	}
	agentJob := runner.Job{
		Service: j.service(), Dir: j.workspace.Path(), Record: j.workspace.Record(), Resume: j.Bead.Session, ReadOnly: j.readOnly(),
		BeadTitle: j.Bead.Title, Log: j.transcript, Ports: j.ports, Show: j.show,
	}
	err = store.RetryWhileUnavailable(ctx, func() (err error) {
		agentJob.Prompt, err = j.prompt(ctx, prepared, setupFailure, agentJob.Resume != "")
		return err
	})
	if err != nil {
		return runner.Ending{}, err
	}
	if err := store.RetryWhileUnavailable(ctx, func() error { return j.store.Launch(ctx, j.Run, j.unread, string(prepared.Base)) }); err != nil {
		return runner.Ending{}, err
	}
	session, err := runner.Start(ctx, agentJob)
	if err != nil {
		return runner.Ending{}, err
	}
	j.started(session)
	stopPushing := j.keepPushing(ctx)
	ending := session.Wait()
	stopPushing()
	j.endJudging(ctx, ending.Status == bead.RunUnfinished)
	if ending.SessionGone {
		// The next claim finds no session, so this is said once.
		_, _ = j.ownStore().Note(ctx, j.Bead.ID, "The earlier session is gone, so the next run starts afresh with the notes.")
	}
	return ending, nil
}

// needsNoAgent reports whether the work is complete as it stands. Either an earlier agent finished it and its engine died before
// recording that, or it was sent back for a conflict that is gone.
func (j *job) needsNoAgent(prepared repo.Prepared) bool {
	atHand := prepared.Reused && !j.moved || j.Bead.Flow.Place != 0 && prepared.HasWork
	return j.Bead.Completed && (j.readOnly() || atHand && !prepared.Unfit && len(prepared.Conflicts) == 0)
}

func (j *job) readOnly() bool { return j.Run.Phase != bead.Implement }

func (j *job) started(session *runner.Session) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.session = session
	for _, m := range j.unread {
		j.told[m.ID] = true
	}
	if j.missed {
		wake.Send(j.yard.State.Wake.Engine(j.id))
	}
}

func (j *job) show(line string) {
	j.touch()
	if line != "" {
		fmt.Fprintln(j.terminal, safetext.Text(j.yard.Secrets.Mask(line)))
	}
}

func (j *job) service() *ops.Service {
	return ops.For(j.yard, j.ownStore(), &ops.Rights{Run: j.Run, Complete: j.complete})
}

func (j *job) settle(ctx context.Context, end store.Settlement) {
	var b *bead.Bead
	err := store.RetryWhileUnavailable(ctx, func() (err error) {
		b, err = j.store.Settle(ctx, j.Run, end)
		return err
	})
	if err != nil {
		j.log.Warnf("%s: record the run: %v", j.Bead.ID, err)
		return
	}
	j.log.Infof("%s: now %s %s", b.ID, b.Status, safetext.Short(b.Reason, 200))
}

// ownStore writes as the run, for as long as that holds its claim.
func (j *job) ownStore() *store.Store { return j.yard.Store.During(j.Run, j.Run.ID) }
