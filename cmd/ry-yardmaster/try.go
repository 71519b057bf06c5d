package main

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"railyard/internal/role/preview"
	"railyard/internal/ui/exit"
	"railyard/internal/yard"
)

func tryCommand(role *exit.Role) *cobra.Command {
	o := preview.Options{Report: os.Stderr}
	cmd := &cobra.Command{
		Use:   "try ID [COMMAND…]",
		Short: "Run a bead's change as it would land",
		Args:  cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			o.ID, o.Command = args[0], args[1:]
			return role.With(cmd.Context(), func(ctx context.Context, y *yard.Yard) error {
				status, err := preview.Run(ctx, y, o)
				if err == nil && status != 0 {
					return exit.Status(status)
				}
				return err
			})
		},
	}
	cmd.Flags().BoolVar(&o.NoSetup, "no-setup", false, "do not run the track's setup first")
	return cmd
}
