package cli

import (
	"github.com/spf13/cobra"

	"railyard/internal/ui/demo"
)

func (a *app) demoCmd() *cobra.Command {
	var clean bool
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Watch a yard land a small backlog, with a scripted agent",
		Long: `Make a small project in a temporary folder, and run a real yard on it. Only the
agent is scripted, so it calls no model and costs nothing.`,
		Example: "  ry demo",
		Args:    takes(0, 0),
		RunE: a.outsideRun(func(cmd *cobra.Command, _ []string) error {
			return demo.Run(cmd.Context(), demo.Options{Out: a.out, JSON: a.json, Clean: clean})
		}),
	}
	cmd.Flags().BoolVar(&clean, "clean", false, "remove the folder at the end")
	return cmd
}
