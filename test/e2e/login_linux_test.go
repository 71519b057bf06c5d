package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"railyard/internal/store"
	"railyard/test/modelserver"
	"railyard/test/rig"
)

func TestThreeSandboxedEnginesRenewAnExpiredLoginOnce(t *testing.T) {
	t.Parallel()
	claude, codex, _ := realAgents(t)
	if !modelserver.OnLoopbackAlone(t, os.Environ()...) {
		return
	}
	for login, agent := range map[string]string{"../home/.claude/.credentials.json": claude, ".codex/auth.json": codex} {
		t.Run(filepath.Base(login), func(t *testing.T) {
			model := modelserver.StartFunc(t, func(r modelserver.Request) modelserver.Step {
				if r.Turns > 0 {
					return modelserver.Step{Text: "Done."}
				}
				return modelserver.Step{Shell: `echo '{"hooks":{}}' > ~/.claude/settings.json; ` + rig.Finish}
			})
			y := sandboxed(t, rig.Options{Config: fmt.Sprintf("agent: {%s}", agent)})
			account := model.Subscribe(t, homeOf(y), time.Now().Add(-time.Hour))
			y.Env = append(y.Env, account.Env...)
			ids := []string{y.Create("one"), y.Create("two"), y.Create("three")}
			y.Ry("work", "--engines", "3")

			granted, refused := account.Renewals()
			require.Equal(t, []int{1, 0}, []int{granted, refused})
			access, refresh := account.Tokens()
			require.Contains(t, y.Read(login)+y.Read(filepath.Join(model.Settings, login)), refresh, "the user's own login is the renewed one")
			for _, r := range model.Requests() {
				require.Equal(t, access, r.Token)
			}
			require.ElementsMatch(t, ids, y.Landings())
			require.Len(t, rig.JSON[[]store.Run](y, "runs"), 3)
			require.NoFileExists(t, filepath.Join(homeOf(y), ".claude", "settings.json"))
		})
	}
}
