package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"railyard/internal/git/repo"
	"railyard/internal/rules/bead"
	"railyard/internal/store"
	"railyard/internal/sys/safetext"
	"railyard/internal/yard/ops"
)

// A check or a hook may take longer than an agent's program lets a command run. So a trial belongs to the job, and not to
// the `ry complete` that started it. That command only asks for the result, every few seconds. If it is killed, the next
// one gets the result. If the agent ends instead, the engine waits for the result in its place.

// askEvery is how long one request waits for a trial. The agent's other `ry` calls wait that long for their turn.
const askEvery = 3 * time.Second

var errStillJudging = errors.New("a check or a hook is still running")

// judging is the state of a run's `ry complete`. The agent's calls come one at a time, and the job uses it after the last.
type judging struct {
	ctx    context.Context // the job's
	hooks  []repo.Hook
	hooked bool // hooks has been looked for

	passed map[question]bool
	// passedNow lists the judges that have passed the work since the agent last called. They are not asked again even if
	// files have changed, so that a process which keeps writing cannot keep the call from ending.
	passedNow []string
	running   *trial
	ended     *trial // one whose result the agent has yet to hear

	unanswered, accepted *ops.Completion
	subject              string // the last one given, even to a completion that was refused
	// unfit is why the work cannot land after what the agent did to it after `ry complete`.
	unfit string
	// files is held while a trial runs, so that no checkpoint takes what the trial leaves.
	files sync.Mutex
}

func (g *judging) accept(c ops.Completion) { g.accepted = &c }

// trial is one run of one judge.
type trial struct {
	judge
	done   chan struct{}
	cancel context.CancelFunc
	// These are set once done is closed.
	repo.Trial
	err error
	// unattended means that the agent stopped waiting, and so may have edited files meanwhile.
	unattended bool
}

// judgeWork takes the work one step further through the judges. It returns errStillJudging until all have answered.
func (j *job) judgeWork(ctx context.Context, c ops.Completion) (findings bead.Findings, err error) {
	g := &j.judging
	if !c.Waiting {
		g.passedNow = nil
		if g.running != nil {
			g.running.unattended = true
		}
	}
	err = errStillJudging
	if g.collectTrial(ctx) {
		err = g.resultForAgent()
	}
	if err == nil {
		findings, err = j.checkWork(ctx, c)
	}
	g.unanswered = nil
	if errors.Is(err, errStillJudging) {
		g.unanswered = &c
	}
	return findings, err
}

// collectTrial reports whether no trial is running. If one is, it waits a little, but leaves the result to the next
// request: this one's caller may be killed during the wait, and the result would be lost.
func (g *judging) collectTrial(ctx context.Context) bool {
	if g.running == nil {
		return true
	}
	select {
	case <-g.running.done:
	default:
		select {
		case <-g.running.done:
		case <-ctx.Done():
		case <-time.After(askEvery):
		}
		return false
	}
	g.ended, g.running = g.running, nil
	if t := g.ended; t.err == nil {
		g.passed[t.about(t.Tree)] = true
		if !t.unattended {
			g.passedNow = append(g.passedNow, t.name)
		}
	}
	return true
}

// resultForAgent returns what the agent must hear of the trial that has ended. The failure of an unattended trial is kept
// for startNextTrial instead, since the agent may have mended the work meanwhile.
func (g *judging) resultForAgent() error {
	t := g.ended
	switch {
	case t == nil:
		return nil
	case t.unattended && len(t.PutBack) > 0:
		g.ended = nil
		return errors.Join(t.err, errors.New(t.putBack()+" Then complete again"))
	case t.unattended && t.err != nil:
		return nil
	}
	g.ended = nil
	return t.err
}

func (t *trial) putBack() string {
	return fmt.Sprintf("These files changed while %s ran, and have been put back: %s. If an edit among them was yours, `git restore --source=%s FILE` brings it back.",
		t.name, safetext.Short(strings.Join(t.PutBack, ", "), 1000), t.Aside.Short())
}

// startNextTrial starts the first judge that has yet to pass this work, and then returns errStillJudging.
func (j *job) startNextTrial(ctx context.Context, p repo.Proposal, c ops.Completion) error {
	g := &j.judging
	judges, err := j.judges(ctx, p, c)
	if err != nil {
		return err
	}
	for _, next := range judges {
		if g.passed[next.about(p.Tree)] || slices.Contains(g.passedNow, next.name) {
			continue
		}
		if p.Tree == "" {
			return fmt.Errorf("%s needs the work to be checked out; finish any rebase, `git switch %s`, and complete again", next.name, j.Bead.Branch)
		}
		failed := g.ended
		g.ended = nil
		if failed != nil && failed.about(failed.Tree) == next.about(p.Tree) {
			return failed.err
		}
		g.running = j.startTrial(next)
		return errStillJudging
	}
	return nil
}

func (j *job) startTrial(by judge) *trial {
	ctx, cancel := context.WithCancel(j.judging.ctx)
	t := &trial{judge: by, done: make(chan struct{}), cancel: cancel}
	j.notice("Running " + by.name + ".")
	go func() {
		defer close(t.done)
		defer cancel()
		j.judging.files.Lock()
		defer j.judging.files.Unlock()
		t.Trial, t.err = by.run(ctx)
		if len(t.PutBack) > 0 {
			j.notice(t.putBack())
		}
	}()
	return t
}

func (j *job) notice(text string) {
	j.transcript.Add(store.LogNotice, text, "")
	j.show(text)
}

// endJudging follows the agent's end. It finishes a `ry complete` that the agent did not wait for, if the agent ended by
// itself, and judges whatever the agent changed after one.
func (j *job) endJudging(ctx context.Context, endedByItself bool) {
	g := &j.judging
	if g.unanswered != nil && endedByItself {
		j.completeForAgent(ctx, *g.unanswered)
	}
	g.stopTrial()
	if g.accepted != nil && j.hasJudges() {
		j.judgeAmendments(ctx, *g.accepted)
		g.stopTrial()
	}
}

func (g *judging) stopTrial() {
	if g.running != nil {
		g.running.cancel()
		<-g.running.done
	}
	g.running, g.ended, g.passedNow = nil, nil, nil
}

func (j *job) completeForAgent(ctx context.Context, c ops.Completion) {
	abandoned := j.judging.running
	abandoned.unattended, c.Waiting = false, true // nobody is left to answer a question about its files
	var err error
	for j.judging.unanswered != nil && ctx.Err() == nil {
		_, err = j.complete(ctx, c)
	}
	if ctx.Err() != nil {
		return
	}
	if len(abandoned.PutBack) > 0 {
		_, _ = j.ownStore().Note(ctx, j.Bead.ID, abandoned.putBack()) // a run that has lost its claim may not
	}
	if err != nil {
		_, _ = j.ownStore().Note(ctx, j.Bead.ID, "The agent ended before `ry complete` answered, and the answer was a refusal: "+err.Error())
	}
}

// judgeAmendments has the judges pass what the agent changed after `ry complete`, since that lands too.
func (j *job) judgeAmendments(ctx context.Context, c ops.Completion) {
	g := &j.judging
	for err := errStillJudging; errors.Is(err, errStillJudging) && ctx.Err() == nil; {
		if !g.collectTrial(ctx) {
			continue
		}
		if failure := g.resultForAgent(); failure != nil && ctx.Err() == nil {
			g.unfit = "the work was changed after `ry complete`, and " + failure.Error()
			return
		}
		p, _ := j.workspace.Amended(ctx, safetext.Line(j.Bead.Title))
		if p.Tree == "" { // the save that follows says what is wrong with the workspace, if anything is
			return
		}
		err = j.startNextTrial(ctx, p, c)
	}
}
