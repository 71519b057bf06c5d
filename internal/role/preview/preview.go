// Package preview lets a person try a bead's change as it would land, in a checkout that is thrown away afterwards.
package preview

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"railyard/internal/config"
	"railyard/internal/git/repo"
	"railyard/internal/role/mergequeue"
	"railyard/internal/rules/bead"
	"railyard/internal/sys/ports"
	"railyard/internal/sys/proc"
	"railyard/internal/sys/safetext"
	"railyard/internal/yard"
	"railyard/internal/yard/confine"
	"railyard/internal/yard/suite"
)

// Options say what to try.
type Options struct {
	ID string
	// Command runs at the root of the checkout. Without one, the track's preview runs in the track's folder, or else a shell.
	Command []string
	NoSetup bool
	// Report gets what Railyard and setup have to say, so that stdout is the command's alone.
	Report io.Writer
}

// A checkout is named after the process that uses it.
const (
	scratchPrefix = "try-"
	scratchName   = scratchPrefix + "%d-%d"
)

// Run runs a command on this terminal, in a checkout of a bead merged with the base, and returns its exit status.
func Run(ctx context.Context, y *yard.Yard, o Options) (status int, err error) {
	b, err := y.Store.Bead(ctx, o.ID)
	if err != nil {
		return 0, err
	}
	if b.Container && b.Status != bead.Done {
		return 0, fmt.Errorf("%s only holds other beads; try one of those that `ry bead children %[1]s` lists", b.ID)
	}
	track, err := y.Config().Track(b.Track)
	if err != nil {
		return 0, err
	}
	base, commit, err := mergequeue.AsLanded(ctx, y, b)
	if err != nil {
		return 0, err
	}
	lease, err := ports.Take()
	if err != nil {
		return 0, err
	}
	defer lease.Release()
	removeAbandoned(y.Repo)
	self := proc.Self()
	scratch := y.Repo.Scratch(fmt.Sprintf(scratchName, self.PID, self.Start))
	defer func() { err = errors.Join(err, scratch.Remove()) }()
	if err := scratch.Checkout(ctx, commit, true); err != nil {
		return 0, err
	}
	fmt.Fprintf(o.Report, "%s is merged with %s in %s\n", b.ID, safetext.Line(base), scratch.Path())
	place := suite.Place{Path: scratch.Path(), Record: scratch.Record(), Output: o.Report, Ports: lease}
	if !o.NoSetup {
		if err := suite.RunnerOf(y).Setup(ctx, place, track); err != nil {
			return 0, fmt.Errorf("setup failed (--no-setup goes on without it): %w", err)
		}
	}
	spec, what := program(y.Config(), b, track, place, o.Command)
	spec.Wrapper, err = y.Sandbox.Wrapper(ctx, confine.Use{Checkout: place.Path, Record: place.Record})
	if err != nil {
		return 0, err
	}
	fmt.Fprintf(o.Report, "Running %s with RY_PORT=%d (http://localhost:%[2]d). When it ends, the checkout is deleted.\n", what, lease.Port)
	exit, err := proc.RunOnTerminal(ctx, spec)
	return exit.Code, err
}

// program says what to run, and words that for the person. An agent's code gets the environment that the tests get.
func program(c *config.Config, b *bead.Bead, track config.Track, place suite.Place, command []string) (spec proc.Spec, what string) {
	spec = proc.Spec{Argv: command, Dir: place.Path, Record: place.Record}
	spec.Env = slices.Concat(confine.Environ(c.AgentFor(config.RoleDeveloper, track.Name).Env), place.Ports.Env(), []string{"RY_BEAD=" + b.ID, "RY_CHECKOUT=" + c.Dir()})
	switch {
	case len(command) > 0:
		what = "`" + safetext.Line(command[0]) + "`"
	case track.Preview != "":
		spec.Argv, spec.Dir = []string{"sh", "-c", track.Preview}, filepath.Join(place.Path, track.Dir)
		what = "`" + safetext.Short(track.Preview, 200) + "`"
	default:
		spec.Argv, spec.Env = []string{cmp.Or(os.Getenv("SHELL"), "sh")}, append(spec.Env, "RY_CONFIG="+c.Path)
		what = "a shell"
	}
	spec.Env = append(spec.Env, "PWD="+spec.Dir)
	return spec, what
}

// removeAbandoned cleans up after earlier previews that were killed. What it cannot remove is left to the next.
func removeAbandoned(r *repo.Repo) {
	for _, scratch := range r.Scratches(scratchPrefix) {
		var owner proc.Identity
		_, _ = fmt.Sscanf(filepath.Base(scratch.Path()), scratchName, &owner.PID, &owner.Start)
		if !owner.Alive() && proc.Sweep(scratch.Record()) == nil {
			_ = scratch.Remove()
		}
	}
}
