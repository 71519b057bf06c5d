package main

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"railyard/internal/role/takeover"
	"railyard/internal/ui/exit"
	"railyard/internal/yard"
)

func takeoverCommand(role *exit.Role) *cobra.Command {
	o := takeover.Options{In: os.Stdin}
	cmd := &cobra.Command{
		Use:   "takeover ID",
		Short: "Stop a bead's run, and open its session in this terminal",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			o.ID, o.Out = args[0], role.Terminal()
			return role.With(cmd.Context(), func(ctx context.Context, y *yard.Yard) error {
				b, err := takeover.Run(ctx, y, o)
				if err == nil {
					role.Emit(b)
				}
				return err
			})
		},
	}
	cmd.Flags().BoolVar(&o.Shell, "shell", false, "open a shell, even if there is a session")
	return cmd
}
