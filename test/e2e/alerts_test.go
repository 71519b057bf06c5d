package e2e

import (
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/internal/rules/alert"
	"railyard/test/rig"
)

func TestAnOutagesAlertClearsThoughNoWorkIsLeftToTry(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{Agent: "exit 75"})
	y.Exits(1, "dispatch", "anything")
	require.Len(t, y.Status().Alerts, 1)

	y.Configure(rig.Options{Config: "heartbeat: {interval: 200ms, stale: 1s}"})
	y.Spawn("yardmaster")
	y.Until("the alert clears", func() bool { return len(y.Status().Alerts) == 0 })
	require.Len(t, y.AlertsSent(alert.ProviderDown), 1)
}
