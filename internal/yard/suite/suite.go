// Package suite runs a track's own commands, setup and test, in a checkout.
package suite

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"railyard/internal/config"
	"railyard/internal/git/repo"
	"railyard/internal/rules/testreport"
	"railyard/internal/sys/clock"
	"railyard/internal/sys/ports"
	"railyard/internal/sys/proc"
	"railyard/internal/sys/safetext"
	"railyard/internal/yard"
	"railyard/internal/yard/confine"
	"railyard/internal/yard/secrets"
	"railyard/internal/yard/settings"
)

// evidenceBytes is how much of a failure's output is kept for a prompt or an alert.
const evidenceBytes = 16 << 10

// Runner runs the commands of one yard.
type Runner struct {
	Settings *settings.Live
	Secrets  *secrets.Secrets
	Sandbox  *confine.Sandbox
}

// RunnerOf returns a yard's runner.
func RunnerOf(y *yard.Yard) Runner { return Runner{y.Settings, y.Secrets, y.Sandbox} }

// Place is where commands run.
type Place struct {
	Path   string    // the checkout's root
	Record string    // for proc.Sweep
	Output io.Writer // may be nil
	// Ports is the lease that the commands get. Without one, each command takes its own.
	Ports *ports.Lease
}

// Failure is a command that did not exit with 0.
type Failure struct {
	Track, Command string
	What           string // how it ended
	Code           int
	NoFolder       bool   // the commit lacks the track's folder, so nothing ran
	Output         string // the end of it, with secrets masked

	// Tests are the tests that failed, as far as they are known by name. Unlisted counts those beyond the first thousand.
	Tests    []testreport.Failed
	Unlisted int
	// Other is the output of what failed outside any test, such as a package that does not compile.
	Other string
	// Narrowable says that Tests are the whole failure, and that Options.Only can run them alone.
	Narrowable bool

	timedOut  bool
	explained bool // Tests and Other hold all that the output says about the failure
}

func (f *Failure) Error() string {
	return fmt.Sprintf("`%s` (track %s) %s", safetext.Short(f.Command, 200), f.Track, f.What)
}

// Digest is the same for two tracks exactly when they run the same commands in the same folder.
func Digest(t config.Track) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q %q %q", t.Dir, t.Setup, t.Test)))
}

// Run checks c out in a scratch checkout, and runs a track's setup and then its tests there. Nothing of an
// earlier run is left but dependencies and caches, and if cold is set not those either. A command that fails gives a *Failure.
func (r Runner) Run(ctx context.Context, scratch *repo.Scratch, c repo.Commit, t config.Track, o Options) error {
	if err := proc.Sweep(scratch.Record()); err != nil {
		return err
	}
	if err := scratch.Checkout(ctx, c, o.Cold); err != nil {
		if lack, ok := errors.AsType[*repo.Incomplete](err); ok && ctx.Err() == nil { // a fresh clone would fail too
			return &Failure{Track: t.Name, Command: t.Test, What: "cannot run: the commit cannot be checked out in full", Output: r.Secrets.Mask(lack.Error())}
		}
		return err
	}
	lease, err := ports.Take()
	if err != nil {
		return err
	}
	defer lease.Release()
	p := Place{Path: scratch.Path(), Record: scratch.Record(), Output: o.Output, Ports: lease}
	if err := r.Setup(ctx, p, t); err != nil || t.Test == config.NoTest {
		return err
	}
	// If the caches cannot be listed, the next run is merely cold.
	var installed repo.Installed
	if t.Setup != "" {
		installed, _ = scratch.Installed(ctx)
	}
	if err := r.test(ctx, p, t, o); err != nil {
		return err
	}
	if o.Passed != nil {
		o.Passed(func() { _ = scratch.Keep(context.WithoutCancel(ctx), c, installed) })
	}
	return nil
}

// Options say how to run a suite.
type Options struct {
	Cold   bool
	Output io.Writer // may be nil
	// Passed, if set, is given a function that keeps the caches for the next run in this checkout.
	Passed func(keepCaches func())
	// Only, if set, names the tests to run, which may have failed on another commit. Those that this commit lacks count as
	// passing. More than these may run, up to the whole suite, and a pass never shows that the whole suite passes.
	Only []testreport.Test
	// Ran, if set, is given the tests that ran in a whole suite that passed, if the suite names them all.
	Ran func([]testreport.Test)
	// Summarized, if set, is called after a whole suite has passed.
	Summarized func(Summary)
}

// Setup runs a track's setup, if it has one.
func (r Runner) Setup(ctx context.Context, p Place, t config.Track) error {
	if t.Setup == "" {
		return nil
	}
	return r.run(ctx, p, t, t.Setup)
}

func (r Runner) run(ctx context.Context, p Place, t config.Track, command string, env ...string) error {
	c, dir := r.Settings.Config(), filepath.Join(p.Path, t.Dir)
	failure := &Failure{Track: t.Name, Command: command}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		failure.NoFolder, failure.What = true, "cannot run: the commit has no folder "+t.Dir
		return failure
	}
	wrapper, err := r.Sandbox.Wrapper(ctx, confine.Use{Checkout: p.Path, Record: p.Record})
	if err != nil {
		return err
	}
	if p.Ports == nil {
		if p.Ports, err = ports.Take(); err != nil {
			return err
		}
		defer p.Ports.Release()
	}
	env = slices.Concat(confine.Environ(c.AgentFor(config.RoleDeveloper, t.Name).Env), p.Ports.Env(), env)
	tail := &tailWriter{}
	output := io.Writer(tail)
	if p.Output != nil {
		output = io.MultiWriter(tail, p.Output)
	}
	limited, cancel := clock.WithTimeout(ctx, c.Limits.Test.Duration)
	defer cancel()
	exit, err := proc.Run(limited, proc.Spec{
		Argv: []string{"sh", "-c", command}, Dir: dir, Record: p.Record, Wrapper: wrapper, Stdout: output, Stderr: output,
		Env: append(env, "CI=true", "RY_CHECKOUT="+c.Dir(), "PWD="+dir),
	})
	failure.Code, failure.Output = exit.Code, r.Secrets.Mask(tail.String())
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, context.Canceled):
		failure.timedOut, failure.What = true, fmt.Sprintf("timed out after %s (limits.test)", c.Limits.Test)
	case err != nil:
		return fmt.Errorf("run `%s`: %w", command, err)
	case exit.Code == 0:
		return nil
	default:
		failure.What = fmt.Sprintf("failed with exit status %d", exit.Code)
	}
	return failure
}

// tailWriter keeps the end of what is written to it.
type tailWriter struct{ kept []byte }

func (w *tailWriter) Write(p []byte) (int, error) {
	w.kept = append(w.kept, p...)
	if len(w.kept) > 4*evidenceBytes {
		w.kept = append(w.kept[:0], w.kept[len(w.kept)-2*evidenceBytes:]...)
	}
	return len(p), nil
}

func (w *tailWriter) String() string {
	return safetext.Tail(safetext.Text(string(w.kept)), evidenceBytes)
}
