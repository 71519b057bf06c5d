package cli

import (
	"runtime"

	"github.com/spf13/cobra"

	"railyard/internal/store"
	"railyard/internal/sys/programs"
)

type build struct {
	Version  string `json:"version"`
	Schema   int    `json:"schema"`
	Go       string `json:"go"`
	Platform string `json:"platform"`
}

func (a *app) versionCmd() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print the version",
		Example: "  ry version --json",
		Args:    takes(0, 0),
		RunE: func(*cobra.Command, []string) error {
			b := build{programs.Version(), store.SchemaVersion(), runtime.Version(), runtime.GOOS + "/" + runtime.GOARCH}
			return a.show(b, func() { a.line("ry %s (schema %d, %s, %s)", b.Version, b.Schema, b.Go, b.Platform) })
		},
	}
}
