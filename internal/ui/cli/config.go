package cli

import (
	"github.com/spf13/cobra"

	"railyard/internal/config"
	"railyard/internal/git/repo"
	"railyard/internal/yard"
)

func (a *app) configCmd() *cobra.Command {
	return noun("config", "Look at the config", "  ry config show", &cobra.Command{
		Use:     "show",
		Short:   "Check the config, and print it with its defaults",
		Example: "  ry config show --json | jq '.tracks[].name'",
		Args:    takes(0, 0),
		RunE:    a.outsideRun(a.showConfig),
	})
}

func (a *app) showConfig(*cobra.Command, []string) error {
	c, err := a.loadConfig()
	if err != nil {
		return err
	}
	c.Repo = repo.Redact(c.Repo)
	text, err := c.YAML()
	if err != nil {
		return err
	}
	return a.show(c, func() {
		a.line("%s", dim.of("# "+c.Path))
		a.block("", string(text))
	})
}

// loadConfig is for commands that need no yard, and so make no state folder.
func (a *app) loadConfig() (*config.Config, error) {
	path, err := yard.FindConfig(a.config)
	if err != nil {
		return nil, err
	}
	return config.Load(path)
}
