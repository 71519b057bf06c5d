// Command ry-web serves a yard's dashboard, JSON API and metrics.
package main

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"railyard/internal/ui/exit"
	"railyard/internal/ui/web"
	"railyard/internal/yard"
	"railyard/internal/yard/statedir"
)

func main() {
	var role exit.Role
	var o web.Options
	root := &cobra.Command{
		Use:     "ry-web",
		Short:   "Serve the dashboard, the JSON API and metrics on a loopback port",
		Example: "  ry-web --port 8080",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			o.AnyPort = !cmd.Flags().Changed("port")
			o.Listening = func(d statedir.Dashboard) {
				role.Emit(d)
				if !role.JSON {
					fmt.Printf("Dashboard: %s\nWhoever has this link can run code as you. Ctrl-C stops serving.\n", d.Link())
				}
			}
			return role.With(cmd.Context(), func(ctx context.Context, y *yard.Yard) error { return web.Serve(ctx, y, o) })
		},
	}
	role.Flags(root)
	root.Flags().Uint16Var(&o.Port, "port", 0, "the port to listen on (default: the yard's own, or else a free one)")
	root.Flags().StringVar(&o.Host, "host", web.Loopback, "the address to listen on; 0.0.0.0 is for a container")
	os.Exit(exit.Run(root))
}
