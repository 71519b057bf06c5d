package cli

import (
	"context"

	"github.com/spf13/cobra"

	"railyard/internal/rules/bead"
	"railyard/internal/store"
	"railyard/internal/yard/ops"
)

func (a *app) depCmd() *cobra.Command {
	return noun("dep", "Add, remove and list dependencies", "  ry bead dep add be-a1b2c --blocked-by be-77c02",
		a.dependCmd("add", "Make a bead wait for another", false),
		a.dependCmd("remove", "Remove a dependency", true),
		&cobra.Command{
			Use:               "list ID",
			Short:             "List a bead's dependencies, in both directions",
			Example:           "  ry bead dep list be-a1b2c",
			Args:              takes(1, 1),
			ValidArgsFunction: a.beadIDs(),
			RunE: a.withClient(func(ctx context.Context, c ops.Client, args []string) error {
				links, err := ops.Links.Call(ctx, c, args[0])
				if err != nil {
					return err
				}
				return showList(a.printer, links, "No dependencies.", a.drawLinks)
			}),
		})
}

type dependOptions struct {
	ops.DependArgs
	others []string
}

func (a *app) dependCmd(verb, short string, remove bool) *cobra.Command {
	o := dependOptions{DependArgs: ops.DependArgs{Remove: remove}}
	cmd := &cobra.Command{
		Use:               verb + " ID --blocked-by ID",
		Short:             short,
		Example:           "  ry bead dep " + verb + " be-a1b2c --blocked-by be-77c02",
		Args:              takes(1, 1),
		ValidArgsFunction: a.beadIDs(),
		RunE: a.withClient(func(ctx context.Context, c ops.Client, args []string) error {
			o.ID = args[0]
			return a.depend(ctx, c, o)
		}),
	}
	cmd.Flags().Var(repeated(&o.others, verbatim), "blocked-by", "the `ids` of the other beads; repeats, and takes commas")
	if kind := parsed(&o.Type, bead.ParseDepType); remove {
		cmd.Flags().Var(kind, "type", "remove it only if it has this `type`: blocks or relates_to")
	} else {
		cmd.Flags().Var(kind.or("blocks"), "type", "`type`: blocks, or relates_to, which makes nothing wait")
	}
	mandatory(cmd, "blocked-by")
	completeFlags(cmd, map[string]cobra.CompletionFunc{"blocked-by": a.beadIDs(), "type": oneOf(bead.Blocks, bead.RelatesTo)})
	return cmd
}

func (a *app) depend(ctx context.Context, c ops.Client, o dependOptions) (err error) {
	if len(o.others) == 0 {
		return bead.Invalid("--blocked-by is empty; give it the id of a bead")
	}
	var b *bead.Bead
	for _, o.Other = range o.others {
		b, err = ops.Depend.Call(ctx, c, o.DependArgs)
		if err != nil {
			return err
		}
	}
	return a.show(b, func() {
		a.drawState(b)
		t := &table{}
		t.field("Blocked by", listed(b.BlockedBy))
		t.field("Relates to", listed(b.RelatesTo))
		a.table(t)
	})
}

func (a *app) drawLinks(links []store.Link) {
	t := &table{}
	for _, l := range links {
		relation := "blocks"
		switch {
		case l.Type == bead.RelatesTo:
			relation = "relates to"
		case l.Direction == store.Upstream:
			relation = "blocked by"
		}
		t.row(dim.of(relation), l.ID, statusStyle(l.Status).of(l.Status), l.Track, l.Title)
	}
	a.fitted(t)
}
