package e2e

import (
	"context"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/test/rig"
)

func setSecret(y *rig.Yard, name, value string) {
	y.T.Helper()
	cmd := y.Command(context.Background(), "ry", "secret", "set", name)
	cmd.Stdin = strings.NewReader(value + "\n")
	out, err := cmd.CombinedOutput()
	require.NoError(y.T, err, "%s", out)
}

func TestASecretReachesOnlyItsAgentAndNoLog(t *testing.T) {
	t.Parallel()
	const key, other = `sk-"quoted"-0123456789`, "first-line-of-a-key\nsecond-line-of-a-key"
	y := rig.New(t, rig.Options{
		Agent: `env > "$SHARED/$RY_BEAD_TITLE.env"; echo "the key is $MODEL_KEY"; cat "$SHARED/leaked"; ry progress "$RY_BEAD" "with $MODEL_KEY"
			ry message send --to human --subject "about $MODEL_KEY"; ry bead update "$RY_BEAD" --title "using $MODEL_KEY"
			[ "$RY_BEAD_TITLE" != keyed ] || ry bead update "$(ry bead create --title "rotate $MODEL_KEY" --json | grep -o 'be-[0-9a-f]*' | head -1)" --status cancelled --reason "not $MODEL_KEY"
			` + rig.Finish,
		Tracks: `
  - {name: keyed, engine_slots: 1, secrets: {MODEL_KEY: model-key}, setup: 'env >> "$SHARED/suite.env"', test: 'env >> "$SHARED/suite.env"'}
  - {name: plain, engine_slots: 1, test: "true"}`,
	})
	keyed, plain := y.Create("keyed", "--track", "keyed"), y.Create("plain", "--track", "plain")
	for _, command := range []string{"work", "doctor"} {
		refused := y.Try(command)
		require.Equal(t, 1, refused.Code)
		require.Contains(t, refused.Stdout+refused.Stderr, "ry secret set model-key")
	}

	setSecret(y, "model-key", key)
	setSecret(y, "unused", other)
	y.Write(filepath.Join(y.Shared, "leaked"), other+"\n")
	y.Ry("work")

	require.Contains(t, y.Read(filepath.Join(y.Shared, "keyed.env")), "MODEL_KEY="+key+"\n")
	for _, name := range []string{"plain.env", "suite.env"} {
		env := y.Read(filepath.Join(y.Shared, name))
		require.Contains(t, env, "PATH=")
		require.NotContains(t, env, "0123456789", name)
	}
	stored := y.Ry("logs", keyed) + y.Ry("logs", plain) + y.Ry("bead", "show", keyed) + y.Ry("db", "sql", "SELECT text, raw FROM agent_logs")
	stored += y.Ry("db", "sql", "SELECT title, reason FROM beads") + y.Ry("inbox")
	logs, _ := filepath.Glob(filepath.Join(y.Home, "*", "logs", "*"))
	for _, path := range logs {
		stored += y.Read(path)
	}
	for _, text := range []string{"the key is", "about", "using", "rotate", "not"} {
		require.Contains(t, stored, text+" [masked]")
	}
	require.NotContains(t, stored, "0123456789")
	require.NotContains(t, stored, "line-of-a-key")
}
