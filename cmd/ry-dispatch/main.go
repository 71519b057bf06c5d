// Command ry-dispatch turns a request into beads.
package main

import (
	"context"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"railyard/internal/role/dispatch"
	"railyard/internal/rules/bead"
	"railyard/internal/sys/proc"
	"railyard/internal/ui/exit"
	"railyard/internal/yard"
)

func main() {
	proc.Guard()
	role := &exit.Role{}
	var yes, window bool
	root := &cobra.Command{
		Use:     `ry-dispatch ["request"]`,
		Short:   "Turn a request into beads",
		Example: `  ry-dispatch "add login with a JWT backend and a React page"`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 {
				return request(cmd.Context(), role, strings.Join(args, " "), yes)
			}
			return converse(role, window)
		},
	}
	role.Flags(root)
	root.Flags().BoolVarP(&yes, "yes", "y", false, "publish the plan without asking")
	root.Flags().BoolVar(&window, "window", false, "wait for a request before starting an agent")
	os.Exit(exit.Run(root))
}

func onTerminal() bool { return term.IsTerminal(int(os.Stdin.Fd())) }

func request(ctx context.Context, role *exit.Role, text string, yes bool) error {
	o := dispatch.Options{Request: text, Yes: yes, Out: role.Terminal(), Progress: os.Stderr}
	if onTerminal() {
		o.Answers = os.Stdin
	}
	return role.With(ctx, func(ctx context.Context, y *yard.Yard) error {
		beads, err := dispatch.Request(ctx, y, o)
		if err == nil {
			role.Emit(beads)
		}
		return err
	})
}

func converse(role *exit.Role, window bool) error {
	if role.JSON || !onTerminal() {
		return bead.Invalid(`a conversation needs a terminal and has no JSON form; give the request instead: ry dispatch "request"`)
	}
	// Ctrl-C is the agent's, so it does not end this context.
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	talk := func(request string) error {
		return role.With(ctx, func(ctx context.Context, y *yard.Yard) error { return dispatch.Converse(ctx, y, request) })
	}
	if !window {
		return talk("")
	}
	return dispatch.Window(ctx, os.Stdin, os.Stdout, talk)
}
