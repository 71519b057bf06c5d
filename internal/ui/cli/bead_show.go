package cli

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"railyard/internal/store"
	"railyard/internal/yard/ops"
)

func (a *app) showCmd() *cobra.Command {
	var o ops.ShowArgs
	var diff, sinceReview bool
	cmd := &cobra.Command{
		Use:               "show ID",
		Short:             "Show a bead with its progress notes",
		Example:           "  ry bead show be-a1b\n  ry bead show be-a1b2c --diff\n  ry bead show be-a1b2c --as-of \"2030-01-31 09:00\"",
		Args:              takes(1, 1),
		ValidArgsFunction: a.beadIDs(),
		RunE: a.withClient(func(ctx context.Context, c ops.Client, args []string) error {
			o.ID = args[0]
			detail, err := ops.Show.Call(ctx, c, o)
			if err != nil {
				return err
			}
			if sinceReview {
				return a.showPatch(ctx, c, detail, ops.Since, "has not changed since its last review")
			}
			if diff {
				return a.showPatch(ctx, c, detail, ops.Diff, "has no recorded change yet")
			}
			return a.show(detail, func() { a.drawDetail(detail) })
		}),
	}
	cmd.Flags().Var(parsed(&o.AsOf, parsePast), "as-of", asOfUsage)
	cmd.Flags().BoolVar(&diff, "diff", false, "show its change as a patch; for a parent, those of all its children")
	cmd.Flags().BoolVar(&sinceReview, "since-review", false, "show what has changed since a person last approved it or sent it back, as a patch")
	cmd.MarkFlagsMutuallyExclusive("as-of", "diff")
	cmd.MarkFlagsMutuallyExclusive("as-of", "since-review")
	return cmd
}

func (a *app) showPatch(ctx context.Context, c ops.Client, detail ops.Detail, diff ops.Op[string, string], ifEmpty string) error {
	patch, err := diff.Call(ctx, c, detail.ID)
	if err != nil {
		return err
	}
	return a.show(struct {
		ops.Detail
		Diff string `json:"diff"`
	}{detail, patch}, func() {
		if patch == "" {
			fmt.Fprintf(os.Stderr, "%s %s.\n", detail.ID, ifEmpty)
		}
		a.patch(patch)
	})
}

func (a *app) drawDetail(d ops.Detail) {
	a.line("%s  %s", bold.of(d.ID), bold.of(d.Title))
	a.line("%s\n", joined(statusOf(d.Bead), inert(d.Type), markupf("P%d", d.Priority), inert(d.Track)))
	a.table(factsOf(d))
	a.section("Reason", d.Reason)
	a.section("Description", d.Description)
	a.section("Design notes", d.DesignNotes)
	a.section("Acceptance", d.Acceptance)
	a.section("Summary", d.Summary)
	a.drawFindings(d.Bead)
	a.drawFailedTests(d)
	a.drawJourney(d)
	if len(d.Progress) > 0 {
		a.heading("Progress")
	}
	for _, note := range d.Progress {
		a.drawNote(note)
	}
}

func (a *app) drawFailedTests(d ops.Detail) {
	switch {
	case d.Failure != nil:
		a.drawFailure(d.Failure)
	case len(d.FailedTests) > 0:
		a.section("Failed tests", strings.Join(d.FailedTests, "\n"))
		a.line("  %s", dim.of("`ry logs "+d.ID+" --tests` shows their output."))
	}
}

// drawFailure shows why a blocked bead's last attempt failed. Of a long account, that is its start and its end.
func (a *app) drawFailure(f *ops.Failure) {
	const half = 20
	lines := strings.Split(strings.TrimSpace(f.Evidence), "\n")
	if cut := len(lines) - 2*half; cut > 1 {
		lines = slices.Replace(lines, half, half+cut, fmt.Sprintf("[%d more lines]", cut))
	}
	a.heading("The last failure")
	a.quote("  ", strings.Join(lines, "\n"))
	a.line("  %s", dim.of("`"+f.Log+"` shows the whole log."))
}

func factsOf(d ops.Detail) *table {
	t := &table{}
	t.field("Assignee", d.Assignee)
	t.field("Parent", d.Parent)
	t.field("Children", tally(d.Children))
	t.field("Blocked by", listed(d.BlockedBy))
	t.field("Relates to", listed(d.RelatesTo))
	t.field("Source", d.Source)
	t.field("Branch", d.Branch)
	t.field("Pull request", d.PullRequest)
	t.field("Landed as", shortCommit(d.MergeCommit))
	if d.Attempts > 0 {
		t.field("Attempts", d.Attempts)
	}
	if d.CostUSD != nil || d.Claims > 0 {
		t.field("Cost", costOf(ops.Cost{CostUSD: d.CostUSD, APIEquivalent: d.APIEquivalent, Unknown: d.UnknownRuns}))
	}
	t.field("Created", markupf("%s by %s", timeOfDay(d.CreatedAt), d.CreatedBy))
	if d.FinishedAt != nil {
		t.field("Finished", timeOfDay(*d.FinishedAt))
	}
	return t
}

func (a *app) drawNote(n store.BeadProgress) {
	about := []markup{inert(timeOfDay(n.CreatedAt)), inert(n.Engine), inert(shortCommit(n.Commit))}
	if len(n.FilesChanged) > 0 {
		about = append(about, plural(len(n.FilesChanged), "file"))
	}
	a.line("  %s", dim.of(joined(about...)))
	a.block("    ", n.Note)
}
