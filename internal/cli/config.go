package cli

import (
	"github.com/spf13/cobra"

	"railyard/internal/config"
	"railyard/internal/repo"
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
	path, err := config.Find(a.config)
	if err != nil {
		return err
	}
	c, err := config.Load(path)
	if err != nil {
		return err
	}
	c.Repo = repo.Redact(c.Repo)
	text, err := c.YAML()
	if err != nil {
		return err
	}
	return a.show(c, func() {
		a.line("%s", dim.of("# "+path))
		a.block("", string(text))
	})
}
