package agent

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/test/modelserver"
)

func TestARunsSessionIsReopenedOnATerminal(t *testing.T) {
	require.False(t, Command.Profile().ReopensSessions())
	eachCLI(t, func(t *testing.T, c cli) {
		// The test of `ry takeover` does this with Claude Code.
		if c.runtime == Claude || !c.runtime.Profile().ReopensSessions() || !modelserver.OnLoopbackAlone(t, "PATH="+os.Getenv("PATH"), "GOCOVERDIR="+os.Getenv("GOCOVERDIR")) {
			return
		}
		server := modelserver.StartFunc(t, func(modelserver.Request) step { return step{Text: "I thought of a kettle."} })
		spec, _ := c.scripted(t, server)
		spec.Resume = watch(t, spec).ends(t, Finished).Session
		keyboard, shown := attachTerminal(t)

		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		ended := make(chan error, 1)
		go func() { ended <- Interactive(ctx, spec, "") }()
		eventually(t, func() bool { return strings.Contains(shown(), "kettle") })
		fmt.Fprint(keyboard, "\x1b[200~Which?\x1b[201~")
		eventually(t, func() bool { return strings.Contains(shown(), "Which?") })
		eventually(t, func() bool {
			fmt.Fprint(keyboard, "\r") // an Enter that comes too soon counts as part of the paste
			return slices.ContainsFunc(server.Requests(), func(r modelserver.Request) bool {
				return strings.Contains(r.Text, "a kettle") && strings.Contains(r.Text, "Which?")
			})
		})
		cancel()
		require.ErrorIs(t, <-ended, context.Canceled)
	})
}
