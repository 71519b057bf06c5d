package ops

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/internal/config"
	"railyard/internal/rules/bead"
	"railyard/internal/store"
	"railyard/internal/store/embedded"
	"railyard/internal/yard"
	"railyard/test/dolttest"
)

// What a person can reach from the command line is tested by the sessions in test/script.
func TestMain(m *testing.M) { os.Exit(dolttest.Main(m)) }

// newDesk opens a new yard on the shared server.
func newDesk(t *testing.T) *Service {
	dir := t.TempDir()
	t.Setenv("HOME", t.TempDir())
	t.Setenv("RY_HOME", t.TempDir())
	t.Setenv(embedded.EnvPassword, dolttest.Info().Password)
	git := exec.CommandContext(t.Context(), "sh", "-c", "git init -q -b main && git -c user.name=a -c user.email=a@example.com commit -q --allow-empty -m First")
	git.Dir = dir
	require.NoError(t, git.Run())
	path := filepath.Join(dir, config.FileName)
	require.NoError(t, os.WriteFile(path, []byte(strings.Join([]string{
		"owner: " + strings.ReplaceAll(store.NewID("o"), "-", ""),
		"repo: .",
		"dolt: {host: 127.0.0.1, port: " + strconv.Itoa(dolttest.Info().Port) + "}",
		"tracks: [{name: app, test: none}]",
	}, "\n")), 0o600))
	y, err := yard.Open(t.Context(), path)
	require.NoError(t, err)
	t.Cleanup(y.Close)
	return Person(y)
}

// inRun begins a run that holds no claim, and returns its service.
func inRun(t *testing.T, person *Service, phase bead.Phase, beadID string) *Service {
	run, err := person.store.Begin(t.Context(), phase, beadID, person.Yard.Settings.RunRequest(config.RoleSupervisor, ""))
	require.NoError(t, err)
	return &Service{Yard: person.Yard, store: person.store.During(run, run.ID), Rights: &Rights{Run: run}}
}

func mustCreate(t *testing.T, d *Service, spec bead.Spec) string {
	created, err := d.create(t.Context(), []bead.Spec{spec})
	require.NoError(t, err)
	return created[0].ID
}
