// Package demo shows a real yard at work on a small project in a temporary
// folder. Only the agent is scripted, so it needs nothing but git and sh.
package demo

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"railyard/internal/git/repo"
	"railyard/internal/sys/programs"
)

// ErrInterrupted means that the demo was stopped before its backlog had landed.
var ErrInterrupted = errors.New("the demo was interrupted, and its yard is stopped")

// Options say how to show the demo.
type Options struct {
	Out   io.Writer
	JSON  bool // print only the Result
	Clean bool // remove the demo's folder at the end
}

// Run makes the project, runs its backlog through a yard and prints what landed.
// However it ends, it leaves no process behind.
func Run(ctx context.Context, o Options) (err error) {
	// If the signal were not caught, a closed pipe (`ry demo | head`) would end this process before it has stopped the yard.
	closedPipe := make(chan os.Signal, 1)
	signal.Notify(closedPipe, syscall.SIGPIPE)
	defer signal.Stop(closedPipe)

	s, err := newStage(ctx)
	if err != nil {
		return err
	}
	if o.Clean {
		defer func() { err = errors.Join(err, os.RemoveAll(s.dir)) }()
	}
	commentary := o.Out
	if o.JSON {
		commentary = io.Discard
	}
	result, err := s.perform(ctx, commentary)
	switch {
	case err != nil && o.Clean:
		return err
	case err != nil:
		return fmt.Errorf("%w; its files are in %s", err, s.dir)
	case !o.Clean:
		result.keptIn(s.dir)
	}
	if o.JSON {
		return json.NewEncoder(o.Out).Encode(result)
	}
	return say(o.Out, "closing", result)
}

// newStage checks for the programs that the demo needs, and makes its empty folder.
func newStage(ctx context.Context) (stage, error) {
	ry, err := programs.Find("ry")
	if err != nil {
		return stage{}, err
	}
	if _, err := repo.CheckGit(ctx); err != nil {
		return stage{}, err
	}
	dir, err := os.MkdirTemp("", "ry-demo-")
	if err != nil {
		return stage{}, fmt.Errorf("make the demo's folder (set TMPDIR to put it elsewhere): %w", err)
	}
	dir, err = filepath.Abs(dir)
	return stage{dir: dir, ry: ry}, err
}

// perform is the demo from an empty folder to a stopped yard.
func (s stage) perform(ctx context.Context, commentary io.Writer) (_ Result, err error) {
	if err := s.build(ctx); err != nil {
		return Result{}, err
	}
	if err := say(commentary, "opening", s.project()); err != nil {
		return Result{}, err
	}
	defer func() {
		_, stopErr := s.output(ctx, s.ry, "stop", "--timeout", "0")
		err = errors.Join(err, stopErr)
	}()
	fmt.Fprint(commentary, "\n$ ry bead import backlog.yaml\n")
	imported, err := s.output(ctx, s.ry, "bead", "import", s.path("backlog.yaml"))
	if err != nil {
		return Result{}, err
	}
	fmt.Fprintf(commentary, "%s\n$ ry work\n", imported)
	if err := s.work(ctx, commentary); err != nil {
		return Result{}, err
	}
	return s.result(ctx)
}
