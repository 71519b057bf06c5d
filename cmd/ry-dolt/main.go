//go:build gms_pure_go

// Command ry-dolt is a yard's embedded Dolt server. ry starts it when needed.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"railyard/internal/store/doltserver"
	"railyard/internal/store/embedded"
	"railyard/internal/sys/programs"
)

func main() {
	syscall.Umask(0o077)
	doltserver.LimitMemory()

	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGINT)
	cmd := newCommand()
	err := cmd.ExecuteContext(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "ry-dolt:", err)
		os.Exit(exitCode(err))
	}
}

// runError is a failure of the server, as opposed to bad usage.
type runError struct{ error }

func (e runError) Unwrap() error { return e.error }

func newCommand() *cobra.Command {
	var opts doltserver.Options
	var idle string
	cmd := &cobra.Command{
		Use:   "ry-dolt --dir DIR",
		Short: "Serve a yard's database",
		Long: `Serve the Dolt databases in DIR/data. ry starts this on loopback when needed.

The password is in DIR/password. At the first start it is taken from
` + embedded.EnvPassword + `, or generated. The server exits on SIGTERM, when no
client has been connected for the idle time, and when DIR is removed.

To serve beyond loopback, ` + embedded.EnvPassword + ` must be set, and replaces the stored
password. It also takes a certificate, or else --no-tls.

It aims to stay below 1 GB. For hundreds of engines, give it more with GOMEMLIMIT.`,
		Example:       "  ry-dolt --dir ./dolt --port 3306 --idle 0",
		Version:       programs.Version(),
		Args:          cobra.NoArgs,
		SilenceUsage:  true,
		SilenceErrors: true,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if opts.Dir == "" {
				return errors.New("name the server's folder with --dir")
			}
			opts.Idle, err = time.ParseDuration(idle)
			if err != nil || opts.Idle < 0 {
				return fmt.Errorf("%q is no idle time; give --idle or %s a value such as 60s", idle, embedded.EnvIdle)
			}
			opts.Password = os.Getenv(embedded.EnvPassword)
			if err := doltserver.Run(cmd.Context(), opts); err != nil {
				return runError{err}
			}
			return nil
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&opts.Dir, "dir", "", "folder for the databases, password and log")
	flags.StringVar(&opts.Host, "host", embedded.DefaultHost, "IP address to listen on")
	flags.StringVar(&opts.TLSCert, "tls-cert", "", "PEM `file` with the server's certificate; connections in the clear are then refused")
	flags.StringVar(&opts.TLSKey, "tls-key", "", "PEM `file` with its key")
	flags.BoolVar(&opts.NoTLS, "no-tls", false, "serve beyond loopback in the clear")
	cmd.MarkFlagsRequiredTogether("tls-cert", "tls-key")
	cmd.MarkFlagsMutuallyExclusive("tls-cert", "no-tls")
	flags.IntVar(&opts.Port, "port", 0, "port to listen on (default: a free one)")
	flags.StringVar(&opts.User, "user", embedded.DefaultUser, "name of the one account")
	flags.StringVar(&idle, "idle", cmp.Or(os.Getenv(embedded.EnvIdle), "60s"), "exit after this `duration` without a client; 0 is never")
	return cmd
}

func exitCode(err error) int {
	switch {
	case errors.Is(err, embedded.ErrHeld):
		return embedded.ExitHeld
	case errors.Is(err, doltserver.ErrPortTaken):
		return embedded.ExitPortTaken
	case errors.As(err, new(*doltserver.DamageError)):
		return embedded.ExitDamaged
	case errors.As(err, new(runError)) && !errors.Is(err, doltserver.ErrExposed):
		return 1
	default:
		return 2
	}
}
