package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"railyard/internal/rules/bead"
	"railyard/internal/sys/safetext"
	"railyard/internal/sys/suggest"
	"railyard/internal/yard"
	"railyard/internal/yard/ops"
)

var shells = []string{"bash", "zsh", "fish"}

func (a *app) completionCmd() *cobra.Command {
	return &cobra.Command{
		Use:   "completion bash|zsh|fish",
		Short: "Print a shell's completion script",
		Long:  "Print a script that completes commands, bead ids, engines, tracks and statuses.",
		Example: `  source <(ry completion bash)
  ry completion fish > ~/.config/fish/completions/ry.fish`,
		Args:      takes(1, 1),
		ValidArgs: shells,
		RunE:      a.outsideRun(a.completion),
	}
}

func (a *app) completion(cmd *cobra.Command, args []string) (err error) {
	var script strings.Builder
	switch args[0] {
	case "bash":
		err = cmd.Root().GenBashCompletionV2(&script, true)
	case "zsh":
		err = cmd.Root().GenZshCompletion(&script)
	case "fish":
		err = cmd.Root().GenFishCompletion(&script, true)
	default:
		err = bead.Invalidf("there is no completion for %q; %s", args[0], suggest.Hint(args[0], shells))
	}
	if err != nil {
		return err
	}
	return a.show(map[string]string{"shell": args[0], "script": script.String()}, func() { fmt.Fprint(a.out, script.String()) })
}

// completeFlags says how the values of a command's flags are completed.
func completeFlags(cmd *cobra.Command, byFlag map[string]cobra.CompletionFunc) {
	for name, complete := range byFlag {
		_ = cmd.RegisterFlagCompletionFunc(name, complete)
	}
}

func oneOf[T ~string](choices ...T) cobra.CompletionFunc {
	words := make([]string, len(choices))
	for i, choice := range choices {
		words[i] = string(choice)
	}
	return cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)
}

// fromYard completes with what list finds. A shell has no place for errors, so they offer nothing.
func (a *app) fromYard(list func(ctx context.Context, y *yard.Yard, typed string) []string) cobra.CompletionFunc {
	return func(cmd *cobra.Command, _ []string, typed string) (words []string, _ cobra.ShellCompDirective) {
		_ = a.withYard(yard.LocateLeniently, func(ctx context.Context, y *yard.Yard, _ []string) error {
			words = list(ctx, y, typed)
			return nil
		})(cmd, nil)
		return words, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
	}
}

func (a *app) tracks() cobra.CompletionFunc {
	return a.fromYard(func(_ context.Context, y *yard.Yard, _ string) []string { return y.Config().TrackNames() })
}

func (a *app) beadIDs() cobra.CompletionFunc {
	return a.fromYard(func(ctx context.Context, y *yard.Yard, typed string) (words []string) {
		if y.Connect(ctx) != nil {
			return nil
		}
		beads, _ := ops.Person(y).Completions(ctx, typed)
		for _, b := range beads {
			words = append(words, cobra.CompletionWithDesc(b.ID, safetext.Short(b.Title, 60)))
		}
		return words
	})
}

// beadThen completes a bead's id, then one of some words, then a file.
func (a *app) beadThen(words []string) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		switch len(args) {
		case 0:
			return a.beadIDs()(cmd, args, typed)
		case 1:
			return words, cobra.ShellCompDirectiveNoFileComp
		}
		return nil, cobra.ShellCompDirectiveDefault
	}
}

func (a *app) engineIDs() cobra.CompletionFunc {
	return a.fromYard(func(ctx context.Context, y *yard.Yard, _ string) (words []string) {
		if y.Asleep() || y.Connect(ctx) != nil {
			return nil
		}
		engines, _ := y.Fleet().Engines(ctx, false)
		for _, e := range engines {
			words = append(words, cobra.CompletionWithDesc(e.ID, safetext.Line(e.Track+" "+e.Bead)))
		}
		return words
	})
}
