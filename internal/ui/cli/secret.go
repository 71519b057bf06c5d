package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"railyard/internal/config/vault"
	"railyard/internal/yard"
)

func (a *app) secretCmd() *cobra.Command {
	cmd := noun("secret", "Keep tokens and passwords in the yard's vault", "  gh auth token | ry secret set github-token",
		a.secretSetCmd(), a.secretListCmd(), a.secretRemoveCmd())
	cmd.Long = `Keep tokens and passwords encrypted with age, for the config to refer to by name.
The key is in ~/.config/railyard/vault.key, or in the file that RY_VAULT_KEY_FILE names.`
	return cmd
}

func (a *app) secretSetCmd() *cobra.Command {
	return &cobra.Command{
		Use:     "set NAME",
		Short:   "Store a secret, read from stdin",
		Long:    "Store up to 64 KiB from stdin, less its last line ending. On a terminal, it asks without showing what you type.",
		Example: "  ry secret set slack-webhook\n  gh auth token | ry secret set github-token",
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) > 1 {
				return errors.New("the value is read from stdin, since arguments show in `ps` and in the shell's history; give the name alone")
			}
			if err := takes(1, 1)(cmd, args); err != nil {
				return err
			}
			return vault.CheckName(args[0])
		},
		RunE: a.withYard(yard.LocateLeniently, func(ctx context.Context, y *yard.Yard, args []string) error {
			value, err := readSecret(ctx, args[0])
			if err != nil {
				return err
			}
			entry, err := y.Secrets.Vault().Set(args[0], value)
			if err != nil {
				return err
			}
			return a.show(entry, func() { a.done("Stored the secret %s", entry.Name) })
		}),
	}
}

// readSecret gives up when ctx ends, since Ctrl-C does not interrupt a read.
func readSecret(ctx context.Context, name string) (string, error) {
	read := func() (string, error) { return vault.ReadValue(os.Stdin) }
	fd := int(os.Stdin.Fd())
	if state, err := term.GetState(fd); err == nil {
		fmt.Fprintf(os.Stderr, "Value of %s: ", name)
		defer func() { _ = term.Restore(fd, state); fmt.Fprintln(os.Stderr) }()
		read = func() (string, error) {
			typed, _ := term.ReadPassword(fd) // a hang-up leaves it empty
			return vault.ReadValue(bytes.NewReader(typed))
		}
	}
	var value string
	done := make(chan error, 1)
	go func() {
		var err error
		value, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return value, err
	case <-ctx.Done():
		return "", errors.New("interrupted; nothing was stored")
	}
}

func (a *app) secretListCmd() *cobra.Command {
	return &cobra.Command{
		Use:     "list",
		Short:   "Name the secrets; their values are never shown",
		Example: "  ry secret list",
		Args:    takes(0, 0),
		RunE: a.withYard(yard.LocateLeniently, func(_ context.Context, y *yard.Yard, _ []string) error {
			entries, err := y.Secrets.Vault().List()
			if err != nil {
				return err
			}
			return showList(a.printer, entries, "No secrets; `ry secret set NAME` stores one", func(entries []vault.Entry) {
				t := newTable("NAME", "UPDATED")
				for _, e := range entries {
					t.row(e.Name, e.UpdatedAt.Format("2006-01-02 15:04"))
				}
				a.table(t)
			})
		}),
	}
}

func (a *app) secretRemoveCmd() *cobra.Command {
	return &cobra.Command{
		Use:     "rm NAME",
		Aliases: []string{"remove"},
		Short:   "Delete a secret",
		Example: "  ry secret rm github-token",
		Args:    takes(1, 1),
		RunE: a.withYard(yard.LocateLeniently, func(_ context.Context, y *yard.Yard, args []string) error {
			if err := y.Secrets.Vault().Remove(args[0]); err != nil {
				return err
			}
			return a.show(map[string]string{"removed": args[0]}, func() { a.done("Removed the secret %s", args[0]) })
		}),
	}
}
