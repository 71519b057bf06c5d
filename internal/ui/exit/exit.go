// Package exit runs a program's command, and is the one place where an error becomes an exit code.
package exit

import (
	"context"
	"errors"
	"fmt"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"railyard/internal/config/yamlfile"
	"railyard/internal/rules/bead"
	"railyard/internal/sys/programs"
	"railyard/internal/sys/safetext"
	"railyard/internal/yard/ops"
)

// The exit codes.
const (
	Success  = 0
	Failure  = 1
	Usage    = 2
	WorkLeft = 3
)

// Status is the error by which a command passes on the exit status of a program that has spoken for itself.
type Status int

func (s Status) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// Run executes a command and prints its error. The first SIGINT, SIGTERM or
// SIGHUP ends the command's context, so that it can save its work.
func Run(root *cobra.Command) int {
	// The signals stay caught, so that one which comes as the program ends does not replace its exit code.
	ctx, _ := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	root.SilenceErrors, root.SilenceUsage, root.Version = true, true, programs.Version()
	// Whatever fails before the command proper starts is bad usage.
	parsed := false
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
		parsed = err == nil
		return err
	}
	cmd, err := root.ExecuteContextC(ctx)
	if err == nil {
		return Success
	}
	if status, ok := errors.AsType[Status](err); ok {
		return int(status)
	}
	fmt.Fprintf(root.ErrOrStderr(), "%s: %s\n", root.Name(), safetext.Text(err.Error()))
	if !parsed {
		fmt.Fprintf(root.ErrOrStderr(), "Run `%s --help` for usage.\n", cmd.CommandPath())
		return Usage
	}
	return Code(err)
}

// Code is the exit code for an error.
func Code(err error) int {
	switch {
	case err == nil:
		return Success
	case errors.Is(err, ops.ErrWorkLeft):
		return WorkLeft
	case errors.As(err, new(bead.Invalid)), errors.As(err, new(*yamlfile.Error)):
		return Usage
	}
	return Failure
}
