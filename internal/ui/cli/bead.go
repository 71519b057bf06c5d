package cli

import (
	"github.com/spf13/cobra"

	"railyard/internal/rules/bead"
)

func (a *app) beadCmd() *cobra.Command {
	return noun("bead", "Create, list and change beads", `  ry bead create --title "Add a health endpoint" --track backend
  ry bead list --status open`,
		a.createCmd(), a.listCmd(), a.readyCmd(), a.showCmd(), a.childrenCmd(), a.updateCmd(), a.depCmd(),
		a.draftsCmd(), a.publishCmd(), a.retryCmd(), a.reassignCmd(), a.cancelCmd(), a.reopenCmd(), a.deleteCmd(), a.importCmd(), a.exportCmd())
}

// completeBeadFlags completes those of the usual flags that a command has.
func (a *app) completeBeadFlags(cmd *cobra.Command) {
	completeFlags(cmd, map[string]cobra.CompletionFunc{
		"track": a.tracks(), "status": oneOf(bead.Statuses...), "type": oneOf(bead.Types...),
		"priority": oneOf("0", "1", "2", "3", "4"), "parent": a.beadIDs(), "blocked-by": a.beadIDs(),
	})
}

const (
	typeUsage     = "`type`: epic, feature, task, bug or spike"
	priorityUsage = "`priority` from 0 (first) to 4"
	asOfUsage     = "look at the past: a `time`, an age such as 2h, or a Dolt revision"
)

func (p *printer) drawBeads(beads []*bead.Bead) {
	t := newTable("ID", "STATUS", "PRI", "TYPE", "TRACK", "TITLE")
	for _, b := range beads {
		t.row(b.ID, statusOf(b), markupf("P%d", b.Priority), b.Type, b.Track, b.Title)
	}
	p.fitted(t)
}

// drawState says where a bead stands after a change.
func (p *printer) drawState(b *bead.Bead) {
	p.done("%s is %s  %s", bold.of(b.ID), statusOf(b), dim.of(b.Title))
}

func (p *printer) showState(b *bead.Bead, err error) error {
	if err != nil {
		return err
	}
	return p.show(b, func() { p.drawState(b) })
}

func (p *printer) drawStates(beads []*bead.Bead) {
	for _, b := range beads {
		p.drawState(b)
	}
}
