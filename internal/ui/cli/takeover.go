package cli

import (
	"github.com/spf13/cobra"
)

func (a *app) takeoverCmd() *cobra.Command {
	var shell bool
	cmd := &cobra.Command{
		Use:   "takeover ID",
		Short: "Stop a bead's run, and open its session in this terminal",
		Long: `Stop a bead's run, and open its agent's session in its workspace, or a shell if there is no
session. When you leave, the work is saved, and you complete the bead or hand it back.
Until then it is yours, even if the terminal dies, and this command takes it up again.`,
		Example:           "  ry takeover be-a1b2c",
		Args:              takes(1, 1),
		ValidArgsFunction: a.beadIDs(),
		RunE: a.handOver("ry-engine", func(args []string) []string {
			return append([]string{"takeover", args[0]}, flagIf(shell, "--shell")...)
		}),
	}
	cmd.Flags().BoolVar(&shell, "shell", false, "open a shell, even if there is a session")
	return cmd
}
