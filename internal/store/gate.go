package store

import (
	"time"

	"railyard/internal/bead"
)

// Terms describe the run that someone wants to start.
type Terms struct {
	Cast
	// Casts replace Cast for a claim, by the phase that the bead turns out to be in.
	Casts     map[bead.Phase]Cast
	Workflow  bead.Workflow // the track's
	MaxReview int           // with this many beads in review, none is begun; 0 is no cap
	Budget    Budget
	Day       string // the local date, as 2006-01-02
	NoRoom    string // why this machine's disk can take no run, if so
}

// Cast is who would do a phase.
type Cast struct {
	Role, Runtime, Model, Program string
	// Uncapped is set for an agent that may state its cost only when it has spent it all.
	Uncapped bool
}

// Scopes lists those whose alerts hold the cast's runs.
func (c Cast) Scopes() []Scope {
	return []Scope{RuntimeScope(c.Runtime), ProgramScope(c.Program), ModelScope(c.Runtime, c.Model)}
}

// Holds lists every scope whose alert holds the cast's runs on a track.
func (c Cast) Holds(track string) []Scope {
	scopes := append(c.Scopes(), DiskScope, TrackScope(track), AgentScope(track, c.Role))
	if track == "" {
		return scopes // only an engine can find out that the repo is back
	}
	return append(scopes, RepoScope)
}

// Closed says why the gate lets no run through.
type Closed struct {
	Why      string
	RetryAt  time.Duration // from now; 0 if unknown
	SpentOut bool          // the bead has used up its own budget
}

func (c *Closed) Error() string { return c.Why }

// admit is the one gate that every run passes. It checks pauses and holds,
// reserves money and time, and stores the run. beadLeft is what the bead's own
// budget leaves, or 0 for no limit. A *Closed leaves the transaction valid.
func (t *tx) admit(r *Run, terms Terms, beadLeft float64) (*Closed, error) {
	standing, err := t.alerts()
	if err != nil {
		return nil, err
	}
	if t.yard.Paused {
		return &Closed{Why: "the yard is paused; `ry resume` lets it go on"}, nil
	}
	if terms.NoRoom != "" {
		return &Closed{Why: terms.NoRoom}, nil
	}
	var probes []Alert
	for _, scope := range terms.Holds(r.Track) {
		a, held := standing[scope]
		switch {
		case !held:
		case a.RetryAt == nil || a.Probe != "":
			return &Closed{Why: a.Message}, nil
		case a.RetryAt.After(t.now):
			return &Closed{Why: a.Message, RetryAt: a.RetryAt.Sub(t.now)}, nil
		default:
			probes = append(probes, a)
		}
	}
	if closed, err := t.reserve(r, terms, beadLeft); closed != nil || err != nil {
		return closed, err
	}
	r.ID, r.Status, r.StartedAt, r.Day = NewID("run"), Running, t.now, terms.Day
	r.Role, r.Runtime, r.Model, r.Budget = terms.Role, terms.Runtime, terms.Model, terms.Budget
	r.Seq = t.log(RunStarted, r.Bead, "%s (%s)", r.ID, r.Phase)
	for _, a := range probes {
		r.Probing = true
		if err := t.db.Model(&a).Update("probe", r.ID).Error; err != nil {
			return nil, err
		}
	}
	return nil, t.db.Create(r).Error
}
