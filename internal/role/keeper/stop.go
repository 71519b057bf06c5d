package keeper

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"syscall"
	"time"

	"railyard/internal/store"
	"railyard/internal/sys/proc"
	"railyard/internal/yard"
)

// savePatience is how long a process that was told to stop gets to save its work.
const savePatience = 20 * time.Second

// Stopped says what a stop did.
type Stopped struct {
	WasRunning bool     `json:"was_running"`
	Engines    int      `json:"engines"`
	Saved      []string `json:"saved"` // beads whose run was cut short, and whose work was saved
}

// Stop lets runs finish and land until the timeout, saves what is unfinished,
// and leaves no process behind, the embedded database included.
func Stop(ctx context.Context, y *yard.Yard, timeout time.Duration, progress func(step string)) (Stopped, error) {
	done, err := takeTurn(ctx, y)
	if err != nil {
		return Stopped{}, err
	}
	defer done()
	stopped, err := stop(ctx, y, timeout, progress)
	return stopped, errors.Join(err, Dismantle(ctx, y))
}

// Dismantle ends this machine's part of a yard, and needs no database for that.
func Dismantle(ctx context.Context, y *yard.Yard) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), savePatience)
	defer cancel()
	// `ry work`, the keeper and standbys leave by themselves, and use the database until then.
	pids := tmuxOf(y).kill(ctx)
	_ = until(ctx, 20*time.Millisecond, func() (bool, error) { return !y.State.Kept(), nil })
	y.Fleet().AwaitStandbys(ctx)
	awaitGone(pids)
	CloseDashboards(y)
	y.Close()
	return y.Server().Stop(ctx)
}

// stop ends the yard's processes, and saves what they have left.
func stop(ctx context.Context, y *yard.Yard, timeout time.Duration, progress func(string)) (Stopped, error) {
	stopped, err := stopProcesses(ctx, y, timeout, progress)
	ctx = context.WithoutCancel(ctx)
	if store.IsUnavailable(err) {
		return stopped, err
	}
	return stopped, errors.Join(err, salvage(ctx, y), y.Store.CommitHistory(ctx, "Stop the yard"))
}

// stopProcesses drains until the timeout or the end of ctx, and then stops whatever is left. It must work on the schema of every release.
func stopProcesses(ctx context.Context, y *yard.Yard, timeout time.Duration, progress func(string)) (Stopped, error) {
	draining, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	ctx = context.WithoutCancel(ctx)
	running, err := y.Fleet().Running(ctx)
	if err != nil {
		return Stopped{}, err
	}
	// Idle engines leave the moment they are told, so they are counted first.
	engines, master, err := y.Fleet().Present(ctx)
	if err != nil {
		return Stopped{}, err
	}
	result := Stopped{WasRunning: running, Engines: len(engines), Saved: []string{}}
	processes := localProcesses(y, engines, master)
	if err := y.Store.Stop(ctx, store.WantDrain); err != nil {
		return result, err
	}
	if busy := beadsOf(engines); len(busy) > 0 && timeout > 0 {
		progress(fmt.Sprintf("waiting up to %s for runs to finish (%d)", timeout, len(busy)))
	}
	_ = until(draining, eagerPoll, func() (bool, error) { return drained(ctx, y) })

	engines, master, err = y.Fleet().Present(ctx)
	if err != nil {
		return result, err
	}
	result.Saved = beadsOf(engines)
	if len(result.Saved) > 0 {
		progress(fmt.Sprintf("stopping the runs that are left (%d) and saving their work", len(result.Saved)))
	}
	err = y.Store.Stop(ctx, store.WantStop)
	end(append(processes, localProcesses(y, engines, master)...))
	awaitOtherHosts(ctx, y, progress)
	return result, err
}

// awaitOtherHosts waits for the processes that no signal reaches, which stop when they read the order.
func awaitOtherHosts(ctx context.Context, y *yard.Yard, progress func(string)) {
	ctx, cancel := context.WithTimeout(ctx, savePatience)
	defer cancel()
	err := until(ctx, eagerPoll, func() (bool, error) {
		engines, master, err := y.Fleet().Present(ctx)
		return !y.State.Elsewhere(master.Machine) && !slices.ContainsFunc(engines, func(e *store.Engine) bool { return y.State.Elsewhere(e.Machine) }), err
	})
	if err != nil {
		progress("processes on other hosts have yet to stop; `ry status` shows them")
	}
}

// drained reports whether the engines have left and all that can land has.
func drained(ctx context.Context, y *yard.Yard) (bool, error) {
	engines, master, err := y.Fleet().Present(ctx)
	if err != nil || len(engines) > 0 || master.PID == 0 {
		return len(engines) == 0, err
	}
	row, err := y.Store.Yard(ctx)
	if err != nil || row.Paused {
		return true, err
	}
	queue, err := y.Store.Landable(ctx)
	return !slices.ContainsFunc(queue, func(b *store.Bead) bool { return !b.Held }), err
}

func beadsOf(engines []*store.Engine) []string {
	ids := []string{}
	for _, e := range engines {
		if e.Bead != "" {
			ids = append(ids, e.Bead)
		}
	}
	return ids
}

func localProcesses(y *yard.Yard, engines []*store.Engine, master store.Process) (ids []proc.Identity) {
	all := []store.Process{master}
	for _, e := range engines {
		all = append(all, e.Process)
	}
	for _, p := range all {
		if id, local := y.State.Local(p); local {
			ids = append(ids, id)
		}
	}
	return ids
}

// end asks processes to stop, frozen ones too, and kills those that will not.
func end(processes []proc.Identity) {
	for _, signals := range [][]syscall.Signal{{syscall.SIGTERM, syscall.SIGCONT}, {syscall.SIGKILL}} {
		for _, p := range processes {
			for _, signal := range signals {
				_ = p.Signal(signal)
			}
		}
		ctx, cancel := context.WithTimeout(context.Background(), savePatience)
		_ = until(ctx, 10*time.Millisecond, func() (bool, error) { return !slices.ContainsFunc(processes, proc.Identity.Alive), nil })
		cancel()
	}
}

// awaitGone ends what ran in a tmux server that has been told to exit.
func awaitGone(pids []int) {
	var processes []proc.Identity
	for _, pid := range pids {
		if id, ok := proc.Identify(pid); ok {
			processes = append(processes, id)
		}
	}
	end(processes)
}

// salvage retires engines that died without leaving, and commits what their agents left.
func salvage(ctx context.Context, y *yard.Yard) error {
	fleet, err := y.Store.Fleet(ctx)
	for _, e := range fleet.Engines {
		if ws := y.Repo.Workspace(e.Bead); e.Bead != "" && y.State.Gone(e.Process) && ws.Exists() {
			unlock := ws.Lock(ctx)
			err = errors.Join(err, proc.Sweep(ws.Record()))
			_, saveErr := ws.Save(ctx, "Save unfinished work")
			err = errors.Join(err, saveErr)
			unlock()
		}
	}
	_, reapErr := y.Fleet().Reap(ctx, y.Store)
	return errors.Join(err, reapErr)
}
