package deploy

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/internal/agent"
	"railyard/internal/config"
)

const remote = "owner: Team_1\nrepo: https://git.example.com/shop.git\n"

func load(t *testing.T, text string) *config.Config {
	t.Helper()
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "strict.txt"), []byte("Be strict.\r\n"), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "mcp.json"), []byte(`{"mcpServers": {"docs": {"command": "serve", "args": ["<${KEY}>"]}}}`), 0o600))
	c, err := config.Parse(filepath.Join(dir, config.FileName), []byte(text))
	require.NoError(t, err)
	return c
}

func read(t *testing.T, parts ...string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(parts...))
	require.NoError(t, err)
	return string(content)
}

func TestTheExampleIsCurrent(t *testing.T) {
	c, err := config.Load("../../../deploy/example.yaml")
	require.NoError(t, err)
	files, err := render(c, "railyard:latest")
	require.NoError(t, err)
	for name, content := range files {
		require.Equal(t, content, read(t, "../../../deploy", name), "run `make docs`")
	}
}

func TestContainersGetTheSameYardWithItsFiles(t *testing.T) {
	c := load(t, remote+"roles: {reviewer: {persona_file: strict.txt, fallback: [{runtime: codex, mcp_config: mcp.json}]}}\n"+
		"tracks: [{name: a_b, language: python, test: 'echo \"$X\" {{.}}'}, {name: a-b, test: none, agent: {runtime: command, command: x}}]")
	o := Options{Dir: t.TempDir(), Image: "r:1"}
	_, err := Write(c, o)
	require.NoError(t, err)

	inside, err := config.Load(filepath.Join(o.Dir, "config", config.FileName))
	require.NoError(t, err)
	require.Equal(t, c.Tracks, inside.Tracks)
	require.Equal(t, []any{c.Database(), c.Namespace(), true}, []any{inside.Database(), inside.Namespace(), inside.Dolt.TLS})
	require.Equal(t, "Be strict.\n", read(t, inside.File(inside.Roles[config.RoleReviewer].PersonaFile)))
	servers, err := inside.MCPServers(inside.Roles[config.RoleReviewer].Agent.Fallback[0].MCPConfig)
	require.NoError(t, err)
	require.Equal(t, []agent.MCPServer{{Name: "docs", Type: agent.Stdio, Command: "serve", Args: []string{"<${KEY}>"}}}, servers)
	require.NotEqual(t, c.Tracks[0].Deployment(), c.Tracks[1].Deployment())
	require.Regexp(t, `(?s)python3-venv.*claude-code.*@openai/codex\n.*USER 10001`, read(t, o.Dir, "Dockerfile"))

	require.Contains(t, read(t, o.Dir, "secrets/github.env"), "GH_TOKEN=")
	require.Contains(t, read(t, o.Dir, "kubernetes/yardmaster.yaml"), "secretRef: {name: github}")
	require.NotContains(t, read(t, o.Dir, "kubernetes/engines.yaml")+read(t, o.Dir, "kubernetes/dashboard.yaml"), "github")

	password := read(t, o.Dir, "secrets/dolt.env")
	again, err := Write(c, o)
	require.NoError(t, err)
	require.NotContains(t, again.Files, "secrets/dolt.key")
	require.Equal(t, password, read(t, o.Dir, "secrets/dolt.env"))
}

func TestWhatCannotBeDeployedIsRefused(t *testing.T) {
	const track = "tracks: [{name: api, language: go}]"
	o := Options{Dir: t.TempDir(), Image: "r:1"}
	require.NoError(t, os.WriteFile(filepath.Join(o.Dir, "compose.yaml"), []byte("mine"), 0o600))
	for text, want := range map[string]string{
		"owner: a\nrepo: .\n" + track:                                 "set `repo` to its URL",
		"owner: a\nrepo: https://a:b@git.example.com/x.git\n" + track: "holds a login",
		"owner: a\nrepo: git@git.example.com:a/x.git\n" + track:       "no ssh key",
		"owner: a\nrepo: ssh://git@git.example.com/x.git\n" + track:   "no ssh key",
		"owner: a\nrepo: file:///srv/x.git\n" + track:                 "a path of this machine",
		remote + "agent: {secrets: {KEY: key}}\n" + track:             "no vault to read key",
		remote + track: "compose.yaml was not written by this command",
	} {
		_, err := Write(load(t, text), o)
		require.ErrorContains(t, err, want)
	}
	require.NoFileExists(t, filepath.Join(o.Dir, "Dockerfile"))
	_, err := Write(load(t, remote+track), Options{Image: "a\nb"})
	require.ErrorContains(t, err, "not the name of an image")
}

func TestAFolderThatCannotBeWrittenIsReported(t *testing.T) {
	c := load(t, remote+"tracks: [{name: api, language: go}]")
	for _, obstacle := range []string{"kubernetes", "compose.yaml/x", "secrets"} {
		o := Options{Dir: t.TempDir(), Image: "r:1"}
		path := filepath.Join(o.Dir, obstacle)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.WriteFile(path, nil, 0o600))
		_, err := Write(c, o)
		require.ErrorContains(t, err, o.Dir, obstacle)
	}
}

func TestSecretsCanBeLeftOut(t *testing.T) {
	o := Options{Dir: t.TempDir(), Image: "r:1", NoSecrets: true}
	_, err := Write(load(t, remote+"tracks: [{name: api, language: go}]"), o)
	require.NoError(t, err)
	require.NoDirExists(t, filepath.Join(o.Dir, "secrets"))
}
