package schedule

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// slowLaunchctl imitates launchd with a running job: the job outlives `bootout` by two calls, and `bootstrap` fails meanwhile.
const slowLaunchctl = `#!/bin/sh
cd "$HOME"; echo "$1" >>calls
if [ -e leaving ]; then echo >>leaving; [ "$(wc -l <leaving)" -le 2 ] || rm loaded leaving; fi
case $1 in
print) [ -e loaded ] || exit 113 ;;
bootout) [ -e loaded ] || exit 3; : >leaving ;;
bootstrap) if [ -e loaded ] || grep -q refused "$3"; then echo "Bootstrap failed: 5: Input/output error" >&2; exit 5; fi; cp "$3" loaded ;;
esac
`

func TestInstallingAgainNeverLeavesLaunchdWithoutAJob(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("PATH", home+":/usr/bin:/bin")
	require.NoError(t, os.WriteFile(filepath.Join(home, "launchctl"), []byte(slowLaunchctl), 0o700))
	read := func(path string) string { text, _ := os.ReadFile(path); return string(text) }
	install := func(program string) (File, error) {
		p, err := Launchd.Plan(Job{Name: "railyard-test", Argv: []string{program}, Every: time.Minute})
		require.NoError(t, err)
		return p.Files[0], launchd{}.install(t.Context(), p)
	}
	requireInstalled := func(want File) {
		t.Helper()
		require.Equal(t, want.Content, read(home+"/loaded"))
		require.Equal(t, want.Content, read(want.Path))
		require.NoFileExists(t, home+"/leaving")
	}

	file, err := install("/refused")
	require.ErrorContains(t, err, "Bootstrap failed")
	require.NoFileExists(t, file.Path, "the next login would load it")

	_, err = install("/first")
	require.NoError(t, err)
	second, err := install("/second")
	require.NoError(t, err)
	requireInstalled(second)

	require.NoError(t, os.Remove(home+"/calls"))
	_, err = install("/second")
	require.NoError(t, err)
	require.Equal(t, "print\n", read(home+"/calls"), "the same job is left to run")

	_, err = install("/refused")
	require.ErrorContains(t, err, "the earlier job stays")
	requireInstalled(second)
}

func TestAJobKeepsTheChoiceOfProviderAndNoLogin(t *testing.T) {
	for _, name := range choices {
		t.Setenv(name, "")
	}
	kept := []Variable{
		{"ANTHROPIC_BASE_URL", "https://gateway.example/v1"}, {"CLAUDE_CODE_USE_BEDROCK", "1"}, {"AWS_REGION", "eu-west-1"},
		{"ANTHROPIC_MODEL", "model@2030"}, {"https_proxy", "proxy.example:3128"}, {"NO_PROXY", "localhost,.example"},
	}
	for _, v := range append(kept, Variable{"HTTP_PROXY", "http://me:word@proxy.example"}, Variable{"ANTHROPIC_API_KEY", "word"}) {
		t.Setenv(v.Name, v.Value)
	}
	j := Job{Env: Environment("/bin/ry")}
	require.Subset(t, j.Env, kept)
	for _, v := range j.Env {
		require.NotContains(t, v.Value, "word")
	}
	require.Equal(t, []string{"ANTHROPIC_API_KEY", "HTTP_PROXY"}, j.Lacking([]string{"ANTHROPIC_API_KEY", "CLAUDE_CODE_USE_BEDROCK", "NOT_SET_ANYWHERE"}))
}
