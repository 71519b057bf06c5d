package cli

import (
	"github.com/spf13/cobra"

	"railyard/internal/yard"
)

func (a *app) baseCmd() *cobra.Command {
	verb := func(name, short, long string) *cobra.Command {
		return &cobra.Command{
			Use:     name + " [BRANCH]",
			Short:   short,
			Long:    long + "\nBRANCH is by default the one that `--base` last named. The yard may be running.",
			Example: "  ry base " + name,
			Args:    takes(0, 1),
			RunE:    a.handOver("ry-yardmaster", func(args []string) []string { return append([]string{"base", name, "--"}, args...) }),
		}
	}
	return noun("base", "Keep a trial branch current, and land it", "  ry start --base try-railyard\n  ry base sync\n  ry base promote",
		verb("sync", "Merge the real base into the trial branch",
			"Merge the real base into the trial branch, if the result passes every track's tests."),
		verb("promote", "Land the trial branch on the real base",
			"Land the trial branch on the real base, if the result passes every track's tests.\nA stopped yard then lands on the real base again."),
	)
}

// trialLine says how a trial branch stands to the real base, and which command closes each gap.
func trialLine(branch string, t *yard.Trial) markup {
	parts := []markup{markupf("%s is %s ahead of %s and %d behind", branch, plural(t.Ahead, "commit"), t.Base, t.Behind)}
	if t.Ahead > 0 {
		parts = append(parts, dim.of("`ry base promote` lands it"))
	}
	if t.Behind > 0 {
		parts = append(parts, dim.of("`ry base sync` catches up"))
	}
	return joined(parts...)
}
