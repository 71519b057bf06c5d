// Package settings keeps a yard's config current while the yard runs, and puts it in the forms that the rules take.
package settings

import (
	"cmp"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"railyard/internal/config"
	"railyard/internal/rules/bead"
	"railyard/internal/rules/budget"
	"railyard/internal/rules/claim"
	"railyard/internal/rules/workflow"
	"railyard/internal/store"
	"railyard/internal/sys/clock"
	"railyard/internal/yard/statedir"
)

// Live is a config file that may be edited at any time. It is safe for concurrent use.
type Live struct {
	// Started is the config as it was when this process, or the running yard, started. It decides what only a restart can change.
	Started *config.Config

	state  *statedir.Folder
	config atomic.Pointer[config.Config]
	reload sync.Mutex
	loaded fileStamp
	fault  error // in the config file as it is now
}

// Load reads the config at path, and opens its yard's state folder. If lenient is set, the last good config stands in for a broken one.
func Load(path string, lenient bool) (*Live, *statedir.Folder, error) {
	l := &Live{loaded: stamp(path)}
	c, fault := config.Load(path)
	if fault != nil && !lenient {
		return nil, nil, fault
	}
	var err error
	l.state, err = statedir.Open(filepath.Dir(path))
	if err != nil {
		return nil, nil, cmp.Or(fault, err)
	}
	if fault != nil {
		c, err = l.storedConfig(lastGoodFile, path)
		if err != nil {
			return nil, nil, fault
		}
	}
	l.config.Store(c)
	l.Started, l.fault = l.startedWith(c), fault
	return l, l.state, nil
}

// Config is the last good config.
func (l *Live) Config() *config.Config { return l.config.Load() }

// Naming is what creating a bead needs from the config.
func (l *Live) Naming() store.Naming {
	c := l.Config()
	n := store.Naming{BranchPrefix: c.BranchPrefix, Tracks: c.TrackNames(), Workflows: map[string]bead.Workflow{}}
	for _, track := range n.Tracks {
		n.Workflows[track] = c.WorkflowOf(track)
	}
	return n
}

// Policy is how often the config lets a bead be tried.
func (l *Live) Policy() bead.Policy {
	c := l.Config()
	return bead.Policy{
		Attempts: c.Limits.Attempts, Cycles: c.Limits.Cycles, Iterations: c.Limits.Iterations, StepFailures: c.Limits.StepFailures,
		Gates: c.Workflow.Gates, Supervised: c.Supervises(), Conflicts: c.Limits.Conflicts, Stack: c.Stacks() && !c.MergeGate(),
	}
}

// Budget is the config's limits on spending.
func (l *Live) Budget() budget.Limits { return budget.Limits(l.Config().Budget) }

// RunRequest describes a run that would start now in a role, on a track or on none.
func (l *Live) RunRequest(role config.Role, track string) claim.RunRequest {
	return claim.RunRequest{AgentSpec: AgentSpecOf(role, l.Config().AgentFor(role, track)), Budget: l.Budget(), Day: l.Today(), NoRoom: l.state.DiskTrouble()}
}

// ClaimRequest describes the run that a claim on a track would start, in whichever phase.
func (l *Live) ClaimRequest(track string) claim.RunRequest {
	c, request := l.Config(), l.RunRequest(config.RoleDeveloper, track)
	request.Workflow, request.MaxReview, request.ByPhase = c.WorkflowOf(track), c.Workflow.MaxReview, map[bead.Phase]claim.AgentSpec{}
	_, unknown := c.Track(track)
	request.UnknownTrack, request.Order = unknown != nil, c.ClaimOrder
	for _, phase := range bead.Phases {
		role := config.Role(workflow.RoleOf(phase))
		request.ByPhase[phase] = AgentSpecOf(role, c.AgentFor(role, track))
	}
	return request
}

// Now is the time in the yard's zone: that of a database which hosts may share, or else this machine's.
func (l *Live) Now() time.Time {
	if l.Started.Dolt == nil {
		return time.Now()
	}
	return clock.Now()
}

// Today is the date that daily budgets go by.
func (l *Live) Today() string { return l.Now().Format(time.DateOnly) }

// Base names the branch that work lands on, given the yard's row.
func (l *Live) Base(row store.Yard) string {
	return cmp.Or(row.BaseOverride, l.Started.BaseBranch, row.DefaultBase)
}
