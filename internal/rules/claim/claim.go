// Package claim holds the one rule for whether a run may start. It does no I/O.
//
// Engines claim by it, and `ry why`, `ry wait`, `ry work`, the keeper and the report explain and
// predict by it. The store's queries only narrow the candidates that are put to it.
package claim

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"railyard/internal/rules/alert"
	"railyard/internal/rules/bead"
	"railyard/internal/rules/budget"
	"railyard/internal/rules/workflow"
)

// RunRequest is what the config and the machine say about a run that someone wants to start.
type RunRequest struct {
	AgentSpec
	// ByPhase replaces AgentSpec for a claim, by the phase that the bead turns out to be in.
	ByPhase      map[bead.Phase]AgentSpec
	Workflow     bead.Workflow // the track's
	Order        Order
	UnknownTrack bool // the config no longer has the track
	MaxReview    int  // with this many beads in review, no new one is begun; 0 is no limit
	Budget       budget.Limits
	Day          string // the local date, as 2006-01-02
	NoRoom       string // why this machine's disk can take no run, if it cannot
}

// AgentFor returns the first choice of agent for a phase.
func (r RunRequest) AgentFor(phase bead.Phase) AgentSpec {
	if agent, own := r.ByPhase[phase]; own {
		return agent
	}
	return r.AgentSpec
}

// Start returns the workflow and the phase of a bead's next run. Until its first claim, a bead
// that names no workflow follows its track's.
func (r RunRequest) Start(b bead.Bead) (bead.Workflow, bead.Phase) {
	if b.Claims > 0 || !b.Flow.Inherited || r.Workflow == "" {
		return b.Workflow, b.Phase
	}
	b.Workflow = r.Workflow
	return b.Workflow, workflow.First(&b)
}

// Quota bounds the beads that one start of the yard may take. A bead needs one place, however many runs it has.
type Quota struct {
	Places   int // 0 is no bound
	Admitted []string
}

// Full reports whether only the admitted beads may run.
func (q Quota) Full() bool { return q.Places > 0 && len(q.Admitted) >= q.Places }

// Conditions are a request together with the state of the yard.
type Conditions struct {
	RunRequest
	Track    string // empty for a run that holds no claim
	Now      time.Time
	Paused   bool
	Alerts   map[alert.Scope]alert.Alert
	InReview int
	Quota    Quota
	Today    budget.Day
}

// Kind is a kind of reason.
type Kind int

// The reasons that keep a run from starting.
const (
	Paused Kind = iota
	UnknownTrack
	NoRoom
	Held // by an alert
	DaySpent
	BeadSpent
	BackingOff
	ReviewFull
	NoPlace
)

// Reason is one thing that keeps a run from starting.
type Reason struct {
	Kind    Kind
	Message string
	Alert   *alert.Alert // the alert that stands for it, if one does
	Until   time.Time    // when it may be over; zero if that is unknown
	// Lasting is set if waiting is unlikely to help, so that it takes a person or more budget.
	Lasting bool
}

// Against lists the reasons why a ready bead cannot be claimed now. With none, it is eligible.
func (c Conditions) Against(b *bead.Bead) []Reason {
	_, phase := c.Start(*b)
	reasons := c.AgainstRun(c.AgentFor(phase))
	if c.Budget.BeadUSD > 0 && b.SpentOut >= c.Budget.BeadUSD {
		reasons = append(reasons, Reason{Kind: BeadSpent, Message: b.ID + " has spent its budget", Alert: c.alert(alert.BeadBudgetScope(b.ID)), Lasting: true})
	}
	if b.NotBefore != nil && b.NotBefore.After(c.Now) {
		reasons = append(reasons, Reason{Kind: BackingOff, Message: "it backs off", Until: *b.NotBefore})
	}
	if b.Claims == 0 && c.reviewIsFull() {
		message := fmt.Sprintf("no new bead is begun while %d wait in review (workflow.max_review)", c.InReview)
		reasons = append(reasons, Reason{Kind: ReviewFull, Message: message, Lasting: true})
	}
	if c.Quota.Full() && !slices.Contains(c.Quota.Admitted, b.ID) {
		reasons = append(reasons, Reason{Kind: NoPlace, Message: fmt.Sprintf("this start of the yard has taken its %d beads (--limit)", c.Quota.Places), Lasting: true})
	}
	return reasons
}

// AgainstRun lists the reasons why neither an agent nor its fallbacks can start a run, whatever the bead.
func (c Conditions) AgainstRun(agent AgentSpec) (reasons []Reason) {
	if c.Paused {
		reasons = append(reasons, Reason{Kind: Paused, Message: "the yard is paused; `ry resume` lets it go on", Lasting: true})
	}
	if c.UnknownTrack {
		reasons = append(reasons, Reason{Kind: UnknownTrack, Message: "its track " + c.Track + " is no longer in the config", Lasting: true})
	}
	// A full disk and a spent budget count as lasting once their alert stands, so that a person hears of them before the yard gives up.
	if disk := c.alert(alert.DiskScope); c.NoRoom != "" || disk != nil {
		reasons = append(reasons, Reason{Kind: NoRoom, Message: cmp.Or(c.NoRoom, c.Alerts[alert.DiskScope].Message), Alert: disk, Lasting: c.NoRoom != "" && disk != nil})
	}
	reasons = append(reasons, c.held(agent)...)
	if spent := c.Today.Exhausted(c.Budget); spent != "" {
		raised := c.alert(alert.DayScope)
		reasons = append(reasons, Reason{Kind: DaySpent, Message: spent, Alert: raised, Lasting: raised != nil})
	}
	return reasons
}

func (c Conditions) alert(scope alert.Scope) *alert.Alert {
	if a, stands := c.Alerts[scope]; stands {
		return &a
	}
	return nil
}

func (c Conditions) reviewIsFull() bool { return c.MaxReview > 0 && c.InReview >= c.MaxReview }
