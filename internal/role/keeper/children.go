package keeper

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"railyard/internal/rules/alert"
	"railyard/internal/rules/bead"
	"railyard/internal/store"
	"railyard/internal/sys/proc"
	"railyard/internal/sys/programs"
	"railyard/internal/sys/safetext"
	"railyard/internal/yard"
)

// launcher starts a program where its output can be seen, with its errors appended to a file.
type launcher interface {
	launch(ctx context.Context, name string, argv []string, errorFile string) (pid int, err error)
}

// child is a process that this keeper started.
type child struct {
	id         proc.Identity
	track      string // empty for the yardmaster
	registered bool
}

func errorFile(y *yard.Yard, name string) string { return y.State.Path("logs", name+".err") }

// lastWords reads what a process wrote to its error file.
func lastWords(y *yard.Yard, name string) string {
	said, _ := os.ReadFile(errorFile(y, name))
	return safetext.Tail(strings.TrimSpace(string(said)), 2000)
}

func (k *keeper) launch(ctx context.Context, name, track, program string, args ...string) error {
	pid, err := startProgram(ctx, k.yard, k.launcher, name, program, args...)
	if err != nil {
		return k.crashed(ctx, name, err.Error())
	}
	id, _ := proc.Identify(pid)
	k.children[name] = &child{id: id, track: track}
	k.log.Infof("started %s", strings.TrimSpace(name+" "+track))
	return nil
}

func startProgram(ctx context.Context, y *yard.Yard, l launcher, name, program string, args ...string) (pid int, err error) {
	path, err := programs.Find(program)
	if err != nil {
		return 0, err
	}
	if err := os.WriteFile(errorFile(y, name), nil, 0o600); err != nil {
		return 0, err
	}
	return l.launch(ctx, name, slices.Concat([]string{path}, args, []string{"--config", y.Config().Path}), errorFile(y, name))
}

func (k *keeper) unregistered(track string) (n int) {
	for _, c := range k.children {
		if !c.registered && c.track == track {
			n++
		}
	}
	return n
}

func (k *keeper) launching() bool {
	for _, c := range k.children {
		if !c.registered {
			return true
		}
	}
	return false
}

// forgetEnded notes which children have registered and which have ended, and retires engines that are gone.
func (k *keeper) forgetEnded(ctx context.Context) error {
	live := map[string]bool{yardmasterName: false}
	if c := k.children[yardmasterName]; c != nil {
		live[yardmasterName] = c.id.PID == k.fleet.Yard.Master.PID
	}
	for _, e := range k.fleet.Engines {
		live[e.ID] = true
	}
	gone := slices.ContainsFunc(k.fleet.Engines, func(e *store.Engine) bool { return k.children[e.ID] == nil && k.yard.State.Gone(e.Process) })
	for name, c := range k.children {
		switch {
		case c.id.Alive() && (live[name] || !c.registered):
			c.registered = live[name]
			continue
		case c.id.Alive():
			// The child has exited, or was given up on while it was frozen. Either way its place is free.
		case lastWords(k.yard, name) != "" || !c.registered || live[name] && k.stillListed(ctx, name):
			if err := k.crashed(ctx, name, cmp.Or(lastWords(k.yard, name), "it was killed")); err != nil {
				return err
			}
		default:
			_ = os.Remove(errorFile(k.yard, name))
		}
		delete(k.children, name)
		gone = gone || live[name]
	}
	if k.crashes.over() {
		if err := k.store.Clear(ctx, alert.CrashScope); err != nil {
			return err
		}
	}
	if !gone {
		return nil
	}
	if _, err := k.yard.Fleet().Reap(ctx, k.store); err != nil {
		return err
	}
	return k.read(ctx)
}

// stillListed tells a process that was killed from one that left properly since the last read.
func (k *keeper) stillListed(ctx context.Context, name string) bool {
	fleet, _ := k.store.Fleet(ctx)
	return name == yardmasterName && fleet.Yard.MasterID == k.fleet.Yard.MasterID ||
		slices.ContainsFunc(fleet.Engines, func(e *store.Engine) bool { return e.ID == name })
}

func (k *keeper) crashed(ctx context.Context, name, cause string) error {
	k.log.Warnf("%s ended: %s", name, cause)
	if !k.crashes.add() {
		return nil
	}
	return k.store.Raise(ctx, alert.CrashScope, alert.Crashing, fmt.Sprintf("processes keep ending and are restarted with back-off; the last was %s: %s", name, cause))
}

// calm is how long after its back-off has ended a crash is forgotten.
const calm = 10 * time.Second

// crashes counts bursts of crashes in a row. Many at once are one burst.
type crashes struct {
	bursts int
	retry  time.Time
}

// add notes a crash, and reports whether it is time to tell a person.
func (c *crashes) add() bool {
	if c.backingOff() {
		return false
	}
	c.bursts++
	c.retry = time.Now().Add(bead.Backoff(c.bursts, 100*time.Millisecond, calm))
	return c.bursts >= alert.Strikes
}

func (c *crashes) backingOff() bool { return time.Now().Before(c.retry) }

// over reports, once, that the crashes have stopped.
func (c *crashes) over() bool {
	if c.bursts == 0 || time.Since(c.retry) < calm {
		return false
	}
	c.bursts = 0
	return true
}
