package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"railyard/internal/backlog"
	"railyard/internal/bead"
	"railyard/internal/ops"
	"railyard/internal/yamlfile"
)

func (a *app) importCmd() *cobra.Command {
	var specs []bead.Spec
	return &cobra.Command{
		Use:   "import FILE",
		Short: "Create all the beads of a YAML or JSON file, or none",
		Long: `Create all the beads of a YAML or JSON file (- is stdin), or none, and list them in
the file's order. "parent" and "blocked_by" take a key from the file or an id.

  beads:
    - {key: model, title: User model, track: backend}
    - {key: login, title: Login page, track: frontend, blocked_by: [model]}`,
		Example: "  ry bead import backlog.yaml",
		Args:    takes(1, 1),
		PreRunE: func(_ *cobra.Command, args []string) (err error) {
			specs, err = readBacklog(args[0])
			return err
		},
		RunE: a.withClient(strictly, func(ctx context.Context, c ops.Client, _ []string) error {
			beads, err := ops.Create.Call(ctx, c, specs)
			if err != nil {
				return err
			}
			return showList(a.printer, beads, "The file has no beads.", a.drawBeads)
		}),
	}
}

func readBacklog(path string) ([]bead.Spec, error) {
	f, err := openInput(path)
	if err != nil {
		return nil, yamlfile.Unreadable(path, err)
	}
	defer f.Close()
	if path == "-" {
		path = "stdin"
	}
	return backlog.Read(path, f)
}

func (a *app) exportCmd() *cobra.Command {
	return &cobra.Command{
		Use:     "export",
		Short:   "Print all beads in the form that import reads",
		Example: "  ry bead export > backlog.yaml",
		Args:    takes(0, 0),
		RunE: a.withDesk(strictly, func(ctx context.Context, d *ops.Desk, _ []string) error {
			specs, err := d.Export(ctx)
			if err != nil {
				return err
			}
			if !a.terminal {
				return backlog.Write(a.out, specs, a.json)
			}
			var text strings.Builder
			err = backlog.Write(&text, specs, a.json)
			a.block("", text.String())
			return err
		}),
	}
}
