package store

import (
	"context"
	"math"
	"time"

	"gorm.io/gorm"

	"railyard/internal/rules/alert"
	"railyard/internal/rules/bead"
	"railyard/internal/rules/claim"
)

// NotAdmitted says why a run may not start.
type NotAdmitted struct {
	Why     string
	RetryIn time.Duration // 0 if that is unknown
	// NeedsPerson is set where an alert or the bead's own budget is in the way, and waiting is unlikely to help.
	NeedsPerson bool
}

func (n *NotAdmitted) Error() string { return n.Why }

// yardState is the part of claim.Conditions that comes from the database, and is the same for all tracks.
func yardState(db *gorm.DB, y Yard, request claim.RunRequest) (c claim.Conditions, err error) {
	c = claim.Conditions{RunRequest: request, Now: y.Now, Paused: y.Paused}
	c.Alerts, err = readAlerts(db)
	if err != nil {
		return c, err
	}
	if request.MaxReview > 0 {
		var counts Counts
		if err := readCounts(db, &counts); err != nil {
			return c, err
		}
		c.InReview = counts.Total(bead.Review)
	}
	c.Quota, err = readQuota(db, y)
	if err != nil {
		return c, err
	}
	c.Today, err = readDay(db, request.Budget, request.Day)
	return c, err
}

// conditions reads the state of the yard for a run that would start in this transaction. It raises an alert if the daily
// budget is spent.
func (t *tx) conditions(track string, request claim.RunRequest) (claim.Conditions, error) {
	c, err := yardState(t.db, t.yard, request)
	if err != nil {
		return c, err
	}
	c.Track, t.standing = track, c.Alerts
	if spent := c.Today.Exhausted(c.Budget); spent != "" && !c.Paused {
		err = t.raise(alert.Alert{Scope: alert.DayScope, Kind: alert.OverBudget, Message: spent})
	}
	return c, err
}

// admit reserves money and time for a run that is eligible, and stores the run. A *NotAdmitted leaves the transaction valid.
func (t *tx) admit(r *Run, c claim.Conditions, beadLeft float64) (*NotAdmitted, error) {
	agent := c.Choose(c.AgentFor(r.Phase))
	if refusal, err := t.reserve(r, agent, c, beadLeft); refusal != nil || err != nil {
		return refusal, err
	}
	r.ID, r.Status, r.StartedAt, r.Day = NewID("run"), bead.RunRunning, t.now, c.Day
	r.Role, r.Runtime, r.Model, r.Budget = agent.Role, agent.Runtime, agent.Model, c.Budget
	r.Account, r.Fallback = agent.Account, agent.Place
	r.Seq = t.log(RunStarted, r.Bead, "%s (%s)", r.ID, r.Phase)
	for _, hold := range c.Holds(agent) {
		r.Probing = true
		if err := t.db.Model(&hold).Update("probe", r.ID).Error; err != nil {
			return nil, err
		}
	}
	return nil, t.db.Create(r).Error
}

// Begin admits a run that holds no claim: a planner's or a supervisor's. The error may be a *NotAdmitted.
func (s *Store) Begin(ctx context.Context, phase bead.Phase, beadID string, request claim.RunRequest) (*Run, error) {
	var refusal *NotAdmitted
	r, err := write(ctx, s, func(t *tx) (r *Run, err error) {
		r = &Run{Bead: beadID, Engine: t.actor, Phase: phase, Launched: true}
		refusal, err = t.begin(r, request)
		return r, err
	})
	if err == nil && refusal != nil {
		return nil, refusal
	}
	return r, err
}

func (t *tx) begin(r *Run, request claim.RunRequest) (*NotAdmitted, error) {
	left := math.Inf(1)
	if r.Bead != "" {
		b, err := t.bead(r.Bead)
		if err != nil {
			return nil, err
		}
		left, err = t.beadLeft(b, request.Budget)
		if left == 0 {
			return &NotAdmitted{Why: b.ID + " has spent its budget", NeedsPerson: true}, err
		}
	}
	c, err := t.conditions("", request)
	if err != nil {
		return nil, err
	}
	if reasons := c.AgainstRun(c.AgentSpec); len(reasons) > 0 {
		first := reasons[0]
		return &NotAdmitted{Why: first.Message, RetryIn: waitFor(first.Until, t.now), NeedsPerson: first.Lasting && first.Alert != nil}, nil
	}
	return t.admit(r, c, left)
}

// waitFor returns the time left until a moment, or 0 if that moment is unknown or past.
func waitFor(until, now time.Time) time.Duration { return max(until.Sub(now), 0) }
