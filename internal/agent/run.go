package agent

import (
	"context"
	"errors"
	"os/exec"
	"sync"
	"syscall"
	"time"

	"railyard/internal/sys/proc"
)

const (
	// interruptGrace is how long an interrupted agent has to report its cost.
	interruptGrace = 2 * time.Second
	maxTail        = 4 << 10
	exitNotFound   = 127
)

// Run is one start of an agent. Its methods may be called concurrently, and
// all but Wait from OnEvent.
type Run struct {
	tree    *proc.Tree
	onEvent func(Event)
	waiting func() bool
	wake    chan struct{} // asks supervise to look at progress now
	done    chan struct{}
	outcome Outcome
	login   *login

	emitting   sync.Mutex // held from decoding a line until its events are out
	transcript tail

	pausing sync.Mutex // orders Freeze, Thaw and stopping

	mu               sync.Mutex
	dialect          dialect
	progress         progress
	frozen, stopping bool
}

// Start starts an agent, which runs until it ends, stalls or ctx ends. A
// missing program is not an error here: Wait reports it.
func Start(ctx context.Context, spec Spec) (*Run, error) {
	a, err := profileOf(spec.Runtime)
	if err != nil {
		return nil, err
	}
	r := newRun(spec)
	r.login = awaitLogin(ctx, spec, a)
	defer func() {
		if r.tree == nil {
			r.login.endTurn()
		}
	}()
	if ctx.Err() != nil {
		return r.never(stopped(ctx), -1), nil
	}
	var how invocation
	how, r.dialect = a.headless(spec, &r.progress)
	if err := how.writeFiles(); err != nil {
		return nil, err
	}
	stdout, stderr := r.reader(false), r.reader(true)
	output, unfollow, err := r.follow(how, stdout)
	if err != nil {
		return nil, err
	}
	r.tree, err = proc.Start(proc.Spec{
		Argv: how.argv, Env: how.env, Dir: spec.Dir, Record: spec.Record, Wrapper: spec.Wrapper,
		Stdin: how.input, Stdout: output, Stderr: stderr,
	})
	if err != nil {
		unfollow()
	}
	if errors.Is(err, exec.ErrNotFound) || errors.Is(err, syscall.ENOEXEC) {
		return r.never(notFound(how.argv[0], errors.Unwrap(err)), exitNotFound), nil
	}
	if err != nil {
		return nil, err
	}
	exited := make(chan proc.Exit, 1)
	go func() { exited <- r.tree.Wait() }()
	go func() {
		exit := r.supervise(ctx, exited)
		how.input.close()
		unfollow()
		stdout.flush()
		stderr.flush()
		r.finish(exit)
	}()
	return r, nil
}

func newRun(spec Spec) *Run {
	return &Run{
		onEvent: spec.OnEvent, waiting: spec.Waiting, wake: make(chan struct{}, 1), done: make(chan struct{}),
		transcript: tail{limit: maxTail}, login: &login{},
		progress: progress{limits: spec.Limits, shell: spec.Runtime.Profile().Shell, Outcome: Outcome{Model: spec.Model}},
	}
}

// never ends a run whose program did not start, and which therefore cost nothing.
func (r *Run) never(v verdict, code int) *Run {
	r.stopping = true
	r.outcome = Outcome{Ending: v.ending, Cause: v.cause, ExitCode: code, Usage: Usage{CostUSD: new(0.0)}}
	close(r.done)
	return r
}

func stopped(ctx context.Context) verdict { return because(Stopped, "stopped: %v", context.Cause(ctx)) }

// Wait returns once the agent and all its processes are gone.
func (r *Run) Wait() Outcome {
	<-r.done
	return r.outcome
}

// SoFar returns the session, model and usage of a run that is under way.
func (r *Run) SoFar() Outcome {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.progress.sofar()
}

// Guide delivers text to the running agent. It returns false if the runtime
// cannot take it or it is too late. A run does not finish before its model has
// seen the guidance that it accepted.
func (r *Run) Guide(text string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return !r.stopping && !r.progress.mustEnd() && r.dialect.guide(text)
}

// Freeze suspends the agent's processes and its stall clocks.
func (r *Run) Freeze() { r.pause(true, r.tree.Freeze) }

// Thaw undoes Freeze.
func (r *Run) Thaw() { r.pause(false, r.tree.Thaw) }

func (r *Run) pause(frozen bool, signal func()) {
	r.pausing.Lock()
	defer r.pausing.Unlock()
	r.mu.Lock()
	change := !r.stopping && r.frozen != frozen
	r.frozen = frozen
	r.mu.Unlock()
	if change {
		signal()
	}
}

func (r *Run) finish(exit proc.Exit) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.stopping = true
	v := r.dialect.conclude(exit.Code)
	if r.progress.halted != (verdict{}) {
		v = r.progress.halted
	}
	o := r.progress.sofar()
	r.login.endTurn()
	// A run that starts with the new login and is refused again has had no answer, so a real logout is still reported.
	if v.ending == LoggedOut && o.Answered && r.login.changed() {
		v = because(LoginRenewed, "the login was renewed while the run was under way: %s", v.cause)
	}
	o.Ending, o.Cause, o.Tail = v.ending, v.cause, r.transcript.String()
	if o.Ending != Finished {
		o.ExitCode = exit.Code
	}
	if o.Ending != RateLimited {
		o.ResetAt, o.OneModel = time.Time{}, false
	}
	r.outcome = o
	close(r.done)
}
