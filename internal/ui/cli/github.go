package cli

import (
	"slices"

	"github.com/spf13/cobra"
)

func (a *app) githubCmd() *cobra.Command {
	var labels []string
	var track string
	cmd := &cobra.Command{
		Use:   "import [NUMBER…]",
		Short: "Create beads from GitHub issues, or update them",
		Long: `Create a bead for each open issue that is named or has all the labels. Importing
again updates those beads. An issue whose author is not a collaborator arrives as
a draft. When a bead lands, its issue is closed with a link to the commit.`,
		Example: "  ry github import --label agent --track backend\n  ry github import 12 31",
		Args:    takes(0, many),
		RunE: a.handOver("ry-yardmaster", func(args []string) []string {
			flags := []string{"import", "--track=" + track}
			for _, label := range labels {
				flags = append(flags, "--label="+label)
			}
			return slices.Concat(flags, []string{"--"}, args)
		}),
	}
	cmd.Flags().StringSliceVarP(&labels, "label", "l", nil, "the issues with this `label`; repeats, and takes commas")
	cmd.Flags().StringVar(&track, "track", "", "the `track` of an issue that has no label naming one")
	completeFlags(cmd, map[string]cobra.CompletionFunc{"track": a.tracks()})
	return noun("github", "Take work from GitHub", "  ry github import --label agent", cmd)
}
