package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"railyard/internal/config"
	"railyard/internal/config/detect"
	"railyard/internal/rules/bead"
)

// landing is where a new yard's work lands.
type landing string

const (
	landLocal  landing = "local"
	landOrigin landing = "origin"
)

func parseLanding(text string) (landing, error) {
	if l := landing(strings.ToLower(text)); l == landLocal || l == landOrigin {
		return l, nil
	}
	return "", errors.New("it takes local or origin")
}

const shellWarning = "Agents run shell commands as you, without asking: they can read and change whatever you can."

type initOptions struct {
	force bool
	land  landing
}

type initialized struct {
	Path    string         `json:"path"`
	Land    landing        `json:"land"`
	Base    string         `json:"base_branch"`
	Tracks  []config.Track `json:"tracks"`
	Notes   []string       `json:"notes"`
	Warning string         `json:"warning"`
}

func (a *app) initCmd() *cobra.Command {
	var o initOptions
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Write a railyard.yaml for this repository",
		Long: `Look at the repository's languages, folders, CI files, package scripts, hooks and
default branch, and write a short railyard.yaml at its top.

` + shellWarning,
		Example: "  ry init\n  ry init --land origin --force",
		Args:    takes(0, 0),
		RunE:    a.outsideRun(func(cmd *cobra.Command, _ []string) error { return a.initialize(cmd.Context(), o) }),
	}
	cmd.Flags().BoolVar(&o.force, "force", false, "overwrite the config if there is one")
	cmd.Flags().Var(parsed(&o.land, parseLanding), "land", "`where` work lands: local or origin (default: ask on a terminal, else local)")
	completeFlags(cmd, map[string]cobra.CompletionFunc{"land": oneOf(landLocal, landOrigin)})
	return cmd
}

func (a *app) initialize(ctx context.Context, o initOptions) error {
	found, err := detect.Repo(ctx, ".")
	if err != nil {
		return err
	}
	path, err := a.newConfigPath(found.Root)
	if err != nil {
		return err
	}
	if _, err := os.Lstat(path); err == nil && !o.force {
		return fmt.Errorf("%s exists already; edit it, or overwrite it with --force", path)
	}
	if o.land == landOrigin && found.Origin == "" {
		return bead.Invalid("this repository has no remote named origin; add one, or use --land local")
	}
	if o.land == "" && found.Origin != "" && a.canAsk() {
		o.land, err = a.askLanding(ctx, found)
		if err != nil {
			return err
		}
	}
	if err := os.WriteFile(path, found.Render(o.land == landOrigin), 0o644); err != nil {
		return err
	}
	result := initialized{path, cmp.Or(o.land, landLocal), found.BaseBranch, found.Tracks, append([]string{}, found.Notes...), shellWarning}
	return a.show(result, func() { a.drawInitialized(result, found.Origin) })
}

// newConfigPath lets --config choose the file's name but not its folder, which the paths inside are relative to.
func (a *app) newConfigPath(root string) (string, error) {
	if a.config == "" {
		return filepath.Join(root, config.FileName), nil
	}
	want, _ := os.Stat(root)
	if dir, err := os.Stat(filepath.Dir(a.config)); err != nil || !os.SameFile(dir, want) {
		return "", bead.Invalidf("`ry init` writes at the top of the repository; give --config a file in %s", root)
	}
	return filepath.Join(root, filepath.Base(a.config)), nil
}

func (a *app) canAsk() bool {
	return !a.json && term.IsTerminal(int(os.Stdin.Fd())) && term.IsTerminal(int(os.Stdout.Fd()))
}

func (a *app) askLanding(ctx context.Context, found detect.Findings) (landing, error) {
	a.line("Tested work can land on %s in this checkout (local), or be pushed to %s (origin).", bold.of(found.BaseBranch), found.Origin)
	// A read cannot be interrupted, so it runs in a goroutine while this one watches for Ctrl-C.
	answers := make(chan string)
	go func() {
		defer close(answers)
		for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
			answers <- strings.TrimSpace(lines.Text())
		}
	}()
	for {
		a.write("Land on local or origin? [local] ")
		select {
		case <-ctx.Done():
			return "", errors.New("interrupted; nothing was written")
		case answer := <-answers:
			if land, err := parseLanding(cmp.Or(answer, string(landLocal))); err == nil {
				return land, nil
			}
		}
	}
}

func (a *app) drawInitialized(r initialized, origin string) {
	if r.Land == landLocal {
		origin = "this checkout"
	}
	a.done("Wrote %s", r.Path)
	a.line("Work lands on %s of %s.\n", bold.of(r.Base), origin)
	t := newTable("TRACK", "LANGUAGE", "TEST", "CHECK")
	for _, track := range r.Tracks {
		t.row(track.Name, orDash(track.Language), track.Test, orDash(track.Check))
	}
	a.table(t)
	a.line("")
	for _, note := range append(r.Notes, r.Warning) {
		a.warn(note, "")
	}
	a.heading("Next")
	next := &table{}
	next.row(markup("  ry doctor --tests"), dim.of("check the set-up"))
	next.row(markup(`  ry dispatch "what you want"`), dim.of("plan beads, or write them with `ry bead create`"))
	next.row(markup("  ry start"), dim.of("run the yard; --base BRANCH lands on a branch for review"))
	a.table(next)
}
