package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/internal/rules/bead"
	"railyard/internal/store"
	"railyard/test/rig"
)

func TestConfigEditsTakeEffectAndBrokenOnesDoNot(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{Tracks: `[{name: api, engine_slots: 1, test: "true"}]`})
	y.NeedTmux()
	y.Ry("start")

	y.Configure(rig.Options{Tracks: `[{name: api, engine_slots: 2, test: "true"}, {name: web, engine_slots: 1, test: "true", system_prompt: "Be brief."}]`})
	y.AwaitFleet("api", "api", "web")
	page := y.Create("page", "--track", "web")
	y.AwaitStatus(page, bead.Done)
	require.Contains(t, y.Starts(page)[0].Prompt, "Be brief.")

	good := rig.Options{Tracks: `[{name: api, engine_slots: 1, test: "true"}]`}
	y.Configure(good)
	engine := y.AwaitFleet("api")[0]
	y.Ry("pause")
	waiting := y.Create("waiting")

	y.Write("railyard.yaml", y.Read("railyard.yaml")+"limts: {}\n")
	y.Until("the person is told", func() bool { return len(y.Inbox()) > 0 })
	y.Ry("engine", "restart", engine.ID)
	y.AwaitEngineStatus(engine.ID, store.Dead)
	guidance := y.Tell(waiting, "guidance", "a broken edit keeps nobody from steering")
	y.Ry("resume")
	y.Ry("wait", waiting)
	require.True(t, y.Thread(guidance)[0].Acknowledged)
	require.Contains(t, y.Ry("logs", waiting, "--raw"), "keeps nobody from steering")
	alerts := y.Status().Alerts
	require.Len(t, alerts, 1)
	require.Contains(t, alerts[0].Message, "limts")

	// Until a restart, a new command or engine keeps to the database and the base of the rest.
	y.PushChange("other", "touch elsewhere")
	y.Configure(rig.Options{Tracks: good.Tracks, Config: "base_branch: other"})
	y.Write("railyard.yaml", strings.Replace(y.Read("railyard.yaml"), "owner: tester", "owner: another", 1))
	y.Until("a restart is asked for", func() bool { return strings.Contains(y.Ry("status"), "needs a restart") })
	engine = y.AwaitFleet("api")[0]
	y.Ry("engine", "restart", engine.ID)
	y.AwaitEngineStatus(engine.ID, store.Dead)
	y.AwaitStatus(y.Create("later"), bead.Done)
	require.NotContains(t, y.Git("-C", y.Repo, "ls-tree", "--name-only", "main"), "elsewhere")
	require.Len(t, y.Landings(), 3)
	y.Configure(good)
	y.Until("the alert clears", func() bool { return len(y.Status().Alerts) == 0 })
	require.Len(t, y.Inbox(), 1)
}
