package sandbox

import (
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func sh(t *testing.T, dir, script string, wrapper ...string) string {
	t.Helper()
	argv := slices.Concat(wrapper, []string{"/bin/sh", "-c", `cd "$0"; ` + script, dir})
	out, err := exec.CommandContext(t.Context(), argv[0], argv[1:]...).Output()
	require.NoError(t, err)
	return string(out)
}

func inside(t *testing.T, b *Box, dir, script string) string {
	t.Helper()
	if err := New().Try(t.Context()); err != nil {
		t.Skipf("needs bubblewrap and user namespaces (%v): apt-get install bubblewrap", err)
	}
	w, err := b.Wrapper()
	require.NoError(t, err)
	return sh(t, dir, script, w.Argv...)
}

func TestTheNearestRuleDecidesWhateverTheOrder(t *testing.T) {
	dir := t.TempDir()
	sh(t, dir, "mkdir -p secret/mine secret/bin; echo key >secret/key; echo tool >secret/bin/tool; echo mine >secret/mine/file; echo open >open")
	b := New()
	b.Write(filepath.Join(dir, "secret/mine"))
	b.Hide(filepath.Join(dir, "secret"), filepath.Join(dir, "absent"), "")
	b.Need(filepath.Join(dir, "secret"), filepath.Join(dir, "secret/bin"), dir)
	require.Equal(t, "open\nmine\n", inside(t, b, dir, "cat open secret/key secret/bin/tool secret/mine/file; touch new secret/new secret/mine/new; :"))
	require.Equal(t, "./secret/mine/new\n", sh(t, dir, "find . -name new"))
}

func TestAPathKeepsTheNameThatALinkGivesIt(t *testing.T) {
	dir := t.TempDir()
	sh(t, dir, "mkdir -p real/.ssh; echo key >real/.ssh/id; echo tool >real/tool; ln -s real home")
	b := New()
	b.GuardHome(filepath.Join(dir, "home"))
	require.Equal(t, "tool\n", inside(t, b, dir, "cat home/tool home/.ssh/id real/.ssh/id; :"))
	require.True(t, Holds(filepath.Join(dir, "real"), filepath.Join(dir, "home/not/made/yet")))
	require.False(t, Holds(filepath.Join(dir, "real"), filepath.Join(dir, "really")))
}

func TestAProgramCanMakeASandboxOfItsOwnInside(t *testing.T) {
	require.Equal(t, "nested\n", inside(t, New(), "/", "bwrap --unshare-user --ro-bind / / echo nested"))
}

func TestWithoutBubblewrapThereIsNoWrapper(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	require.ErrorContains(t, New().Try(t.Context()), "install the package bubblewrap")
}

func TestLoginsAreHiddenWhereverAVariablePutsThem(t *testing.T) {
	dir := t.TempDir()
	sh(t, dir, "mkdir hub; echo token >hub/hosts.yml; echo one >one; echo two >two; echo tool >tool")
	t.Setenv("GH_CONFIG_DIR", filepath.Join(dir, "hub"))
	t.Setenv("KUBECONFIG", filepath.Join(dir, "one")+":"+filepath.Join(dir, "two"))
	b := New()
	b.GuardHome(dir)
	require.Equal(t, "tool\n", inside(t, b, dir, "cat hub/hosts.yml one two tool; :"))
}
