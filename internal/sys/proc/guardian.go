package proc

import (
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
)

// order tells a guard what to start. It travels by pipe, so that the guard's
// own command line and environment show nothing of the program's.
type order struct {
	Path, Dir string
	Record    string
	Argv, Env []string
	Family    family
	// Generations is how far below the top process the process is that is asked to stop.
	Generations int
}

// started is a guard's first report. Its second and last is an Exit.
type started struct {
	Top   Identity
	Errno syscall.Errno
}

func newOrder(spec Spec) (order, error) {
	dir, err := filepath.Abs(spec.Dir)
	if err == nil {
		_, err = os.Stat(dir)
	}
	if err != nil {
		return order{}, fmt.Errorf("working directory: %w", err)
	}
	record := spec.Record
	if record != "" {
		record, _ = filepath.Abs(record) // the guard runs in another folder
	}
	env := environment(spec)
	path, err := LookPath(spec.Argv[0], dir, env)
	f := family{Marker: newMarker(), Portable: portable}
	path, argv := spec.Wrapper.Around(path, spec.Argv)
	return order{Path: path, Dir: dir, Record: record, Argv: argv, Env: append(env, f.Marker), Family: f, Generations: spec.Wrapper.Generations}, err
}

// guardian is the parent's end of a guard.
type guardian struct {
	cmd             *exec.Cmd
	orders, reports *os.File
	decoder         *gob.Decoder
}

func startGuard(stdio []*os.File) (*guardian, error) {
	program, err := ownProgram()
	theirOrders, orders, err1 := os.Pipe()
	reports, theirReports, err2 := os.Pipe()
	defer closeAll(theirOrders, theirReports)
	// The guard needs no context: closing its orders is what cancels it.
	cmd := &exec.Cmd{
		Path:        program,
		Args:        []string{guardName},
		Dir:         "/",
		Env:         guardEnvironment(),
		ExtraFiles:  append([]*os.File{theirOrders, theirReports}, stdio...),
		SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
	err = errors.Join(err, err1, err2)
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		closeAll(orders, reports)
		return nil, fmt.Errorf("start its guard: %w", err)
	}
	return &guardian{cmd: cmd, orders: orders, reports: reports, decoder: gob.NewDecoder(reports)}, nil
}

// guardEnvironment keeps a guard small and quick: one thread's worth of
// runtime, and no second of sleep at exit in a build with the race detector.
func guardEnvironment() []string {
	return []string{"GOMAXPROCS=1", "GORACE=atexit_sleep_ms=0", "GOCOVERDIR=" + os.Getenv("GOCOVERDIR")}
}

func (g *guardian) launch(o order) (Identity, error) {
	var report started
	err := gob.NewEncoder(g.orders).Encode(o)
	if err == nil {
		err = g.decoder.Decode(&report)
	}
	switch {
	case err != nil:
		return Identity{}, fmt.Errorf("its guard ended early: %w", err)
	case report.Errno == syscall.ENOENT:
		return Identity{}, fmt.Errorf("the interpreter of %s: %w", o.Path, exec.ErrNotFound)
	case report.Errno != 0:
		return Identity{}, report.Errno
	}
	return report.Top, nil
}

// dismiss makes the guard end its tree, even if somebody froze the guard.
func (g *guardian) dismiss() {
	g.orders.Close()
	_ = g.cmd.Process.Signal(syscall.SIGCONT)
}

// wait returns the top process's exit. Without a report, that process is about to be killed.
func (g *guardian) wait() (exit Exit, reported bool) {
	defer closeAll(g.orders, g.reports)
	reported = g.decoder.Decode(&exit) == nil
	_ = g.cmd.Wait()
	if !reported {
		exit = Exit{Code: 128 + int(syscall.SIGKILL)}
	}
	return exit, reported
}
