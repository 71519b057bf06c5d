package main

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"railyard/internal/yard"
	"railyard/test/dolttest"
)

const track = "main"

//go:embed agent.sh
var agentScript string

// setup is how a rig differs from a default yard on a repository of one file.
type setup struct {
	test   string // the test command; `true` if empty
	agent  string // the agent's command; agent.sh if empty
	track  string // more keys for the track
	config string // more lines for railyard.yaml
	files  int
}

// rig is a fresh yard on a bare repository, in a temporary folder.
type rig struct {
	dir string
	// yard's open connection keeps one Dolt up for the rig's whole life.
	yard *yard.Yard
}

// withRig measures on a rig of its own, and leaves nothing of it behind.
func withRig[T any](ctx context.Context, b *bench, s setup, measure func(*rig) (T, error)) (result T, err error) {
	r := &rig{}
	r.dir, err = os.MkdirTemp("", "ry-bench-")
	if err != nil {
		return result, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(r.dir)) }()
	if err := errors.Join(r.makeRepository(ctx, s.files), r.configure(s)); err != nil {
		return result, err
	}
	r.yard, err = yard.Locate(r.path("railyard.yaml"))
	if err != nil {
		return result, err
	}
	defer func() { err = errors.Join(err, r.stop(context.WithoutCancel(ctx))) }()
	if err := r.yard.Connect(context.WithoutCancel(ctx)); err != nil {
		return result, err
	}
	dolt := r.yard.Database().PID
	result, err = measure(r)
	peak, peakErr := peakResident(dolt)
	b.doltPeak = max(b.doltPeak, peak)
	return result, errors.Join(err, peakErr)
}

// isolate makes this process, and all that it starts, use the built programs
// and none of the user's Railyard or git settings.
func isolate() error {
	bin, err := filepath.Abs(dolttest.Bin())
	if _, missing := os.Stat(filepath.Join(bin, "ry")); missing != nil {
		return fmt.Errorf("%w; run `make build` first", missing)
	}
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "RY_") || strings.HasPrefix(name, "GIT_") {
			err = errors.Join(err, os.Unsetenv(name))
		}
	}
	return errors.Join(err, setenv(map[string]string{
		"PATH":              bin + string(os.PathListSeparator) + os.Getenv("PATH"),
		"GIT_CONFIG_GLOBAL": os.DevNull, "GIT_CONFIG_NOSYSTEM": "1",
		"GIT_AUTHOR_NAME": "bench", "GIT_AUTHOR_EMAIL": "bench@railyard.invalid",
		"GIT_COMMITTER_NAME": "bench", "GIT_COMMITTER_EMAIL": "bench@railyard.invalid",
	}))
}

func setenv(variables map[string]string) (err error) {
	for name, value := range variables {
		err = errors.Join(err, os.Setenv(name, value))
	}
	return err
}

func (r *rig) path(parts ...string) string { return filepath.Join(r.dir, filepath.Join(parts...)) }

// makeRepository makes origin.git, and a clone of it for the bare git commands.
func (r *rig) makeRepository(ctx context.Context, files int) error {
	for i := range max(files, 1) {
		path := r.path("clone", "src", fmt.Sprint(i/50), fmt.Sprintf("%d.txt", i))
		content := strings.Repeat(fmt.Sprintf("a line of file %d\n", i), 100)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
			return err
		}
	}
	// Both sides start packed, and no background gc runs into a measurement.
	return r.script(ctx,
		"git init --bare --initial-branch=main origin.git",
		"git init --initial-branch=main clone",
		"git -C clone config gc.auto 0",
		"git -C clone add .",
		"git -C clone commit --message Start",
		"git -C clone repack -a -d",
		"git -C clone remote add origin ../origin.git",
		"git -C clone push origin main")
}

func (r *rig) configure(s setup) error {
	config := fmt.Sprintf("owner: bench\nrepo: origin.git\nagent: {runtime: command, command: %q}\ntracks: [{name: %s, test: %q, %s}]\n%s\n",
		cmp.Or(s.agent, agentScript), track, cmp.Or(s.test, "true"), s.track, s.config)
	return errors.Join(
		os.WriteFile(r.path("railyard.yaml"), []byte(config), 0o600),
		setenv(map[string]string{"RY_HOME": r.path("state"), "RY_CONFIG": r.path("railyard.yaml"), "BENCH": r.dir}))
}

func (r *rig) stop(ctx context.Context) error {
	r.yard.Close()
	_, err := r.run(ctx, "ry stop --timeout 0")
	return err
}

// run runs a command line of plain words in the rig's folder, with no shell, and returns its output.
func (r *rig) run(ctx context.Context, line string) (string, error) {
	argv := strings.Fields(line)
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir, cmd.Stderr, cmd.WaitDelay = r.dir, &stderr, time.Minute
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("`%s`: %w: %s", line, err, strings.TrimSpace(stderr.String()))
	}
	return string(out), err
}

// script runs command lines until one fails.
func (r *rig) script(ctx context.Context, lines ...string) error {
	for _, line := range lines {
		if _, err := r.run(ctx, line); err != nil {
			return err
		}
	}
	return nil
}

// time is how long a script takes.
func (r *rig) time(ctx context.Context, lines ...string) (time.Duration, error) {
	return timed(func() error { return r.script(ctx, lines...) })
}

// ask runs a command with --json and decodes its answer.
func ask[T any](ctx context.Context, r *rig, line string) (answer T, err error) {
	out, err := r.run(ctx, line+" --json")
	if err != nil {
		return answer, err
	}
	return answer, json.Unmarshal([]byte(out), &answer)
}
