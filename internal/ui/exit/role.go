package exit

import (
	"context"
	"encoding/json"
	"io"
	"os"

	"github.com/spf13/cobra"

	"railyard/internal/yard"
)

// Role holds the flags that the programs behind `ry` share.
type Role struct {
	Config   string
	JSON     bool
	lifeline bool
}

// Flags adds the shared flags to a program's root command.
func (r *Role) Flags(root *cobra.Command) {
	flags := root.PersistentFlags()
	flags.StringVar(&r.Config, "config", "", "the yard's railyard.yaml")
	flags.BoolVar(&r.JSON, "json", false, "print JSON alone on stdout")
	flags.BoolVar(&r.lifeline, "lifeline", false, "stop when stdin closes")
	_ = flags.MarkHidden("lifeline")
	root.CompletionOptions.DisableDefaultCmd = true
}

// With calls fn with the yard open. While the yard runs, a broken config does not keep a process from restarting.
func (r *Role) With(ctx context.Context, fn func(context.Context, *yard.Yard) error) error {
	y, err := yard.LocateLeniently(ctx, r.Config)
	if err != nil {
		return err
	}
	if err := y.Connect(ctx); err != nil {
		return err
	}
	defer y.Close()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	if r.lifeline {
		go func() {
			_, _ = io.Copy(io.Discard, os.Stdin)
			cancel()
		}()
	}
	return fn(ctx, y)
}

// Terminal is where text for people goes: stderr, if stdout is for JSON.
func (r *Role) Terminal() io.Writer {
	if r.JSON {
		return os.Stderr
	}
	return os.Stdout
}

// Emit prints a value as one line of JSON, if that was asked for.
func (r *Role) Emit(v any) {
	if r.JSON {
		_ = json.NewEncoder(os.Stdout).Encode(v)
	}
}
