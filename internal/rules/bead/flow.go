package bead

import (
	"database/sql/driver"
	"encoding/json"
	"fmt"
	"time"
)

// Phase is the kind of work that a run does.
type Phase string

// The phases of a bead, and the two of runs that hold no claim.
const (
	Research   Phase = "research"
	Decide     Phase = "decide"
	Plan       Phase = "plan"
	PlanReview Phase = "plan-review"
	Implement  Phase = "implement"
	QA         Phase = "qa"

	Dispatch  Phase = "dispatch"
	Supervise Phase = "supervise"
)

// Phases lists a bead's phases in order.
var Phases = []Phase{Research, Decide, Plan, PlanReview, Implement, QA}

// Claims reports whether a run in this phase holds a claim on its bead.
func (p Phase) Claims() bool { return p != Dispatch && p != Supervise }

// Workflow names a sequence of phases.
type Workflow string

// The workflows.
const (
	Direct  Workflow = "direct"
	Simple  Workflow = "simple"
	Complex Workflow = "complex"
	Auto    Workflow = "auto"
)

// Workflows lists them all.
var Workflows = []Workflow{Direct, Simple, Complex, Auto}

// Choices lists the values that a file may give.
func (Workflow) Choices() []string { return Words(Workflows) }

// Gate is a point at which a bead waits for a person.
type Gate string

// The gates. All but GateQuestion are approvals that the config asks for.
const (
	GateResearch Gate = "research"
	GatePlan     Gate = "plan"
	GateMerge    Gate = "merge"
	GateQuestion Gate = "question"
)

// Choices lists the values that a file may give.
func (Gate) Choices() []string { return Words([]Gate{GateResearch, GatePlan, GateMerge}) }

// Verdict is the answer of a phase that judges.
type Verdict string

// Action is what a run asks to happen after it.
type Action string

// The actions.
const (
	Execute Action = "execute"
	Replan  Action = "replan"
	AskUser Action = "ask_user"
	Stop    Action = "stop"
)

// Returns counts how often a bead was sent back to each phase.
type Returns struct {
	Research  int `json:"research"`
	Plan      int `json:"plan"`
	Implement int `json:"implement"`
}

// Flow is a bead's place in its workflow, beyond its phase. It is stored as one JSON column.
type Flow struct {
	Inherited   bool     `json:"inherited,omitzero"` // the workflow is the config's, and follows it until the first claim
	Route       Workflow `json:"route,omitzero"`     // what `decide` chose
	OwnResearch bool     `json:"own_research,omitzero"`
	OwnPlan     bool     `json:"own_plan,omitzero"`
	Planned     bool     `json:"planned,omitzero"`  // it was split from a bead whose planning was over
	Reviewed    bool     `json:"reviewed,omitzero"` // its one plan review is over
	Returns     Returns  `json:"returns,omitzero"`
	Documented  bool     `json:"documented,omitzero"` // the current phase's document is in
	HasSteps    bool     `json:"has_steps,omitzero"`
	HasDocs     bool     `json:"has_docs,omitzero"`
	Stepped     bool     `json:"stepped,omitzero"` // the current run has finished a step
	Next        Action   `json:"next,omitzero"`    // what the current run has asked for
	NextWhy     string   `json:"next_why,omitzero"`
	Forgiven    int      `json:"forgiven,omitzero"`  // iterations that do not count toward the limit
	Follows     string   `json:"follows,omitzero"`   // the done bead whose session it continues
	Undoes      []string `json:"undoes,omitzero"`    // of a revert: the beads that were done when its inverse was made, parents first
	Onto        string   `json:"onto,omitzero"`      // the base's tip before its landing, if that added several commits to the base's own line
	Base        string   `json:"base,omitzero"`      // the newest commit of the base that its work includes
	Owes        []string `json:"owes,omitzero"`      // the tracks whose tests have failed on a tree with its work, and must pass before it lands
	Cutoffs     int      `json:"cutoffs,omitzero"`   // the runs in this phase that did work and were then cut short
	Unusable    int      `json:"unusable,omitzero"`  // how often in a row its workspace could not be used
	Refused     int64    `json:"refused,omitzero"`   // the first of its latest runs that failed before the model answered
	WasDraft    bool     `json:"was_draft,omitzero"` // it was a draft when it was cancelled

	Stack        Stack    `json:"stack,omitzero"`          // the queued work that its own is built on
	Releases     bool     `json:"releases,omitzero"`       // while it is in the merge queue, its dependents may start on its work
	Place        int64    `json:"place,omitzero"`          // its place in the merge queue, kept while it resolves a conflict
	Conflicts    int      `json:"conflicts,omitzero"`      // how many it has been given to resolve
	Contested    []string `json:"contested,omitzero"`      // the files in which it has had conflicts
	LastSession  string   `json:"last_session,omitzero"`   // the session that did its work
	Agent        string   `json:"agent,omitzero"`          // the runtime and model that did its work
	TestRun      string   `json:"test_run,omitzero"`       // its last failed merge test
	FailedTests  []string `json:"failed_tests,omitzero"`   // the names of the tests that failed in that, until the work is done anew
	BackFromTest bool     `json:"back_from_test,omitzero"` // no run has failed or completed since that test, so the evidence is the test's

	Since time.Time `json:"since,omitzero"` // when it got its status
	Time  TimeSpent `json:"time,omitzero"`

	Subject     string   `json:"subject,omitzero"`     // the first line of its landing's message; "" for the title
	Findings    Findings `json:"findings,omitzero"`    // what the guards found in its work, whether they are on or not
	Explanation string   `json:"explanation,omitzero"` // why the work should land despite them
}

// Value implements driver.Valuer.
func (f Flow) Value() (driver.Value, error) {
	text, err := json.Marshal(f)
	return string(text), err
}

// Scan implements sql.Scanner.
func (f *Flow) Scan(stored any) error {
	*f = Flow{}
	return json.Unmarshal(fmt.Appendf(nil, "%s", stored), f)
}

// KeepPolicy says when a bead's workspace may be removed.
type KeepPolicy string

// The policies.
const (
	KeepAuto   KeepPolicy = "auto"   // when it is due
	KeepManual KeepPolicy = "manual" // only when it is named
	KeepPinned KeepPolicy = "pinned" // never
)

// KeepPolicies lists them all.
var KeepPolicies = []KeepPolicy{KeepAuto, KeepManual, KeepPinned}

// ParsePhase reads one of a bead's phases in any letter case.
func ParsePhase(s string) (Phase, error) { return Parse("phase", s, Phases) }

// ParseWorkflow reads a workflow in any letter case.
func ParseWorkflow(s string) (Workflow, error) { return Parse("workflow", s, Workflows) }

// ParseAction reads a next action in any letter case.
func ParseAction(s string) (Action, error) {
	return Parse("next action", s, []Action{Execute, Replan, AskUser, Stop})
}

// ParseKeepPolicy reads a workspace's policy in any letter case.
func ParseKeepPolicy(s string) (KeepPolicy, error) {
	return Parse("policy", s, KeepPolicies)
}
