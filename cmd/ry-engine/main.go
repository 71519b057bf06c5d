// Command ry-engine claims beads on one track and runs an agent on each.
package main

import (
	"context"
	"errors"
	"os"
	"runtime"

	"github.com/spf13/cobra"

	"railyard/internal/role/engine"
	"railyard/internal/store"
	"railyard/internal/sys/proc"
	"railyard/internal/sys/programs"
	"railyard/internal/ui/exit"
	"railyard/internal/yard"
)

func main() {
	// An engine mostly waits. With one processor each, a hundred of them wake far fewer threads.
	runtime.GOMAXPROCS(1)
	proc.Guard()
	var role exit.Role
	var o engine.Options
	root := &cobra.Command{
		Use:     "ry-engine --track TRACK",
		Short:   "Claim beads on one track and run an agent on each",
		Example: "  ry-engine --track backend",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			o.Terminal, o.Registered = role.Terminal(), func(e store.Engine) { role.Emit(e) }
			err := role.With(cmd.Context(), func(ctx context.Context, y *yard.Yard) error { return engine.Run(ctx, y, o) })
			if errors.Is(err, engine.ErrRestart) {
				return programs.Exec("ry-engine", os.Args[1:])
			}
			return err
		},
	}
	role.Flags(root)
	root.AddCommand(takeoverCommand(&role))
	root.Flags().StringVar(&o.Track, "track", "", "the track to work on (default: the only one)")
	root.Flags().DurationVar(&o.Drain, "drain", 0, "on SIGTERM, let the run under way go on for this long")
	root.Flags().StringVar(&o.ManagedAs, "managed-as", "", "the id that the keeper chose")
	_ = root.Flags().MarkHidden("managed-as")
	os.Exit(exit.Run(root))
}
