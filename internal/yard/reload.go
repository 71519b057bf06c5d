package yard

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"time"

	"railyard/internal/agent"
	"railyard/internal/config"
	"railyard/internal/repo"
	"railyard/internal/store"
)

// What the state folder remembers of the config and of the last start.
const (
	lastGoodFile = "last-good.yaml"
	startedFile  = "started.yaml"
	keysFile     = "started-keys"
)

type fileStamp struct {
	size     int64
	modified time.Time
}

func stamp(path string) fileStamp {
	info, err := os.Stat(path)
	if err != nil {
		return fileStamp{}
	}
	return fileStamp{info.Size(), info.ModTime()}
}

// Reload picks up edits to the config file, and reports whether there were
// any. A broken edit leaves the last good config in force.
func (y *Yard) Reload() (changed bool) {
	y.reload.Lock()
	defer y.reload.Unlock()
	now := stamp(y.first.Path)
	if now == y.loaded {
		return false
	}
	c, err := config.Load(y.first.Path)
	if y.loaded, y.fault = now, err; err == nil {
		y.config.Store(c)
	}
	return true
}

// ConfigTrouble says why the config file, as it is now, is not fully in force.
func (y *Yard) ConfigTrouble() string {
	y.reload.Lock()
	defer y.reload.Unlock()
	if y.fault != nil {
		return fmt.Sprintf("%v (the yard carries on with the last good config)", y.fault)
	}
	if needsRestart(y.first, y.Config()) {
		return "a change to repo, base_branch, owner, dolt or orchestrator needs a restart: `ry stop`, then `ry start`"
	}
	return ""
}

func needsRestart(was, is *config.Config) bool {
	return was.Repo != is.Repo || was.BaseBranch != is.BaseBranch || was.Orchestrator != is.Orchestrator ||
		was.Database() != is.Database() || !reflect.DeepEqual(was.Dolt, is.Dolt)
}

// NoteStart keeps the config that a keeper starts with, and the names of the API keys in its environment.
func (y *Yard) NoteStart() error {
	keys := slices.DeleteFunc(agent.KeyVariables(agent.Command), func(name string) bool { return os.Getenv(name) == "" })
	return cmp.Or(y.storeConfig(startedFile, y.first), replaceFile(y.Path(keysFile), []byte(strings.Join(keys, "\n"))))
}

// HasKey reports whether agents would find an API key: in the running yard's environment, or else in this one.
func (y *Yard) HasKey(variable string) bool {
	if keys, err := os.ReadFile(y.Path(keysFile)); err == nil && y.Kept() {
		return slices.Contains(strings.Fields(string(keys)), variable)
	}
	return os.Getenv(variable) != ""
}

// startedWith returns the config that the running yard started with, where c differs from it in
// what needs a restart. Otherwise a later process would use another database or base than the rest.
func (y *Yard) startedWith(c *config.Config) *config.Config {
	if was, err := y.storedConfig(startedFile, c.Path); err == nil && needsRestart(was, c) && y.Kept() {
		return was
	}
	return c
}

// ConfigEdited is when the config file was last changed.
func (y *Yard) ConfigEdited() time.Time { return stamp(y.first.Path).modified }

// Seed stores the config in the database, and keeps it as the last good one.
func (y *Yard) Seed(ctx context.Context) error {
	c := y.Config()
	tracks := make([]store.Track, len(c.Tracks))
	for i, t := range c.Tracks {
		tracks[i] = store.Track{Name: t.Name, Language: t.Language, FilePatterns: t.FilePatterns, EngineSlots: t.EngineSlots}
	}
	if err := y.storeConfig(lastGoodFile, c); err != nil {
		return err
	}
	return y.Store.Seed(ctx, store.RailyardConfig{Owner: c.Owner, Repo: repo.Redact(c.Repo), BranchPrefix: c.BranchPrefix}, tracks)
}

func (y *Yard) storeConfig(name string, c *config.Config) error {
	text, err := c.YAML()
	if err != nil {
		return err
	}
	return replaceFile(y.Path(name), text)
}

// storedConfig reads a copy of the config as if it were at path.
func (y *Yard) storedConfig(name, path string) (*config.Config, error) {
	text, err := os.ReadFile(y.Path(name))
	if err != nil {
		return nil, err
	}
	return config.Parse(path, text)
}
