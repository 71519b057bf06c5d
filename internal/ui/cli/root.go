// Package cli is the `ry` command line. It turns flags into operations and
// results into text or JSON; no rule lives here.
package cli

import (
	"fmt"
	"math"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"railyard/internal/agent/agentrpc"
	"railyard/internal/rules/bead"
	"railyard/internal/sys/suggest"
)

// New returns the root command.
func New() *cobra.Command {
	cobra.EnableCommandSorting = false
	a := &app{link: os.Getenv(agentrpc.EnvDir), printer: newPrinter(os.Stdout)}
	root := noun("ry", "Run coding agents in parallel, and land only tested commits", `  ry init
  ry bead create --title "Add a health endpoint"
  ry start`)
	root.Long = `Railyard runs coding agents on work items ("beads") in parallel, and lands only
commits that passed the tests.

Exit codes: 0 success, 1 failure, 2 bad usage or config, 3 work is left waiting.`
	root.CompletionOptions.DisableDefaultCmd = true
	root.PersistentFlags().StringVar(&a.config, "config", "", "the config `file` (default: $RY_CONFIG, else the nearest railyard.yaml)")
	root.PersistentFlags().BoolVar(&a.json, "json", false, "print JSON alone on stdout")
	root.SetFlagErrorFunc(flagError)

	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, cmd := range commands {
			cmd.GroupID = title
			root.AddCommand(cmd)
		}
	}
	group("Set-up", a.initCmd(), a.doctorCmd(), a.demoCmd(), a.configCmd(), a.secretCmd(), a.dbCmd(), a.yardCmd(), a.deployCmd(), a.mcpCmd(), a.completionCmd(), a.versionCmd())
	group("Yard", a.startCmd(), a.stopCmd(), a.statusCmd(), a.webCmd(), a.attachCmd(), a.pauseCmd(), a.resumeCmd(), a.workCmd(), a.scheduleCmd(), a.waitCmd(), a.engineCmd())
	group("Beads", a.dispatchCmd(), a.beadCmd(), a.githubCmd(), a.whyCmd(), a.completeCmd(), a.progressCmd())
	group("Workflows", a.docCmd(), a.stepCmd(), a.tryCmd(), a.commentCmd(), a.approveCmd(), a.rejectCmd(), a.sayCmd(), a.watchCmd(), a.continueCmd(), a.takeoverCmd())
	group("Landing", a.queueCmd(), a.switchCmd(), a.revertCmd(), a.baseCmd(), a.yardmasterCmd())
	group("Messages", a.inboxCmd(), a.messageCmd())
	group("Looking back", a.reportCmd(), a.historyCmd(), a.costCmd(), a.runsCmd(), a.logsCmd(), a.workspaceCmd())
	root.AddCommand(a.keeperCmd())
	root.SetHelpCommand(helpCmd())
	root.SetHelpCommandGroupID("Set-up")
	return root
}

// noun is a command that only holds others.
func noun(name, short, example string, verbs ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: name, Short: short, Example: example, Args: cobra.ArbitraryArgs, RunE: noSuchCommand}
	cmd.AddCommand(verbs...)
	return cmd
}

// OnlyHolds reports whether a command has others below it, and no work of its own.
func OnlyHolds(cmd *cobra.Command) bool { return cmd.HasSubCommands() && cmd.Use == cmd.Name() }

func noSuchCommand(cmd *cobra.Command, args []string) error {
	var names []string
	for _, sub := range cmd.Commands() {
		if sub.IsAvailableCommand() {
			names = append(names, sub.Name())
		}
	}
	switch {
	case len(args) > 0:
		return bead.Invalidf("`%s` has no command %q; %s", cmd.CommandPath(), args[0], suggest.Hint(args[0], names))
	case cmd.HasParent():
		return bead.Invalidf("`%s` needs a command; %s", cmd.CommandPath(), suggest.Hint("", names))
	}
	fmt.Fprintln(os.Stderr, cmd.UsageString())
	return bead.Invalid("name a command; `ry init` sets up a repository, and `ry demo` shows a yard at work")
}

// flagError blames a mistyped command, and not the flags that were meant for it.
func flagError(cmd *cobra.Command, err error) error {
	if args := cmd.Flags().Args(); OnlyHolds(cmd) && len(args) > 0 {
		return noSuchCommand(cmd, args)
	}
	return err
}

// helpCmd replaces cobra's, which succeeds on a command that does not exist.
func helpCmd() *cobra.Command {
	return &cobra.Command{
		Use:     "help [COMMAND]",
		Short:   "Explain a command",
		Example: "  ry help bead create",
		RunE: func(cmd *cobra.Command, args []string) error {
			topic, rest, _ := cmd.Root().Find(args)
			if len(rest) > 0 && topic.HasSubCommands() {
				return noSuchCommand(topic, rest)
			}
			topic.InitDefaultHelpFlag()
			return topic.Help()
		},
	}
}

// takes accepts from least to most arguments, and otherwise quotes the command's usage.
func takes(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		usage := cmd.Parent().CommandPath() + " " + cmd.Use
		switch {
		case len(args) < least:
			return fmt.Errorf("an argument is missing: %s", usage)
		case len(args) > most:
			return fmt.Errorf("unexpected argument %q: %s", args[most], usage)
		case slices.Contains(args, ""):
			return fmt.Errorf("an argument is empty: %s", usage)
		}
		return nil
	}
}

// many is the most arguments of a command that takes any number.
const many = math.MaxInt
