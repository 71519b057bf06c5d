package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/internal/rules/bead"
	"railyard/test/modelserver"
	"railyard/test/rig"
)

func TestInteractiveClaudePublishesOnTheUsersYes(t *testing.T) {
	t.Parallel()
	if testing.Short() {
		t.Skip("runs Claude Code")
	}
	claude := modelserver.Claude(t)
	if !modelserver.OnLoopbackAlone(t, os.Environ()...) {
		return
	}
	server := modelserver.StartFunc(t, func(r modelserver.Request) modelserver.Step {
		switch {
		case len(r.Tools) == 0:
			return modelserver.Step{Text: "Login"}
		case r.Turns == 0:
			return modelserver.Step{Shell: loginPlan}
		case r.Turns == 1:
			return modelserver.Step{Shell: "ry bead drafts"}
		case strings.Contains(r.Last, "yes please"):
			return modelserver.Step{Shell: "ry bead publish --all"}
		}
		return modelserver.Step{Text: "Shall I publish?"}
	})
	y := rig.New(t, rig.Options{Tracks: loginTracks, Config: claudePlans(claude), Env: server.Env()})
	y.Write(filepath.Join(y.Shared, "..", "home", ".claude.json"), fmt.Sprintf(
		`{"hasCompletedOnboarding":true,"customApiKeyResponses":{"approved":[%q]},"projects":{%q:{"hasTrustDialogAccepted":true}}}`,
		modelserver.Key[len(modelserver.Key)-20:], filepath.Join(y.Status().State, "scratch", "dispatch-1")))

	term := y.Terminal("ry-dispatch --window")
	term.Await("request>")
	term.Press(loginRequest, "Enter")
	term.Await("Shall I publish?")
	require.Equal(t, 4, y.Status().Beads[bead.Draft])
	// An Enter that comes with the text would count as part of a paste.
	term.Press("yes please")
	term.Await("yes please")
	term.Press("Enter")
	y.Until("the plan is published", func() bool { return y.Status().Beads[bead.Draft] == 0 })
	require.Equal(t, 1, y.Status().Beads[bead.Ready])
}
