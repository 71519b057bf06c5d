package ops

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"railyard/internal/rules/bead"
	"railyard/internal/rules/workflow"
	"railyard/internal/store"
)

// WorkflowState is the whole state of a bead's way through its phases.
type WorkflowState struct {
	Phases []PhaseSpan `json:"phases"` // as they were run, in order
	// Route lists the phases of its workflow, run or not.
	Route     []bead.Phase    `json:"route"`
	Steps     []workflow.Step `json:"steps"`
	Remaining string          `json:"remaining_work"`
	Evidence  string          `json:"completion_evidence"`
	Returns   bead.Returns    `json:"returns"`
	// Documents lists every version, without bodies; DocShow reads one.
	Documents    []store.Document `json:"documents"`
	Conversation []store.Message  `json:"conversation"`
	ReviewState
}

// PhaseSpan is one stay in a phase, which may take several runs.
type PhaseSpan struct {
	Phase     bead.Phase   `json:"phase"`
	StartedAt time.Time    `json:"started_at"`
	EndedAt   *time.Time   `json:"ended_at"` // nil until a run has completed it
	Runs      int          `json:"runs"`
	Verdict   bead.Verdict `json:"verdict"`
}

func workflowStateOf(ctx context.Context, s *store.Store, b *bead.Bead) (w WorkflowState, err error) {
	w = WorkflowState{Phases: []PhaseSpan{}, Route: workflow.Phases(b), Steps: []workflow.Step{}, Returns: b.Flow.Returns, Documents: []store.Document{}}
	if b.Iterations > 0 {
		runs, err := s.Runs(ctx, store.RunFilter{Bead: b.ID})
		if err != nil {
			return w, err
		}
		w.Phases = spansOf(runs)
	}
	if b.Flow.HasSteps {
		view, err := s.PlanView(ctx, b.ID, -1)
		if err != nil {
			return w, err
		}
		w.Steps, w.Remaining, w.Evidence = view.Steps, view.Remaining, view.Evidence
	}
	if b.Flow.HasDocs {
		w.Documents, err = s.Documents(ctx, b.ID)
		if err != nil {
			return w, err
		}
	}
	w.ReviewState, err = reviewStateOf(ctx, s, b)
	if err != nil {
		return w, err
	}
	w.Conversation, err = s.Conversation(ctx, b.ID)
	return w, err
}

func spansOf(runs []store.Run) []PhaseSpan {
	spans := []PhaseSpan{}
	for _, r := range runs {
		if !r.Phase.Claims() {
			continue
		}
		if n := len(spans); n == 0 || spans[n-1].Phase != r.Phase || spans[n-1].EndedAt != nil {
			spans = append(spans, PhaseSpan{Phase: r.Phase, StartedAt: r.StartedAt})
		}
		span := &spans[len(spans)-1]
		span.Runs++
		if r.Status == bead.RunCompleted {
			span.EndedAt, span.Verdict = r.EndedAt, r.Verdict
		}
	}
	return spans
}

// DocArgs name a document. Version 0 is the latest; Body is for putting one.
type DocArgs struct {
	ID      string
	Kind    workflow.Kind
	Version int
	Body    string
}

func (d *Service) docPut(ctx context.Context, in DocArgs) (store.Document, error) {
	b, err := d.working(ctx, in.ID)
	if err != nil {
		return store.Document{}, err
	}
	if d.Rights != nil && in.Kind != workflow.Scratchpad && in.Kind != workflow.DocumentOf(d.Rights.Run.Phase) {
		return store.Document{}, fmt.Errorf("the %s phase may not write the %s document; a scratchpad takes any notes", d.Rights.Run.Phase, in.Kind)
	}
	return d.store.PutDocument(ctx, b.ID, in.Kind, d.Yard.Secrets.Mask(in.Body))
}

// working reads a bead. A run is refused any bead but the one that it has claimed.
func (d *Service) working(ctx context.Context, id string) (*bead.Bead, error) {
	b, err := d.store.Bead(ctx, id)
	if err == nil && d.Rights != nil && (b.ID != d.Rights.Run.Bead || !d.Rights.Run.Phase.Claims()) {
		return nil, fmt.Errorf("only the run that works on %s may do this", b.ID)
	}
	return b, err
}

func (d *Service) docShow(ctx context.Context, in DocArgs) (store.Document, error) {
	id, err := d.fullID(ctx, in.ID)
	if err != nil {
		return store.Document{}, err
	}
	return d.store.Document(ctx, id, in.Kind, in.Version)
}

func (d *Service) docList(ctx context.Context, id string) ([]store.Document, error) {
	id, err := d.fullID(ctx, id)
	if err != nil {
		return nil, err
	}
	return d.store.Documents(ctx, id)
}

// StepsArgs name a bead, and the iteration whose view of the plan is wanted; nil is the latest.
type StepsArgs struct {
	ID        string
	Iteration *int
}

func (d *Service) steps(ctx context.Context, in StepsArgs) (store.PlanView, error) {
	b, err := d.store.Bead(ctx, in.ID)
	switch {
	case err != nil:
		return store.PlanView{}, err
	case in.Iteration == nil:
		return d.store.PlanView(ctx, b.ID, -1)
	case *in.Iteration > b.Iterations:
		return store.PlanView{}, notFound(fmt.Sprintf("%s has had %d iterations", b.ID, b.Iterations))
	}
	return d.store.PlanView(ctx, b.ID, *in.Iteration)
}

// StepArgs set the status of one step.
type StepArgs struct {
	ID     string
	Step   int
	Status workflow.StepStatus
}

func (d *Service) stepSet(ctx context.Context, in StepArgs) (workflow.Step, error) {
	b, err := d.working(ctx, in.ID)
	if err != nil {
		return workflow.Step{}, err
	}
	if d.Rights != nil && !slices.Contains([]bead.Phase{bead.Plan, bead.Implement}, d.Rights.Run.Phase) {
		return workflow.Step{}, errors.New("only the plan and implement phases may set steps")
	}
	return d.store.SetStep(ctx, b.ID, in.Step, in.Status, d.Yard.Settings.Policy())
}

// Remark is something said on a bead. Ask makes a run's remark a question, which parks the bead.
type Remark struct {
	ID, Text string
	Ask      bool
}

func (d *Service) say(ctx context.Context, in Remark) (store.Message, error) {
	b, err := d.working(ctx, in.ID)
	switch {
	case err != nil:
		return store.Message{}, err
	case d.Rights == nil && in.Ask:
		return store.Message{}, bead.Invalid("--ask is for agents; just say it, and the agent answers in the conversation")
	case d.Rights == nil:
		return d.store.Say(ctx, b.ID, in.Text, false)
	}
	return d.Rights.send(func() (store.Message, error) { return d.store.Say(ctx, b.ID, d.Yard.Secrets.Mask(in.Text), in.Ask) })
}

// Continue has a bead's agent session resumed with a follow-up and all unsent comments, either of which is enough.
// A done bead gets a linked follow-up bead.
func (d *Service) Continue(ctx context.Context, id, text string) (store.Continuation, error) {
	if _, err := d.Yard.Fleet().Reap(ctx, d.store); err != nil {
		return store.Continuation{}, err
	}
	return d.store.Continue(ctx, d.Yard.Settings.Naming(), id, text)
}
