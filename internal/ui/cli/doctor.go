package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"railyard/internal/ui/doctor"
)

var verdictMarks = map[doctor.Verdict]markup{doctor.OK: green.of("✓"), doctor.Warning: yellow.of("!"), doctor.Failed: red.of("✗")}

func (a *app) doctorCmd() *cobra.Command {
	var o doctor.Options
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check that a yard can run here",
		Long: `Check git, tmux, Railyard's programs, the config, the agents' programs and their versions,
billing, the database and push access. No model is called without --agent. Exits 1 if a check fails.`,
		Example: "  ry doctor --tests\n  ry doctor --agent",
		Args:    takes(0, 0),
		RunE: a.outsideRun(func(cmd *cobra.Command, _ []string) error {
			var checks []doctor.Check
			o.Config, o.Announce = a.config, func(text string) { a.aside().line("%s", text) }
			verdict := doctor.Run(cmd.Context(), o, func(c doctor.Check) {
				checks = append(checks, c)
				if !a.json {
					a.advise(verdictMarks[c.Status]+markup(fmt.Sprintf(" %-14s", inert(c.Name))), c.Message, "")
				}
			})
			if err := a.show(checks, func() {}); err != nil {
				return err
			}
			return verdict
		}),
	}
	cmd.Flags().BoolVar(&o.Tests, "tests", false, "also run each track's setup and tests on a fresh checkout of the base branch")
	cmd.Flags().BoolVar(&o.Agent, "agent", false, "also give each configured agent one tiny real run, which costs a few cents")
	return cmd
}
