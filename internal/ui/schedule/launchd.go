package schedule

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
)

type launchd struct{}

func (launchd) file(name string) (string, error) {
	home, err := os.UserHomeDir()
	return filepath.Join(home, "Library", "LaunchAgents", name+".plist"), err
}

func (launchd) domain() string { return fmt.Sprint("gui/", os.Getuid()) }

func (l launchd) plan(j Job) (Plan, error) {
	path, err := l.file(j.Name)
	return Plan{Files: []File{render(path, j, nil)}, Output: j.Log, Caveat: "it runs only while you are logged in and the Mac is awake"}, err
}

func (l launchd) install(ctx context.Context, p Plan) error {
	if err := write(p.Files); err != nil {
		return err
	}
	l.unload(ctx, p.Name)
	_, err := run(ctx, "", "launchctl", "bootstrap", l.domain(), p.Files[0].Path)
	if err != nil {
		_ = erase(p.Files[0].Path) // or the next login would load it
	}
	return err
}

func (l launchd) remove(ctx context.Context, name string) (bool, error) {
	path, _ := l.file(name) // without a home there is none
	if !exists(path) {
		return false, nil
	}
	l.unload(ctx, name)
	return true, erase(path)
}

// unload ignores failure, because launchctl fails for a job that is not loaded.
func (l launchd) unload(ctx context.Context, name string) {
	_, _ = run(ctx, "", "launchctl", "bootout", l.domain()+"/"+name)
}
