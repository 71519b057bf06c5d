package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"railyard/internal/yard"
	"railyard/internal/yard/ops"
)

// app is what all commands share: the global flags and the output.
type app struct {
	*printer
	config string
	link   string // the folder of the run that this process is inside, if any
}

// action is a command's RunE.
type action = func(cmd *cobra.Command, args []string) error

// locator finds the yard that a config path names.
type locator func(ctx context.Context, config string) (*yard.Yard, error)

// strictly is the locator that requires a valid config.
func strictly(_ context.Context, config string) (*yard.Yard, error) { return yard.Locate(config) }

// outsideRun refuses a command to agents.
func (a *app) outsideRun(do action) action {
	return func(cmd *cobra.Command, args []string) error {
		if a.link != "" {
			return fmt.Errorf("`%s` is not allowed inside a run; if it is needed, ask a person with `ry message send --to human`", cmd.CommandPath())
		}
		return do(cmd, args)
	}
}

// withYard runs a person's command on a yard whose database is not open.
func (a *app) withYard(locate locator, do func(context.Context, *yard.Yard, []string) error) action {
	return a.outsideRun(func(cmd *cobra.Command, args []string) error {
		y, err := locate(cmd.Context(), a.config)
		if err != nil {
			return err
		}
		defer y.Close()
		return do(cmd.Context(), y, args)
	})
}

// withService runs a person's command on an open yard.
func (a *app) withService(do func(context.Context, *ops.Service, []string) error) action {
	return a.withOpenYard(yard.LocateLeniently, do)
}

func (a *app) withOpenYard(locate locator, do func(context.Context, *ops.Service, []string) error) action {
	return a.withYard(locate, func(ctx context.Context, y *yard.Yard, args []string) error {
		if err := y.Connect(ctx); err != nil {
			return err
		}
		_ = ops.Person(y).CommitIdleHistory(ctx) // the command matters more, and the next one tries again
		return do(ctx, ops.Person(y), args)
	})
}

// withClient runs a command that agents have too. Inside a run it reads no config and opens no database.
func (a *app) withClient(do func(context.Context, ops.Client, []string) error) action {
	if a.link != "" {
		return func(cmd *cobra.Command, args []string) error {
			return do(cmd.Context(), ops.Client{Link: a.link}, args)
		}
	}
	return a.withService(func(ctx context.Context, d *ops.Service, args []string) error {
		return do(ctx, ops.Client{Service: d}, args)
	})
}

// optional is the only argument, or "".
func optional(args []string) string {
	if len(args) == 0 {
		return ""
	}
	return args[0]
}
