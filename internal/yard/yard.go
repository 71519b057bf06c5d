// Package yard opens a yard: its config, its state folder, its database and its repository.
package yard

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"

	"railyard/internal/agent"
	"railyard/internal/bead"
	"railyard/internal/config"
	"railyard/internal/proc"
	"railyard/internal/repo"
	"railyard/internal/store"
	"railyard/internal/wake"
	"railyard/internal/workflow"
)

// Yard is one repository with its database and state.
type Yard struct {
	ID    string
	Dir   string // the state folder
	Repo  *repo.Repo
	Store *store.Store // nil until Connect
	Wake  wake.Board

	config  atomic.Pointer[config.Config]
	first   *config.Config // as it was when this process, or the running yard, started
	reload  sync.Mutex
	loaded  fileStamp
	fault   error // in the config file as it is now
	machine func() string
	secrets secrets

	sandboxWorks atomic.Bool
}

// Open locates a yard and connects to its database.
func Open(ctx context.Context, configPath string) (*Yard, error) {
	y, err := Locate(configPath)
	if err != nil {
		return nil, err
	}
	return y, y.Connect(ctx)
}

// Locate loads the config, found as config.Find does, and makes the state folder. It starts nothing.
func Locate(configPath string) (*Yard, error) {
	return locate(configPath, false)
}

// LocateRunning is Locate for what serves or stops a yard that runs already:
// while the config is broken, it makes do with the last good one.
func LocateRunning(configPath string) (*Yard, error) {
	return locate(configPath, true)
}

// LocateLeniently makes do with the last good config while the yard runs, so that a
// broken edit cannot keep anyone from watching, steering or stopping it.
func LocateLeniently(ctx context.Context, configPath string) (*Yard, error) {
	y, fault := Locate(configPath)
	if fault == nil {
		return y, nil
	}
	y, err := LocateRunning(configPath)
	if err != nil || !y.seemsRunning(ctx) {
		return nil, fault
	}
	return y, nil
}

func locate(configPath string, lenient bool) (*Yard, error) {
	path, err := config.Find(configPath)
	if err != nil {
		return nil, err
	}
	y := &Yard{loaded: stamp(path)}
	c, fault := config.Load(path)
	if fault != nil && !lenient {
		return nil, fault
	}
	if y.ID, y.Dir, err = stateFolder(filepath.Dir(path)); err != nil {
		return nil, cmp.Or(fault, err)
	}
	if fault != nil {
		if c, err = y.storedConfig(lastGoodFile, path); err != nil {
			return nil, fault
		}
	}
	y.config.Store(c)
	y.Wake = wake.Board(y.Path("wake"))
	y.first, y.fault = y.startedWith(c), fault
	y.Repo = repo.Open(repo.Options{Location: y.first.Repo, StateDir: y.Dir, Checkout: c.Dir(), Owner: y.first.Owner, Confine: y.confineGit})
	y.machine = sync.OnceValue(y.machineID)
	return y, nil
}

// Close disconnects from the database.
func (y *Yard) Close() {
	if y.Store != nil {
		y.Store.Close()
	}
}

// Config is the last good config.
func (y *Yard) Config() *config.Config { return y.config.Load() }

// Path names a file in the state folder.
func (y *Yard) Path(parts ...string) string {
	return filepath.Join(append([]string{y.Dir}, parts...)...)
}

// Naming is what creating a bead needs from the config.
func (y *Yard) Naming() store.Naming {
	c := y.Config()
	n := store.Naming{BranchPrefix: c.BranchPrefix, Tracks: c.TrackNames(), Workflows: map[string]bead.Workflow{}}
	for _, track := range n.Tracks {
		n.Workflows[track] = c.WorkflowOf(track)
	}
	return n
}

// Policy is how often the config lets a bead be tried.
func (y *Yard) Policy() bead.Policy {
	c := y.Config()
	return bead.Policy{
		Attempts: c.Limits.Attempts, Cycles: c.Limits.Cycles, Iterations: c.Limits.Iterations, StepFailures: c.Limits.StepFailures,
		Gates: c.Workflow.Gates, Supervised: c.Supervises(),
	}
}

// Budget is the config's limits on spending.
func (y *Yard) Budget() store.Budget { return store.Budget(y.Config().Budget) }

// Terms describe a run in a role, on a track or on none, that would start now.
func (y *Yard) Terms(role config.Role, track string) store.Terms {
	return store.Terms{Cast: CastOf(role, y.Config().AgentFor(role, track)), Budget: y.Budget(), Day: y.Today(), NoRoom: y.DiskTrouble()}
}

// CastOf describes an agent to the gate.
func CastOf(role config.Role, a config.Agent) store.Cast {
	return store.Cast{
		Role: string(role), Runtime: string(a.Runtime), Model: a.Model,
		Program: agent.Program(agent.Runtime(a.Runtime), a.Command), Uncapped: a.Runtime == config.Command,
	}
}

// ClaimTerms describe the run that a claim on a track would start, in whichever phase.
func (y *Yard) ClaimTerms(track string) store.Terms {
	c, terms := y.Config(), y.Terms(config.RoleDeveloper, track)
	terms.Workflow, terms.MaxReview, terms.Casts = c.WorkflowOf(track), c.Workflow.MaxReview, map[bead.Phase]store.Cast{}
	for _, phase := range bead.Phases {
		role := config.Role(workflow.RoleOf(phase))
		terms.Casts[phase] = CastOf(role, c.AgentFor(role, track))
	}
	return terms
}

// Self says where this process runs.
func (y *Yard) Self() store.Process {
	self := proc.Self()
	host, _ := os.Hostname()
	return store.Process{PID: self.PID, PIDStart: self.Start, Host: host, Machine: y.machine()}
}

// Local identifies a process, if it is one of this machine's.
func (y *Yard) Local(p store.Process) (proc.Identity, bool) {
	return proc.Identity{PID: p.PID, Start: p.PIDStart}, p.PID != 0 && p.Machine == y.machine()
}

// Gone reports whether a process is known to have ended. Of another machine's, only its heartbeat tells.
func (y *Yard) Gone(p store.Process) bool {
	id, local := y.Local(p)
	return p.PID == 0 || local && !id.Alive()
}

// notify wakes whoever a change concerns.
func (y *Yard) notify(c store.Change) {
	for track, n := range c.Ready {
		if y.Wake.WakeIdle(track, n) == 0 {
			c.Keeper = true // it may move an engine there
		}
	}
	if c.Yardmaster {
		wake.Send(y.Wake.Yardmaster())
	}
	if c.Keeper {
		wake.Send(y.Wake.Keeper())
	}
	if c.AllEngines {
		y.Wake.WakeEngines()
	}
	for _, id := range c.Engines {
		wake.Send(y.Wake.Engine(id))
	}
}
