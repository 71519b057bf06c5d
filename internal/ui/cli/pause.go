package cli

import (
	"context"

	"github.com/spf13/cobra"

	"railyard/internal/yard/ops"
)

func (a *app) pauseCmd() *cobra.Command {
	return &cobra.Command{
		Use:     "pause",
		Short:   "Hold the whole yard",
		Long:    "Hold the whole yard until `ry resume`. The pause outlasts a stop and a start.",
		Example: "  ry pause",
		Args:    takes(0, 0),
		RunE:    a.setPaused(true, "Paused the yard; `ry resume` lets it go on"),
	}
}

func (a *app) resumeCmd() *cobra.Command {
	return &cobra.Command{
		Use:     "resume",
		Short:   "Let a paused yard go on",
		Long:    "Let a paused yard go on, and try again at once whatever an alert holds back.",
		Example: "  ry resume",
		Args:    takes(0, 0),
		RunE:    a.setPaused(false, "Resumed the yard"),
	}
}

func (a *app) setPaused(paused bool, said markup) action {
	return a.withService(func(ctx context.Context, d *ops.Service, _ []string) error {
		if err := d.Pause(ctx, paused); err != nil {
			return err
		}
		return a.show(map[string]bool{"paused": paused}, func() { a.done(said) })
	})
}
