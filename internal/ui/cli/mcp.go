package cli

import (
	"os"

	"github.com/spf13/cobra"

	"railyard/internal/rules/bead"
	"railyard/internal/ui/mcp"
)

func (a *app) mcpCmd() *cobra.Command {
	return &cobra.Command{
		Use:   "mcp",
		Short: "Let an assistant plan, inspect and steer the yard",
		Long: `Serve the Model Context Protocol on stdin and stdout. An assistant starts this
command itself. Inside a run, it offers only that run's tools.`,
		Example: `  claude mcp add railyard -- ry mcp --config "$PWD/railyard.yaml"`,
		Args:    takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			return mcp.Serve(cmd.Context(), mcp.Options{
				Config: a.config, Link: a.link, Phase: bead.Phase(os.Getenv("RY_PHASE")), Bead: os.Getenv("RY_BEAD"),
			})
		},
	}
}
