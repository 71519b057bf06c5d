// Package yard opens a yard: its config, its state folder, its database and its repository.
package yard

import (
	"context"

	"railyard/internal/config"
	"railyard/internal/git/repo"
	"railyard/internal/store"
	"railyard/internal/sys/wake"
	"railyard/internal/yard/confine"
	"railyard/internal/yard/fleet"
	"railyard/internal/yard/guards"
	"railyard/internal/yard/secrets"
	"railyard/internal/yard/settings"
	"railyard/internal/yard/statedir"
)

// Yard is an open yard. It only holds the parts, so that a package can be given those that it uses.
type Yard struct {
	State    *statedir.Folder
	Settings *settings.Live
	Secrets  *secrets.Secrets
	Sandbox  *confine.Sandbox
	Repo     *repo.Repo
	Store    *store.Store // nil until Connect
}

// Open locates a yard and connects to its database.
func Open(ctx context.Context, configPath string) (*Yard, error) {
	y, err := Locate(configPath)
	if err != nil {
		return nil, err
	}
	return y, y.Connect(ctx)
}

// Locate loads the config, found as FindConfig does, and makes the state folder. It starts nothing.
func Locate(configPath string) (*Yard, error) {
	return locate(configPath, false)
}

// LocateRunning is Locate for commands that serve or stop a yard that is already running. While the config is broken, it
// uses the last good one.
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
	path, err := FindConfig(configPath)
	if err != nil {
		return nil, err
	}
	live, state, err := settings.Load(path, lenient)
	if err != nil {
		return nil, err
	}
	state.NoteConfig(path)
	return assemble(live, state), nil
}

func assemble(live *settings.Live, state *statedir.Folder) *Yard {
	y := &Yard{State: state, Settings: live, Secrets: secrets.New(live, state), Sandbox: &confine.Sandbox{Settings: live, State: state}}
	screen := func(ctx context.Context, base, c repo.Commit) error { return y.Inspector().Screen(ctx, base, c) }
	y.Repo = repo.Open(repo.Options{
		Location: live.Started.Repo, StateDir: state.Dir, Checkout: live.Config().Dir(), Owner: live.Started.Owner, Confine: y.Sandbox.Git, Screen: screen,
	})
	y.Sandbox.Mirror = y.Repo.MirrorDir()
	return y
}

// Inspector examines changes for the guards.
func (y *Yard) Inspector() guards.Inspector {
	return guards.Inspector{Repo: y.Repo, Settings: y.Settings, Secrets: y.Secrets}
}

// Close disconnects from the database.
func (y *Yard) Close() {
	if y.Store != nil {
		y.Store.Close()
	}
}

// Config is the last good config.
func (y *Yard) Config() *config.Config { return y.Settings.Config() }

// Fleet is the yard's processes. It needs Connect.
func (y *Yard) Fleet() fleet.Fleet {
	return fleet.Fleet{Store: y.Store, State: y.State, Settings: y.Settings}
}

// notify wakes whoever a change concerns.
func (y *Yard) notify(c store.Change) {
	for track, n := range c.Ready {
		if y.State.Wake.WakeIdle(track, n) == 0 {
			c.Keeper = true // it may move an engine there
		}
	}
	if c.Yardmaster {
		wake.Send(y.State.Wake.Yardmaster())
	}
	if c.Keeper {
		wake.Send(y.State.Wake.Keeper())
	}
	if c.AllEngines {
		y.State.Wake.WakeEngines()
	}
	for _, id := range c.Engines {
		wake.Send(y.State.Wake.Engine(id))
	}
}

// Seed stores the config in the database, and keeps it as the last good one.
func (y *Yard) Seed(ctx context.Context) error {
	c := y.Config()
	tracks := make([]store.Track, len(c.Tracks))
	for i, t := range c.Tracks {
		tracks[i] = store.Track{Name: t.Name, Language: t.Language, FilePatterns: t.FilePatterns, EngineSlots: t.EngineSlots}
	}
	if err := y.Settings.KeepAsGood(c); err != nil {
		return err
	}
	return y.Store.Seed(ctx, store.RailyardConfig{Owner: c.Owner, Repo: repo.Redact(c.Repo), BranchPrefix: c.BranchPrefix}, tracks)
}

// seemsRunning is Running for a yard that is not connected. It starts no database to find out.
func (y *Yard) seemsRunning(ctx context.Context) bool {
	if y.State.Kept() {
		return true
	}
	if y.Asleep() || y.Connect(ctx) != nil {
		return false
	}
	defer y.Close()
	running, _ := y.Fleet().Running(ctx)
	return running
}

// Asleep reports whether it is certain, without a database, that nothing of the yard runs.
func (y *Yard) Asleep() bool { return !y.State.Kept() && !y.Server().Alive() && y.Config().Dolt == nil }

// YieldWorkspace sets this machine's workspace of a bead aside if another machine has
// taken the work further. The caller holds the workspace's lock.
func (y *Yard) YieldWorkspace(ctx context.Context, b *store.Bead) (store.Whereabouts, error) {
	at, err := y.Store.Whereabouts(ctx, b)
	if err != nil || !y.State.Elsewhere(at.Work) {
		return at, err
	}
	return at, y.Repo.Workspace(b.ID).GiveWay(ctx, b.Branch)
}
