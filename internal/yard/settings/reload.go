package settings

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"time"

	"railyard/internal/agent"
	"railyard/internal/config"
	"railyard/internal/sys/atomicfile"
	"railyard/internal/yard/statedir"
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
func (l *Live) Reload() (changed bool) {
	l.reload.Lock()
	defer l.reload.Unlock()
	now := stamp(l.Started.Path)
	if now == l.loaded {
		return false
	}
	c, err := config.Load(l.Started.Path)
	l.loaded, l.fault = now, err
	if err == nil {
		l.config.Store(c)
	}
	return true
}

// Trouble says why the config file, as it is now, is not fully in force.
func (l *Live) Trouble() string {
	l.reload.Lock()
	defer l.reload.Unlock()
	if l.fault != nil {
		return fmt.Sprintf("%v (the yard carries on with the last good config)", l.fault)
	}
	if needsRestart(l.Started, l.Config()) {
		return "a change to repo, base_branch, owner, dolt or orchestrator needs a restart: `ry stop`, then `ry start`"
	}
	return ""
}

func needsRestart(was, is *config.Config) bool {
	return was.Repo != is.Repo || was.BaseBranch != is.BaseBranch || was.Orchestrator != is.Orchestrator ||
		was.Database() != is.Database() || !reflect.DeepEqual(was.Dolt, is.Dolt)
}

// NoteStart keeps the config that a keeper starts with, and the names of the API keys in its environment.
func (l *Live) NoteStart() error {
	keys := slices.DeleteFunc(agent.AllKeyVariables(), func(name string) bool { return os.Getenv(name) == "" })
	if err := l.storeConfig(startedFile, l.Started); err != nil {
		return err
	}
	return atomicfile.Write(l.state.Path(keysFile), []byte(strings.Join(keys, "\n")), atomicfile.Options{})
}

// HasKey reports whether agents would find an API key: in the running yard's environment, or else in this one.
func (l *Live) HasKey(variable string) bool {
	if keys, err := os.ReadFile(l.state.Path(keysFile)); err == nil && l.state.Kept() {
		return slices.Contains(strings.Fields(string(keys)), variable)
	}
	return os.Getenv(variable) != ""
}

// startedWith returns the config that the running yard started with, if c differs from it in a setting that needs a
// restart. Otherwise a later process would use a different database or base from the rest.
func (l *Live) startedWith(c *config.Config) *config.Config {
	if was, err := l.storedConfig(startedFile, c.Path); err == nil && needsRestart(was, c) && l.state.Kept() {
		return was
	}
	return c
}

// Edited is when the config file was last changed.
func (l *Live) Edited() time.Time { return stamp(l.Started.Path).modified }

func (l *Live) storeConfig(name string, c *config.Config) error {
	text, err := c.YAML()
	if err != nil {
		return err
	}
	return atomicfile.Write(l.state.Path(name), text, atomicfile.Options{})
}

// storedConfig reads a copy of the config as if it were at path.
func (l *Live) storedConfig(name, path string) (*config.Config, error) {
	text, err := os.ReadFile(l.state.Path(name))
	if err != nil {
		return nil, err
	}
	return config.Parse(path, text)
}

// KeepAsGood stores a config as the one to fall back on while the file is broken.
func (l *Live) KeepAsGood(c *config.Config) error { return l.storeConfig(lastGoodFile, c) }

// ErrNeverUsed means that a yard has no last good config, which it gets with its database.
var ErrNeverUsed = errors.New("the yard has never been used")

// Remembered is a yard's last good config, for a caller that has only the state folder.
func Remembered(state *statedir.Folder) (l *Live, err error) {
	l = &Live{state: state}
	l.Started, err = l.storedConfig(lastGoodFile, filepath.Join(state.Checkout(), config.FileName))
	if errors.Is(err, os.ErrNotExist) {
		return nil, ErrNeverUsed
	}
	if err != nil {
		return nil, fmt.Errorf("its last good config, %s, cannot be read", state.Path(lastGoodFile))
	}
	l.config.Store(l.Started)
	return l, nil
}
