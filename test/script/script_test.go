// Package script tests the built programs through sessions in testdata, which read like a terminal's.
//
// Each starts in $WORK/repo, a checkout of the session's files under repo/. Unless
// they include a railyard.yaml, it has the one in testdata.
package script

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"railyard/internal/store/embedded"
	"railyard/test/dolttest"
)

func TestMain(m *testing.M) { os.Exit(dolttest.Main(m)) }

func TestSessions(t *testing.T) {
	testscript.Run(t, testscript.Params{Dir: "testdata", Setup: setUp, Cmds: commands, RequireUniqueNames: true})
}

func setUp(env *testscript.Env) error {
	work, server := env.WorkDir, dolttest.Info()
	env.Cd = filepath.Join(work, "repo")
	env.Vars = append(env.Vars,
		"HOME="+filepath.Join(work, "home"), "RY_HOME="+filepath.Join(work, "state"), "BIN="+dolttest.Bin(),
		"GIT_CONFIG_NOSYSTEM=1", "TERM=xterm", "LANG=C.UTF-8",
		"SERVER_PORT="+strconv.Itoa(server.Port), "SERVER_PASSWORD="+server.Password)
	for _, name := range []string{"GOCOVERDIR", "GORACE"} {
		if value := os.Getenv(name); value != "" {
			env.Setenv(name, value)
		}
	}
	env.Defer(func() { cleanUp(work, env.Vars) })
	if err := errors.Join(os.MkdirAll(env.Cd, 0o755), os.MkdirAll(env.Getenv("HOME"), 0o755), addConfig(env.Cd)); err != nil {
		return err
	}
	return run(env.Cd, env.Vars, "sh", "-c", `git init -q -b main && git config user.name Alice && git config user.email alice@example.com &&
		git add -A && git commit -qm "First commit"`)
}

func addConfig(checkout string) error {
	path := filepath.Join(checkout, "railyard.yaml")
	if _, err := os.Stat(path); err == nil {
		return nil
	}
	text, err := os.ReadFile(filepath.Join("testdata", "railyard.yaml"))
	return errors.Join(err, os.WriteFile(path, text, 0o644))
}

// cleanUp stops the yard of every checkout, and then the servers of those whose config is broken or gone.
func cleanUp(work string, env []string) {
	configs, _ := filepath.Glob(filepath.Join(work, "*", "railyard.yaml"))
	for _, config := range configs {
		_ = run(work, env, "ry", "stop", "--timeout", "0", "--config", config)
	}
	servers, _ := filepath.Glob(filepath.Join(work, "state", "*", "dolt"))
	for _, dir := range servers {
		_ = embedded.Server{Dir: dir}.Stop(context.Background())
	}
}

func run(dir string, env []string, program string, args ...string) error {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Env = dir, env
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w: %s", program, err, out)
	}
	return nil
}
