package proc

import (
	"encoding/gob"
	"errors"
	"io"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"
	"time"
)

const (
	// guardName is a guard's whole command line.
	guardName = "ry-guard"
	// grace is how long the top process has between SIGTERM and SIGKILL.
	grace = 1500 * time.Millisecond
)

// The descriptors that a guard inherits. Its own standard streams are null.
const (
	ordersFD = iota + 3
	reportsFD
	stdinFD
	stdoutFD
	stderrFD
)

// guarded records that this program can serve as a guard. One that cannot
// would run its main again for each Start, without end.
var guarded atomic.Bool

// Guard must be the first call of every main and TestMain. When this program
// was started as a guard, it never returns.
func Guard() {
	if len(os.Args) == 1 && os.Args[0] == guardName {
		serve()
		os.Exit(0)
	}
	guarded.Store(true)
}

// serve starts the program that the parent ordered, and runs until its tree is gone. A failure to report is ignored: it
// means that the parent is dead, which the closing of the orders pipe shows too.
func serve() {
	for fd := ordersFD; fd <= stderrFD; fd++ {
		syscall.CloseOnExec(fd)
	}
	orders := os.NewFile(ordersFD, "orders")
	reports := gob.NewEncoder(os.NewFile(reportsFD, "reports"))
	var o order
	if gob.NewDecoder(orders).Decode(&o) != nil {
		return
	}
	dismissed := dismissal(orders)
	adopting := !o.Family.Portable && adoptOrphans()
	pid, err := spawn(o)
	var report started
	if errors.As(err, &report.Errno) {
		_ = reports.Encode(report)
		return
	}
	report.Top, _ = Identify(pid)
	_ = reports.Encode(report)

	w := guardedTree{family: o.Family, top: report.Top, generations: o.Generations, record: o.Record, ended: make(chan Exit, 1)}
	w.sessions, w.Portable = []int{os.Getpid()}, !adopting
	go func() { w.ended <- reapUntil(pid) }()
	_ = reports.Encode(w.keep(dismissed))
}

// dismissal fires when the parent closes the orders or dies, or on a signal
// that would otherwise end the guard and leave its tree behind.
func dismissal(orders io.Reader) <-chan os.Signal {
	dismissed := make(chan os.Signal, 1)
	signal.Notify(dismissed, syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP)
	go func() {
		_, _ = io.Copy(io.Discard, orders)
		dismissed <- syscall.SIGHUP
	}()
	return dismissed
}

// spawn gives the program a process group of its own, so that its `kill 0`
// spares the guard.
func spawn(o order) (int, error) {
	pid, err := syscall.ForkExec(o.Path, o.Argv, &syscall.ProcAttr{
		Dir:   o.Dir,
		Env:   o.Env,
		Files: []uintptr{stdinFD, stdoutFD, stderrFD},
		Sys:   &syscall.SysProcAttr{Setpgid: true},
	})
	for fd := stdinFD; fd <= stderrFD; fd++ {
		syscall.Close(fd)
	}
	return pid, err
}

// guardedTree is a tree as its guard sees it.
type guardedTree struct {
	family
	top         Identity
	generations int
	record      string
	ended       chan Exit
}

// keep returns the top process's exit once the whole tree is gone.
func (w *guardedTree) keep(dismissed <-chan os.Signal) Exit {
	exit := w.await(dismissed)
	// A subreaper without children has no descendants, which saves the scan.
	if w.Portable || reapEnded() {
		_ = w.kill() // nothing more can be done about a survivor
		reapEnded()
	}
	return exit
}

func (w *guardedTree) await(dismissed <-chan os.Signal) Exit {
	var look <-chan time.Time
	if w.Portable {
		look = time.Tick(watchEvery)
	}
	for {
		select {
		case exit := <-w.ended:
			return exit
		case <-dismissed:
			return w.stop()
		case <-look:
			w.watch()
		}
	}
}

// stop signals the top process alone: agent CLIs end their own tools then,
// but orphan them if their whole group is signalled.
func (w *guardedTree) stop() Exit {
	w.Known, _ = w.members()
	_ = w.eldestDescendant(w.top, w.generations).Signal(syscall.SIGTERM)
	for _, id := range w.Known {
		_ = id.Signal(syscall.SIGCONT)
	}
	select {
	case exit := <-w.ended:
		return exit
	case <-time.After(grace):
	}
	_ = w.kill()
	_ = w.top.Signal(syscall.SIGKILL) // in case the listing failed
	select {
	case exit := <-w.ended:
		return exit
	case <-time.After(killPatience):
		return Exit{Code: 128 + int(syscall.SIGKILL)}
	}
}

// reapUntil collects children, adopted ones too, until top is among them.
func reapUntil(top int) Exit {
	for {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, 0, nil)
		if pid == top || errors.Is(err, syscall.ECHILD) {
			return exitOf(status)
		}
	}
}

// reapEnded collects the children that have ended and reports whether any remain.
func reapEnded() bool {
	for {
		pid, err := syscall.Wait4(-1, nil, syscall.WNOHANG, nil)
		if pid <= 0 {
			return !errors.Is(err, syscall.ECHILD)
		}
	}
}
