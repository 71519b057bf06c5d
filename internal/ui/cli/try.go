package cli

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"
)

func (a *app) tryCmd() *cobra.Command {
	var noSetup bool
	cmd := &cobra.Command{
		Use:   "try ID [-- COMMAND…]",
		Short: "Run a bead's change as it would land",
		Long: `Check a bead out merged with the base, run the track's setup, and then run COMMAND, else
the track's preview, else a shell, with an RY_PORT of its own. Afterwards, whatever it
started is ended and the checkout is deleted. The exit code is the command's.`,
		Example:           "  ry try be-a1b2c\n  ry try be-a1b2c -- go test -v ./api",
		ValidArgsFunction: a.beadIDs(),
		Args: func(cmd *cobra.Command, args []string) error {
			dash := cmd.ArgsLenAtDash()
			if dash < 0 {
				dash = len(args)
			}
			if dash > 1 {
				return fmt.Errorf("unexpected argument %q; put -- before the command to run", args[1])
			}
			return takes(1, 1)(cmd, args[:dash])
		},
		RunE: a.handOver("ry-yardmaster", func(args []string) []string {
			return slices.Concat([]string{"try"}, flagIf(noSetup, "--no-setup"), []string{"--"}, args)
		}),
	}
	cmd.Flags().BoolVar(&noSetup, "no-setup", false, "do not run the track's setup first")
	return cmd
}
