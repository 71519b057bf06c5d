package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/internal/rules/bead"
	"railyard/internal/store"
	"railyard/test/modelserver"
	"railyard/test/rig"
)

func TestATakeoverOpensClaudeCodesOwnSession(t *testing.T) {
	t.Parallel()
	claude := modelserver.Claude(t)
	if !modelserver.OnLoopbackAlone(t, os.Environ()...) {
		return
	}
	model := modelserver.StartFunc(t, func(r modelserver.Request) modelserver.Step {
		switch {
		case len(r.Tools) == 0:
			return modelserver.Step{Text: "Naming"}
		case r.Turns == 0:
			return modelserver.Step{Text: "I am thinking of a kettle.", Shell: `echo kettle > name; touch "$SHARED/busy"; sleep 600`}
		case strings.Contains(r.Last, "took this bead over"):
			return modelserver.Step{Shell: `echo polished >> name; ry complete "$RY_BEAD" Named`}
		case strings.Contains(r.Last, "make it a teapot"):
			return modelserver.Step{Shell: `echo teapot >> name; ry pause`}
		case strings.Contains(r.Last, "hand it in"):
			return modelserver.Step{Shell: `echo last >> name; ry complete "$RY_BEAD" "Named together"`}
		case strings.Contains(r.Last, "not allowed inside a run"):
			return modelserver.Step{Text: "It is a teapot now."}
		}
		return modelserver.Step{Text: "All finished."}
	})
	y := rig.New(t, rig.Options{Env: model.Env(), Config: fmt.Sprintf("agent: {runtime: claude, command: %q}", claude)})
	id := y.Create("Name it")
	y.Write(filepath.Join(y.Shared, "..", "home", ".claude.json"), fmt.Sprintf(
		`{"hasCompletedOnboarding":true,"customApiKeyResponses":{"approved":[%q]},"projects":{%q:{"hasTrustDialogAccepted":true}}}`,
		modelserver.Key[len(modelserver.Key)-20:], filepath.Join(y.Status().State, "workspaces", id)))
	y.Spawn("engine", "start")
	y.AwaitFile("busy")
	// An Enter that comes with the text would count as part of a paste.
	enter := func(term rig.Terminal, text string) {
		term.Press(text)
		term.Await(text)
		term.Press("Enter")
	}

	term := y.Terminal("ry takeover " + id)
	term.Await("I am thinking of a kettle.")
	enter(term, "make it a teapot")
	term.Await("It is a teapot now.")
	enter(term, "/exit")
	term.Await("[h]and back")
	term.Press("h", "Enter", "Enter")
	term.Await("[exit 0]")
	y.AwaitStatus(id, bead.Merging)
	runs, asked := rig.JSON[[]store.Run](y, "runs", id), model.Requests()
	require.Equal(t, []any{2, runs[0].SessionID}, []any{len(runs), runs[1].SessionID})
	require.Regexp(t, `(?s)thinking of a kettle.*make it a teapot.*took this bead over`, asked[len(asked)-1].Text)

	term = y.Terminal("ry takeover " + id)
	term.Await("All finished.")
	enter(term, "hand it in")
	y.Until("the agent has answered", func() bool { return strings.Count(term.Screen(), "All finished.") == 2 })
	enter(term, "/exit")
	term.Await(id + " is merging")
	y.Ry("switch", id)
	require.Equal(t, "kettle\nteapot\npolished\nlast\n", y.Landed("name"))
	require.Equal(t, "Named together", y.RequireBead(id, bead.Done, 0).Summary)
}
