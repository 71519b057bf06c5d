package store

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"gorm.io/gorm"

	"railyard/internal/rules/alert"
	"railyard/internal/rules/bead"
	"railyard/internal/rules/budget"
)

// Run is one start of an agent. Its id is also the token of its claim.
type Run struct {
	ID        string     `json:"id"`
	Bead      string     `json:"bead"`
	Engine    string     `json:"engine"`
	Track     string     `json:"track"`
	Role      string     `json:"role"`
	Phase     bead.Phase `json:"phase"`
	Runtime   string     `json:"runtime"`
	Account   string     `json:"-"`        // as in claim.AgentSpec
	Fallback  int        `json:"fallback"` // its agent's place in agent.fallback, from 1; 0 for the first choice
	Iteration int        `json:"iteration"`
	Prompt    string     `json:"prompt" gorm:"-"`
	Result    `gorm:"embedded"`
	// Charged is what counts against budgets: the reservation until the run ends,
	// and afterwards its cost, or an estimate if that was never learned.
	ChargedUSD     float64       `json:"-"`
	ChargedMinutes float64       `json:"-"`
	Launched       bool          `json:"-"`          // its agent was started
	Budget         budget.Limits `json:"-" gorm:"-"` // under which it was admitted
	SpareMinutes   float64       `json:"-" gorm:"-"` // as in a Grant
	Probing        bool          `json:"-" gorm:"-"`
	Day            string        `json:"day"`
	StartedAt      time.Time     `json:"started_at"`
	EndedAt        *time.Time    `json:"ended_at"`
	Seq            int64         `json:"-"`
}

// Result is how a run ended and what it used.
type Result struct {
	Status       bead.RunStatus `json:"status"`
	Cause        string         `json:"cause"`
	Verdict      bead.Verdict   `json:"verdict"`
	ExitCode     *int           `json:"exit_code"`
	SessionID    string         `json:"session_id"`
	Model        string         `json:"model"`
	InputTokens  int64          `json:"input_tokens"`
	OutputTokens int64          `json:"output_tokens"`
	CachedTokens int64          `json:"cached_tokens"`
	CostUSD      *float64       `json:"cost_usd"` // nil is unknown
	// APIEquivalent means that a subscription paid, and the dollars are what the API would have cost.
	APIEquivalent bool    `json:"api_equivalent"`
	Minutes       float64 `json:"minutes"`
	// Unbilled is set where a model answered and its cost could not be learned.
	Unbilled bool `json:"-" gorm:"-"`
	// Refused is set where the agent's final message had the fault in Cause. Its session is resumed to mend that.
	Refused bool           `json:"-" gorm:"-"`
	Trouble *alert.Trouble `json:"-" gorm:"-"`
	// Worked is set where the run has used tokens, called a tool or changed a file.
	Worked bool `json:"-" gorm:"-"`
	// Unanswered is set where the agent failed, and said why, before its model had answered once.
	Unanswered bool `json:"-" gorm:"-"`
	// Modelless is set for an agent that is a shell command, and need not call a model.
	Modelless bool `json:"-" gorm:"-"`
	// HasFallback is set where another agent may take the bead while this run's is held.
	HasFallback bool `json:"-" gorm:"-"`
	// Stopped is set where a person or the run's engine stopped it.
	Stopped bool `json:"-" gorm:"-"`
}

// During returns a store that acts as someone only while a run lasts and, if it has a claim, holds it.
func (s *Store) During(r *Run, actor string) *Store {
	return s.fenced(actor, func(t *tx) error {
		if r.Phase.Claims() {
			_, err := t.held(r)
			return err
		}
		now, err := byID[Run](t.db, "run", r.ID)
		if err == nil && now.Status != bead.RunRunning {
			return ErrClaimLost
		}
		return err
	})
}

// End records the end of a run that holds no claim.
func (s *Store) End(ctx context.Context, id string, result Result) error {
	return s.do(ctx, func(t *tx) error { return t.endRun(id, result) })
}

// endRun also corrects a run that was given up as lost, since its cost is now known.
func (t *tx) endRun(id string, result Result) error {
	r, err := byID[Run](t.db, "run", id)
	if err != nil || r.Status != bead.RunRunning && r.Status != bead.RunLost {
		return err
	}
	if r.Status == bead.RunLost {
		result.Status, result.Cause = bead.RunLost, r.Cause
	}
	var cost string
	if result.CostUSD != nil {
		cost = fmt.Sprintf(" for $%.4f", *result.CostUSD)
	}
	t.log(RunEnded, r.Bead, "%s %s%s%s", id, result.Status, cost, after(": ", result.Cause))
	if err := t.endProbe(r, result); err != nil {
		return err
	}
	return edit(t, r, func() {
		result.Cause, result.SessionID = clip(result.Cause, 8<<10), clip(result.SessionID, 255)
		result.Model = clip(cmp.Or(result.Model, r.Model), 255)
		r.Result, r.EndedAt, r.ChargedMinutes, r.ChargedUSD = result, &t.now, result.Minutes, result.charge(r.ChargedUSD)
	})
}

// loseRuns ends the runs of an owner that died. Each is charged what Meter last stored.
func (t *tx) loseRuns(owned *gorm.DB, why string) error {
	var runs []Run
	if err := owned.Where("status = ?", bead.RunRunning).Find(&runs).Error; err != nil {
		return err
	}
	for _, r := range runs {
		result := r.Result
		result.Status, result.Cause, result.Unbilled = bead.RunLost, why, true
		if r.Launched {
			result.Minutes = max(result.Minutes, min(t.now.Sub(r.StartedAt).Minutes(), r.ChargedMinutes))
		}
		if err := t.endRun(r.ID, result); err != nil {
			return err
		}
	}
	return nil
}

// LosePlanners ends planners' runs whose process has been silent for longer than stale.
func (s *Store) LosePlanners(ctx context.Context, stale time.Duration) error {
	// This is called often and seldom finds anything, so it checks before it queues with the writers.
	if planning, err := exists(s.db.WithContext(ctx).Model(&Run{}).Where("status = ? AND phase = ?", bead.RunRunning, bead.Dispatch)); !planning {
		return explain(err)
	}
	return s.do(ctx, func(t *tx) error {
		since := t.now.Add(-stale)
		beating := t.db.Model(&Heartbeat{}).Select("id").Where("beat_at > ?", since)
		return t.loseRuns(t.db.Where("phase = ? AND started_at < ? AND engine NOT IN (?)", bead.Dispatch, since, beating), "its planner ended")
	})
}

// RunFilter selects runs. Zero fields select everything.
type RunFilter struct {
	Bead  string
	Since time.Time
}

// Runs lists runs, oldest first.
func (s *Store) Runs(ctx context.Context, f RunFilter) ([]Run, error) {
	return read(ctx, s, func(db *gorm.DB, runs *[]Run) error {
		query := db.Where(&Run{Bead: f.Bead})
		if !f.Since.IsZero() {
			query = query.Where("started_at >= ? OR ended_at >= ?", f.Since, f.Since)
		}
		return query.Order("seq").Find(runs).Error
	})
}

// Run reads one run by its id or a unique prefix.
func (s *Store) Run(ctx context.Context, typed string) (*Run, error) {
	return read(ctx, s, func(db *gorm.DB, r **Run) error {
		id, err := resolve(db, "runs", "run", typed, strings.ToLower(typed), "ry runs")
		if err == nil {
			*r, err = byID[Run](db, "run", id)
		}
		return err
	})
}
