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

	"railyard/internal/awake"
	"railyard/internal/config"
	"railyard/internal/plain"
	"railyard/internal/proc"
	"railyard/internal/repo"
	"railyard/internal/yard"
)

// evidenceBytes is how much of a failure's output is kept for a prompt or an alert.
const evidenceBytes = 16 << 10

// Place is where commands run.
type Place struct {
	Yard   *yard.Yard
	Path   string    // the checkout's root
	Record string    // for proc.Sweep
	Output io.Writer // may be nil
}

// Failure is a command that did not exit with 0.
type Failure struct {
	Track, Command string
	What           string // how it ended
	Code           int
	NoFolder       bool   // the commit lacks the track's folder, so nothing ran
	Output         string // the end of it, with secrets masked
}

func (f *Failure) Error() string {
	return fmt.Sprintf("`%s` (track %s) %s", plain.Short(f.Command, 200), f.Track, f.What)
}

// Evidence is the failure with up to that many bytes of its output.
func (f *Failure) Evidence(bytes int) string {
	return f.Error() + ":\n" + plain.Tail(f.Output, bytes)
}

// Digest is the same for two tracks exactly when they run the same commands in the same folder.
func Digest(t config.Track) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q %q %q", t.Dir, t.Setup, t.Test)))
}

// Run checks c out in a scratch checkout, and runs a track's setup and then its tests there. Nothing of an
// earlier run is left but dependencies and caches, and if cold is set not those either. A command that fails gives a *Failure.
func Run(ctx context.Context, y *yard.Yard, scratch *repo.Scratch, c repo.Commit, t config.Track, o Options) error {
	if err := proc.Sweep(scratch.Record()); err != nil {
		return err
	}
	if err := scratch.Checkout(ctx, c, o.Cold); err != nil {
		return err
	}
	p := Place{Yard: y, Path: scratch.Path(), Record: scratch.Record(), Output: o.Output}
	if err := Setup(ctx, p, t); err != nil || t.Test == config.NoTest {
		return err
	}
	// If the caches cannot be listed, the next run is merely cold.
	var installed repo.Installed
	if t.Setup != "" {
		installed, _ = scratch.Installed(ctx)
	}
	if err := p.run(ctx, t, t.Test); err != nil {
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
}

// Setup runs a track's setup, if it has one.
func Setup(ctx context.Context, p Place, t config.Track) error {
	if t.Setup == "" {
		return nil
	}
	return p.run(ctx, t, t.Setup)
}

func (p Place) run(ctx context.Context, t config.Track, command string) error {
	c, dir := p.Yard.Config(), filepath.Join(p.Path, t.Dir)
	failure := &Failure{Track: t.Name, Command: command}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		failure.NoFolder, failure.What = true, "cannot run: the commit has no folder "+t.Dir
		return failure
	}
	wrapper, err := p.Yard.Sandbox(ctx, yard.Cell{Checkout: p.Path, Record: p.Record})
	if err != nil {
		return err
	}
	tail := &tailWriter{}
	output := io.Writer(tail)
	if p.Output != nil {
		output = io.MultiWriter(tail, p.Output)
	}
	limited, cancel := awake.WithTimeout(ctx, c.Limits.Test.Duration)
	defer cancel()
	exit, err := proc.Run(limited, proc.Spec{
		Argv: []string{"sh", "-c", command}, Dir: dir, Record: p.Record, Wrapper: wrapper, Stdout: output, Stderr: output,
		Env: append(yard.Environ(c.AgentFor(config.RoleDeveloper, t.Name).Env), "CI=true", "RY_CHECKOUT="+c.Dir(), "PWD="+dir),
	})
	failure.Code, failure.Output = exit.Code, p.Yard.Mask(tail.String())
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, context.Canceled):
		failure.What = fmt.Sprintf("timed out after %s (limits.test)", c.Limits.Test)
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
	if w.kept = append(w.kept, p...); len(w.kept) > 4*evidenceBytes {
		w.kept = append(w.kept[:0], w.kept[len(w.kept)-2*evidenceBytes:]...)
	}
	return len(p), nil
}

func (w *tailWriter) String() string { return plain.Tail(plain.Text(string(w.kept)), evidenceBytes) }
