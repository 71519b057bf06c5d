package schedule

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

const (
	// exitPatience outlasts the ExitTimeOut in the job's file, after which launchd kills the job.
	exitPatience = 75 * time.Second
	exitPoll     = 100 * time.Millisecond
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

// install leaves an unchanged job alone, since loading it again would stop its work. If launchd refuses the new job, the
// earlier one is put back.
func (l launchd) install(ctx context.Context, p Plan) error {
	file := p.Files[0]
	earlier, _ := os.ReadFile(file.Path)
	if string(earlier) == file.Content && l.loaded(ctx, p.Name) {
		return nil
	}
	// An interrupt between unloading and loading would leave no job.
	ctx = context.WithoutCancel(ctx)
	err := l.load(ctx, p.Name, file)
	switch {
	case err == nil:
		return nil
	case earlier == nil:
		return errors.Join(err, erase(file.Path)) // or the next login would load it
	case l.load(ctx, p.Name, File{file.Path, string(earlier)}) != nil:
		return fmt.Errorf("%w; the earlier job starts again at your next login", err)
	}
	return fmt.Errorf("%w; the earlier job stays", err)
}

// load waits for a running job to end: bootout returns before it has, and bootstrap fails until then.
func (l launchd) load(ctx context.Context, name string, file File) error {
	if err := write([]File{file}); err != nil {
		return err
	}
	l.unload(ctx, name)
	for deadline := time.Now().Add(exitPatience); l.loaded(ctx, name) && time.Now().Before(deadline); {
		time.Sleep(exitPoll)
	}
	_, err := run(ctx, "", "launchctl", "bootstrap", l.domain(), file.Path)
	return err
}

func (l launchd) loaded(ctx context.Context, name string) bool {
	_, err := run(ctx, "", "launchctl", "print", l.domain()+"/"+name)
	return err == nil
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
