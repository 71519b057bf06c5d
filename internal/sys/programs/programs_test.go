package programs

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"testing"

	"github.com/stretchr/testify/require"
)

// TestMain lets the test binary play a program that hands over to another.
func TestMain(m *testing.M) {
	if name := os.Getenv("HAND_OVER_TO"); name != "" {
		panic(Exec(name, os.Args[1:]))
	}
	os.Exit(m.Run())
}

func install(t *testing.T, dir, name, content string) string {
	path := filepath.Join(dir, name)
	require.NoError(t, os.WriteFile(path, []byte(content), 0o700))
	return path
}

func TestHandOverPrefersTheProgramBesideTheRealFile(t *testing.T) {
	self, err := os.ReadFile(os.Args[0])
	require.NoError(t, err)
	home, onPath := t.TempDir(), t.TempDir()
	link := filepath.Join(onPath, "ry")
	require.NoError(t, os.Symlink(install(t, home, "ry", string(self)), link))
	install(t, home, "ry-engine", "#!/bin/sh\necho beside $$ \"$@\"\n")
	install(t, onPath, "ry-engine", "#!/bin/sh\necho on PATH\n")

	cmd := exec.CommandContext(t.Context(), link, "--track", "web")
	cmd.Env = []string{"HAND_OVER_TO=ry-engine", "PATH=" + onPath}
	out, err := cmd.Output()
	require.NoError(t, err)
	require.Equal(t, fmt.Sprintf("beside %d --track web\n", cmd.Process.Pid), string(out))
}

func TestFindLooksBesideThenOnPath(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("PATH", dir)
	want := install(t, dir, "ry-engine", "")
	path, err := Find("ry-engine")
	require.NoError(t, err)
	require.Equal(t, want, path)

	name := filepath.Base(os.Args[0])
	install(t, dir, name, "")
	path, err = Find(name)
	require.NoError(t, err)
	require.NotEqual(t, dir, filepath.Dir(path))
}

func TestMissingOrBrokenProgramSaysToBuild(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("PATH", dir)
	require.ErrorContains(t, Exec("ry-engine", nil), "run `make build`")
	install(t, dir, "ry-engine", "not a program")
	require.ErrorContains(t, Exec("ry-engine", nil), "rebuild it with `make build`")
}

func TestVersionPrefersTheStamp(t *testing.T) {
	built := func(v string) *debug.BuildInfo { return &debug.BuildInfo{Main: debug.Module{Version: v}} }
	require.Equal(t, "v2", chooseVersion("v2", built("v1")))
	require.Equal(t, "v1", chooseVersion("", built("v1")))
	require.Equal(t, "dev", chooseVersion("", built("(devel)")))
	require.Equal(t, "dev", chooseVersion("", nil))
	require.Equal(t, "dev", Version())
}
