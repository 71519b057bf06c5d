// Package dispatch turns a request into draft beads, through a planning agent.
package dispatch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/gofrs/flock"

	"railyard/internal/config"
	"railyard/internal/git/repo"
	"railyard/internal/role/prompt"
	"railyard/internal/role/runner"
	"railyard/internal/rules/bead"
	"railyard/internal/store"
	"railyard/internal/sys/loop"
	"railyard/internal/sys/safetext"
	"railyard/internal/yard"
	"railyard/internal/yard/ops"
)

// openBeadsShown bounds the prompt of a yard with a long backlog; `ry bead list` has the rest.
const openBeadsShown = 200

// planner is one request's planning, which may take several runs.
type planner struct {
	id      string // its drafts are created under this name
	yard    *yard.Yard
	scratch *repo.Scratch
	prompt  prompt.Planner
	last    *store.Run // the run before, if any
}

// withPlanner gives fn a planner with a current checkout that nobody else is using.
func withPlanner(ctx context.Context, y *yard.Yard, fn func(*planner) error) error {
	p := &planner{id: store.NewID("plan"), yard: y, prompt: prompt.Planner{Tracks: y.Config().Tracks}}
	// Checkouts are reused, since an agent asks once for each new folder whether to trust it.
	for n := 1; p.scratch == nil; n++ {
		name := fmt.Sprint("dispatch-", n)
		lock := flock.New(y.State.Path(name + ".lock"))
		if free, err := lock.TryLock(); err != nil {
			return err
		} else if free {
			defer lock.Close()
			p.scratch = y.Repo.Scratch(name)
		}
	}
	if err := runner.Checkout(ctx, y, p.scratch); err != nil {
		return err
	}
	var err error
	p.prompt.Open, err = y.Store.Beads(ctx, store.Filter{Statuses: bead.Unfinished, Limit: openBeadsShown})
	if err != nil {
		return err
	}
	reader := y.Store.As(store.Dispatch)
	unread, err := reader.Direct(ctx)
	if err != nil {
		return err
	}
	p.prompt.Messages = runner.Messages(unread...)
	defer y.Fleet().KeepHeartbeat(p.id, func() time.Duration { return 0 })()
	if err := fn(p); err != nil {
		return err
	}
	return reader.Deliver(ctx, unread...)
}

// begin has the planner's run admitted, and describes the run.
func (p *planner) begin(ctx context.Context) (runner.Job, error) {
	text, err := p.prompt.Render()
	if err != nil {
		return runner.Job{}, err
	}
	run, err := p.yard.Store.As(p.id).Begin(ctx, bead.Dispatch, "", p.yard.Settings.RunRequest(config.RoleDispatch, ""))
	if err != nil {
		return runner.Job{}, fmt.Errorf("the planner cannot run: %w", err)
	}
	scope := &ops.Rights{Run: run, MayPublish: p.prompt.Interactive}
	return runner.Job{
		Service: ops.For(p.yard, p.yard.Store.During(run, p.id), scope),
		Prompt:  text, Dir: p.scratch.Path(), Record: p.scratch.Record(), ReadOnly: true,
	}, nil
}

// Converse opens the planner on this terminal. The planner publishes when the user tells it to.
func Converse(ctx context.Context, y *yard.Yard, request string) error {
	return withPlanner(ctx, y, func(p *planner) error {
		p.prompt.Interactive = true
		job, err := p.begin(ctx)
		if err != nil {
			return err
		}
		result, err := runner.Converse(ctx, job, request)
		ctx, cancel := loop.CleanupContext(ctx)
		defer cancel()
		plan, readErr := ops.Person(y).PlanOf(ctx, p.id)
		fmt.Fprint(os.Stdout, plan.Tree())
		leave(os.Stdout, plan)
		return errors.Join(err, readErr, y.Store.As(p.id).End(ctx, job.Service.Rights.Run.ID, result))
	})
}

// handBacks is how often a plan with faults goes back to the planner.
const handBacks = 2

// Plan has the planner work alone, and returns its checked drafts. They stay drafts, faults or not.
func Plan(ctx context.Context, y *yard.Yard, request string, progress io.Writer) (plan ops.Plan, err error) {
	if err := bead.CheckText("request", request); err != nil {
		return plan, err
	}
	err = withPlanner(ctx, y, func(p *planner) error {
		p.prompt.Request = request
		var session string
		for round := 0; ; round++ {
			plan, session, err = p.draftWithFallbacks(ctx, session, progress)
			if err != nil || len(plan.Faults) == 0 || round == handBacks {
				return err
			}
			fmt.Fprintf(progress, "The plan has faults (%d); handing it back.\n", len(plan.Faults))
			p.prompt.Drafts, p.prompt.Faults = plan.Tree(), plan.Faults
		}
	})
	return plan, err
}

// errHeld means that a run has ended with its agent held, and that another agent may be free.
var errHeld = errors.New("the planner did not finish")

// draftWithFallbacks is draft, made again by the next agent for as long as one after another is held.
func (p *planner) draftWithFallbacks(ctx context.Context, session string, progress io.Writer) (plan ops.Plan, _ string, err error) {
	for spare := len(p.yard.Config().AgentFor(config.RoleDispatch, "").Fallback); ; spare-- {
		plan, session, err = p.draft(ctx, session, progress)
		if !errors.Is(err, errHeld) || spare == 0 {
			return plan, session, err
		}
		fmt.Fprintln(progress, safetext.Short(err.Error(), 300))
		if len(plan.Beads) > 0 {
			plan.Faults = append(plan.Faults, "the last run was cut short, so beads may be missing")
			p.prompt.Drafts, p.prompt.Faults = plan.Tree(), plan.Faults
		}
	}
}

// draft is one run of the planner, followed by the check.
func (p *planner) draft(ctx context.Context, resume string, progress io.Writer) (_ ops.Plan, session string, err error) {
	job, err := p.begin(ctx)
	if err != nil {
		return ops.Plan{}, "", err
	}
	var refusal string
	job.Refused = func(message string) { refusal = message }
	run := job.Service.Rights.Run
	if p.last != nil && run.SharesSessions(p.last) {
		job.Resume = resume
	}
	p.last = run
	job.Show = func(line string) {
		if line != "" {
			fmt.Fprintln(progress, "  "+safetext.Short(p.yard.Secrets.Mask(line), 160))
		}
	}
	end, err := runner.Consult(ctx, job)
	plan, readErr := ops.Person(p.yard).PlanOf(context.WithoutCancel(ctx), p.id)
	switch {
	case err != nil || readErr != nil:
	case end.Trouble != nil && end.HasFallback:
		err = fmt.Errorf("%w: %s", errHeld, end.Trouble.Message)
	case end.Refused:
		plan.Faults = append(plan.Faults, end.Cause)
	// A scripted planner exits with the status of the `ry` call that refused its plan.
	case refusal != "" && (end.Status == bead.RunFailed || end.Status == bead.RunCompleted && len(plan.Beads) == 0):
		plan.Faults = append(plan.Faults, "`ry` refused: "+refusal)
	case end.Status != bead.RunCompleted:
		err = fmt.Errorf("the planner did not finish (%s): %s", end.Status, end.Cause)
	case len(plan.Beads) == 0:
		plan.Faults = append(plan.Faults, "no bead was created")
	}
	return plan, end.SessionID, errors.Join(err, readErr)
}
