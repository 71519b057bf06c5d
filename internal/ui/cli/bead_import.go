package cli

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"railyard/internal/config/yamlfile"
	"railyard/internal/intake/backlog"
	"railyard/internal/rules/bead"
	"railyard/internal/rules/source"
	"railyard/internal/store"
	"railyard/internal/yard/ops"
)

func (a *app) importCmd() *cobra.Command {
	var file backlog.Backlog
	var track, tag string
	var dryRun bool
	cmd := &cobra.Command{
		Use:   "import FILE",
		Short: "Create or update all the beads of a file, or none",
		Long: `Create all the beads of a file (- is stdin), or none, and list them in the file's
order. Importing a file again updates its beads. It is a Markdown checklist or
task, spec-kit's tasks.md, Taskmaster's tasks.json, the JSONL of "bd export", or
YAML or JSON in which "parent" and "blocked_by" take a key from the file or an id:

  beads:
    - {key: model, title: User model, track: backend}
    - {key: login, title: Login page, track: frontend, blocked_by: [model]}`,
		Example: "  ry bead import backlog.yaml\n  ry bead import BACKLOG.md --track backend --dry-run\n  bd export | ry bead import -",
		Args:    takes(1, 1),
		PreRunE: func(_ *cobra.Command, args []string) (err error) {
			file, err = readBacklog(args[0], tag)
			file.Track, file.DryRun = track, dryRun
			return err
		},
		RunE: a.withClient(func(ctx context.Context, c ops.Client, _ []string) error {
			imported, err := ops.Import.Call(ctx, c, file.Listing)
			if err != nil {
				return err
			}
			defer a.warnOfLeftOut(file.Notes)
			return showList(a.printer, imported, "The file has no unfinished beads.", func(imported []store.Imported) { a.drawImported(imported, dryRun) })
		}),
	}
	cmd.Flags().StringVar(&track, "track", "", "the `track` of a bead that gets none from the file")
	cmd.Flags().StringVar(&tag, "tag", "", "the `tag` to import from a Taskmaster file (default: master, or the only one)")
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "draw what would be made, and change nothing")
	completeFlags(cmd, map[string]cobra.CompletionFunc{"track": a.tracks()})
	return cmd
}

func readBacklog(path, tag string) (backlog.Backlog, error) {
	f, err := openInput(path)
	if err != nil {
		return backlog.Backlog{}, yamlfile.Unreadable(path, err)
	}
	defer f.Close()
	if path == "-" {
		return backlog.Load(backlog.Input{Name: "stdin", Origin: source.Stdin, Tag: tag}, f)
	}
	// The shell gives the same name, such as /dev/fd/63, to every pipe.
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || strings.HasPrefix(path, "/dev/") {
		return backlog.Load(backlog.Input{Name: path, Origin: source.Stdin, Tag: tag}, f)
	}
	whole, err := filepath.Abs(path)
	if err != nil {
		return backlog.Backlog{}, yamlfile.Unreadable(path, err)
	}
	return backlog.Load(backlog.Input{Name: path, Origin: source.File(whole), Tag: tag}, f)
}

// warnOfLeftOut keeps stdout free for JSON.
func (a *app) warnOfLeftOut(notes []string) {
	for _, note := range notes {
		a.aside().warn(note, "")
	}
}

func (a *app) drawImported(imported []store.Imported, dryRun bool) {
	beads, counts := make([]*bead.Bead, len(imported)), map[store.Effect]int{}
	for i, b := range imported {
		beads[i] = b.Bead
		counts[b.Effect]++
	}
	var parts []markup
	if dryRun {
		a.block("", ops.Plan{Beads: beads}.Tree())
		parts = append(parts, "A dry run, so nothing is stored")
	} else {
		a.drawBeads(beads)
	}
	for _, effect := range []store.Effect{store.Created, store.Updated, store.Unchanged, store.Kept} {
		if counts[effect] > 0 {
			parts = append(parts, markupf("%d %s", counts[effect], effect))
		}
	}
	a.line("\n%s", joined(parts...))
	for _, b := range imported {
		for _, note := range b.Notes {
			a.warn(b.ID+": "+note, "")
		}
	}
}

func (a *app) exportCmd() *cobra.Command {
	return &cobra.Command{
		Use:     "export",
		Short:   "Print all beads in the form that import reads",
		Example: "  ry bead export > backlog.yaml",
		Args:    takes(0, 0),
		RunE: a.withService(func(ctx context.Context, d *ops.Service, _ []string) error {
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
