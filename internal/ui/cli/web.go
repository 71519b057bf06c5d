package cli

import (
	"strconv"

	"github.com/spf13/cobra"
)

func (a *app) webCmd() *cobra.Command {
	var port uint16
	var host string
	cmd := &cobra.Command{
		Use:   "web",
		Short: "Serve the dashboard",
		Long: `Serve the dashboard, the JSON API and metrics on a loopback port, and print the link
that signs a browser in. Whoever has that link can run code as you. With --json it
prints {"url", "token"} on one line and keeps serving.`,
		Example: "  ry web\n  ry web --port 8080 --json",
		Args:    takes(0, 0),
	}
	cmd.RunE = a.handOver("ry-web", func([]string) []string {
		return append(flagIf(cmd.Flags().Changed("port"), "--port", strconv.Itoa(int(port))), "--host", host)
	})
	cmd.Flags().Uint16Var(&port, "port", 0, "listen on port `N`; 0 takes a free one (default: the same for this yard each time, if it is free)")
	cmd.Flags().StringVar(&host, "host", "127.0.0.1", "listen on this `address`; 0.0.0.0 is for a container whose port is published on loopback")
	return cmd
}
