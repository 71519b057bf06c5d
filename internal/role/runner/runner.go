// Package runner runs the agent of one run, in any role. It gives the agent its environment and its connection to `ry`,
// logs its output, holds it to its budget, and says what caused the run to end.
package runner

import (
	"context"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"railyard/internal/agent"
	"railyard/internal/agent/agentrpc"
	"railyard/internal/config"
	"railyard/internal/rules/bead"
	"railyard/internal/store"
	"railyard/internal/sys/clock"
	"railyard/internal/sys/loop"
	"railyard/internal/sys/ports"
	"railyard/internal/yard"
	"railyard/internal/yard/ops"
	"railyard/internal/yard/settings"
	"railyard/internal/yard/transcript"
)

// Job describes the agent to start for a run that has been admitted.
type Job struct {
	Service   *ops.Service // the run's own, with its Rights
	Prompt    string
	Dir       string
	Record    string // for proc.Sweep
	Resume    string // a session to continue
	ReadOnly  bool
	BeadTitle string
	Log       *transcript.Writer
	// Ports is the lease that the agent gets. Without one, the session takes its own.
	Ports *ports.Lease
	// Show is called for every event, with the event's transcript line or "".
	Show func(line string)
	// Refused is called with the error of each `ry` call that failed.
	Refused func(message string)
	// Paused, if set, is polled throughout the run to learn whether the agent should be paused.
	Paused func() bool
}

// Session is a running agent.
type Session struct {
	job       Job
	run       *store.Run
	chosen    settings.Chosen
	yard      *yard.Yard
	agent     *agent.Run
	stopwatch *clock.Stopwatch
	ctx       context.Context
	cancel    context.CancelCauseFunc
	hangUp    func()
	leave     func() // the sandbox
	ownPorts  *ports.Lease
	chores    sync.WaitGroup
	probed    sync.Once
	spent     chan struct{} // asks keepToBudget to look now
	stillness sync.Mutex
	pauses    int // the number of reasons why the agent is paused
	// subscribed is set where a subscription pays for the run.
	subscribed bool
	// toldOfExtraUsage belongs to meter, and after that to Wait.
	toldOfExtraUsage bool
	// answering is set while a call of the agent's waits for the yard.
	answering atomic.Bool
	usedTool  atomic.Bool
}

// Start starts the agent. It is stopped when ctx ends, and ctx's cause is recorded as the reason.
func Start(ctx context.Context, job Job) (*Session, error) {
	s, spec, err := prepare(ctx, job)
	if err != nil {
		return nil, err
	}
	if err := s.unattended(&spec); err != nil {
		s.close()
		return nil, err
	}
	job.Log.Add(store.LogPrompt, spec.Prompt, "")
	spec.OnEvent, spec.Waiting = s.observe, s.answering.Load
	s.agent, err = agent.Start(s.ctx, spec)
	if err != nil {
		s.close()
		return nil, err
	}
	s.chores.Go(s.meter)
	s.chores.Go(s.keepToBudget)
	s.chores.Go(s.keepTime)
	s.chores.Go(s.keepToMinutes)
	if job.Paused != nil {
		s.chores.Go(s.followPauses)
	}
	return s, nil
}

// Converse holds a conversation on this terminal, of which the yard sees neither text nor cost.
func Converse(ctx context.Context, job Job, request string) (store.Result, error) {
	s, spec, err := prepare(ctx, job)
	if err != nil {
		return store.Result{Status: bead.RunInterrupted, Cause: err.Error()}, err
	}
	defer s.close()
	if err := agent.Interactive(s.ctx, spec, request); err != nil {
		return store.Result{Status: bead.RunInterrupted, Cause: err.Error()}, err
	}
	return store.Result{Status: bead.RunCompleted}, nil
}

func prepare(ctx context.Context, job Job) (*Session, agent.Spec, error) {
	y, run := job.Service.Yard, job.Service.Rights.Run
	persona, err := personaOf(y.Config(), config.Role(run.Role))
	if err != nil {
		return nil, agent.Spec{}, err
	}
	chosen, err := y.Settings.AgentOf(run)
	if err != nil {
		return nil, agent.Spec{}, err
	}
	chosen.Model, chosen.Spec.Model = run.Model, run.Model // the run is priced by this model, whatever the config says by now
	s := &Session{job: job, run: run, chosen: chosen, yard: y, stopwatch: clock.Start(), spent: make(chan struct{}, 1)}
	s.ctx, s.cancel = context.WithCancelCause(ctx)
	dir := y.State.Path("links", run.ID)
	s.hangUp, err = agentrpc.Serve(dir, s.answer)
	if err != nil {
		s.cancel(err)
		return nil, agent.Spec{}, err
	}

	s.subscribed = ops.BillingOf(chosen.Agent, func(key string) bool { return os.Getenv(key) != "" }).Subscription
	spec, err := specOf(y, chosen.Agent, job.Dir, dir)
	if err != nil {
		s.close()
		return nil, spec, err
	}
	spec.Env = append(spec.Env, variablesOf(run, job.BeadTitle)...)
	spec.Prompt, spec.Record, spec.Resume, spec.MaxUSD = persona+job.Prompt, job.Record, job.Resume, run.ChargedUSD
	spec.ReadOnly, spec.Explores = job.ReadOnly, explores(config.Role(run.Role))
	if job.Ports == nil {
		job.Ports, err = ports.Take()
		if err != nil {
			s.close()
			return nil, agent.Spec{}, err
		}
		s.ownPorts = job.Ports
	}
	spec.Env = append(spec.Env, job.Ports.Env()...)
	s.leave, err = putInSandbox(ctx, y, &spec)
	if err != nil {
		s.close()
		return nil, spec, err
	}
	return s, spec, nil
}

// answer serves the agent's `ry`. It waits out a database that restarts, so that the agent carries on.
func (s *Session) answer(request agentrpc.Request) agentrpc.Reply {
	s.answering.Store(true)
	defer s.answering.Store(false)
	ctx, cancel := context.WithTimeout(s.ctx, agentrpc.Patience-10*time.Second)
	defer cancel()
	reply := s.job.Service.Answer(ctx, request)
	if reply.Error != "" && s.job.Refused != nil {
		s.job.Refused(reply.Error)
	}
	return reply
}

func (s *Session) observe(e agent.Event) {
	line := e.Line()
	if line != "" || e.Raw != "" || e.Kind == agent.Output {
		s.job.Log.Add(store.LogKind(e.Kind), line, e.Raw)
	}
	s.job.Show(line)
	if e.Kind == agent.ToolCall {
		s.usedTool.Store(true)
	}
	if e.Spent {
		select {
		case s.spent <- struct{}{}:
		default:
		}
	}
	// Text alone does not prove that the model answers, since a stream that was cut off has some text too.
	if s.run.Probing && (e.Kind == agent.ToolCall || e.Spent) {
		// If this is lost, the hold still ends with the run.
		s.probed.Do(func() { s.chores.Go(func() { _ = s.yard.Store.As(s.run.Engine).Answered(s.ctx, s.run.ID) }) })
	}
}

// Guide delivers text to the running agent, and reports whether its runtime could take it.
func (s *Session) Guide(text string) bool {
	if !s.agent.Guide(text) {
		return false
	}
	s.job.Log.Add(store.LogNotice, text, "")
	return true
}

// Pause suspends the agent and all its clocks, or takes back one such call.
func (s *Session) Pause(paused bool) {
	s.stillness.Lock()
	defer s.stillness.Unlock()
	if paused {
		s.pauses++
	} else {
		s.pauses--
	}
	s.stopwatch.Pause(s.pauses > 0)
	if s.pauses > 0 {
		s.agent.Freeze()
	} else {
		s.agent.Thaw()
	}
}

func (s *Session) followPauses() {
	for paused := false; s.rest(clock.Tick); {
		if s.job.Paused() != paused {
			paused = !paused
			s.Pause(paused)
		}
	}
}

// Wait returns once the agent and all its processes are gone.
func (s *Session) Wait() Ending {
	outcome := s.agent.Wait()
	ending := s.judge(outcome, context.Cause(s.ctx))
	s.close()
	ctx, cancel := loop.CleanupContext(s.ctx)
	defer cancel()
	s.noteExtraUsage(ctx, outcome)
	s.takeFinal(&ending)
	return ending
}

func (s *Session) close() {
	s.cancel(nil)
	s.hangUp()
	s.chores.Wait()
	if s.leave != nil {
		s.leave()
	}
	if s.ownPorts != nil {
		s.ownPorts.Release()
	}
}

func (s *Session) profile() agent.Profile { return agent.Runtime(s.run.Runtime).Profile() }
