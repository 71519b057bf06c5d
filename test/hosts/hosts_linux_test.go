package hosts

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"railyard/internal/rules/alert"
	"railyard/internal/rules/bead"
	"railyard/internal/store"
	"railyard/internal/yard/ops"
	"railyard/test/rig"
)

// The zones are 25 hours apart, so they never agree on the date.
const east, west = "Pacific/Kiritimati", "Pacific/Pago_Pago"

var options = rig.Options{
	Agent:  rig.ByTitle,
	Env:    []string{"TZ=UTC"},
	Config: "heartbeat: {interval: 500ms, stale: 10s}\nworkspaces: {push_every: 500ms, finished: 1ms}",
}

// fleet is three hosts: the yardmaster on a, an engine on b, and on c a standby and the person.
type fleet struct {
	*network
	a, b, c                 *host
	master, standby, engine *rig.Process
	landed                  []string // the beads that should be on the base
}

func TestThreeHostsLandEveryBeadOnce(t *testing.T) {
	if testing.Short() {
		t.Skip("waits out heartbeats")
	}
	f := &fleet{network: newNetwork(t, options)}
	f.a, f.b, f.c = f.add("a", "UTC", options), f.add("b", east, options), f.add("c", west, options)
	t.Cleanup(func() {
		for _, p := range []*rig.Process{f.master, f.standby, f.engine} {
			if t.Failed() && p != nil {
				t.Log(p.Output())
			}
		}
	})
	f.master = f.a.Spawn("yardmaster", "--standby")
	f.awaitMasterOn("a")
	f.standby = f.c.Spawn("yardmaster", "--standby")
	f.engine = f.b.Spawn("engine", "start")

	f.steerFromAfar(t)
	f.partitionInMidWork(t)
	f.workTogether(t)

	require.ElementsMatch(t, f.landed, f.Landings())
	for _, r := range rig.JSON[[]store.Run](f.c.Yard, "runs") {
		dates := []string{r.StartedAt.UTC().Format(time.DateOnly), r.StartedAt.UTC().Add(-time.Minute).Format(time.DateOnly)}
		require.Contains(t, dates, r.Day, "budgets go by the database's date")
	}
}

func (f *fleet) awaitMasterOn(name string) {
	f.c.Until("the yardmaster is on "+name, func() bool { return f.c.Status().Yardmaster.Host == name })
}

// pushed reads a file from a bead's branch on the git server.
func (f *fleet) pushed(id, file string) string {
	return f.Exec("git", "-C", f.Repo, "show", f.c.Bead(id).Branch+":"+file).Stdout
}

func (f *fleet) steerFromAfar(t *testing.T) {
	c := f.c
	id := c.Task("steered", `[ $N = 1 ] || { finish; exit; }
echo half > steered; echo "thinking on $HOST"; echo $$ > "$SHARED/steered.pid"; sleep 600`)
	agent := c.AwaitPID("steered.pid")
	c.Until("c sees b's log", func() bool { return strings.Contains(c.Try("logs", id).Stdout, "thinking on b") })
	require.Regexp(t, `HOST(.|\n)* b\s`, c.Ry("engine", "list"))
	c.Tell(id, "guidance", "use the old client")
	c.Tell(id, "abort", "wrong approach")
	require.Contains(t, c.AwaitStatus(id, bead.Blocked).Reason, "wrong approach")
	c.Until("the agent has ended", func() bool { return c.ProcessState(agent) == "" })

	// A commit that the yardmaster could not fetch is not handed to it.
	hook := filepath.Join(f.Repo, "hooks", "update")
	c.AwaitEngineStatus(c.AwaitFleet("main")[0].ID, store.Idle)
	f.Write(hook, "#!/bin/sh\necho the disk is full; exit 1\n")
	f.Write(filepath.Join(f.Shared, "steered.sh"), "echo whole > steered; finish\n")
	c.Ry("bead", "retry", id)
	c.Until("the refusal is an alert", func() bool {
		return slices.ContainsFunc(c.Status().Alerts, func(a alert.Alert) bool { return strings.Contains(a.Message, "the disk is full") })
	})
	f.Write(hook, "#!/bin/sh\n")
	require.Zero(t, c.AwaitStatus(id, bead.Done).Attempts)
	require.Len(t, c.Starts(id), 2)
	require.Contains(t, c.Starts(id)[1].Prompt, "use the old client")
	require.Contains(t, c.Ry("bead", "show", id, "--diff"), "+whole")
	require.Len(t, rig.JSON[ops.Report](c.Yard, "report").Landed, 1)
	f.landed = append(f.landed, id)
}

// partitionInMidWork cuts off b while its agent works, and a while its push is at the git server.
func (f *fleet) partitionInMidWork(t *testing.T) {
	c := f.c
	moved := c.Task("moved", `[ $HOST = b ] || { echo "two on $HOST" >> moved; touch "$SHARED/carried"; `+rig.Await("finish")+` finish; exit; }
echo "one on b" > moved
`+rig.Await("cut")+`echo "late on b" >> moved; finish`)
	c.Until("the unfinished work is pushed", func() bool { return f.pushed(moved, "moved") == "one on b\n" })

	hook := filepath.Join(f.Repo, "hooks", "pre-receive")
	f.Write(hook, "#!/bin/sh\ngrep -q refs/heads/main || exit 0\n"+`echo $PPID > "$SHARED/push.pid"`+"\n"+rig.Await("push"))
	merged := c.HandIn("merged", "touch merged")
	push := c.AwaitPID("push.pid")
	f.Write(hook, "#!/bin/sh\n")
	lease := func() string { return f.Git("-C", f.Repo, "for-each-ref", "refs/railyard/lease") }
	oldLease := lease()
	healA, healB := f.a.partition(), f.b.partition()
	f.Signal("cut")

	// While the yard is paused the base stays where a expects it, so only the fence can stop its push.
	c.Ry("pause")
	f.awaitMasterOn("c")
	c.Until("c has raised the fence", func() bool { return lease() != oldLease })
	f.Signal("push")
	c.Until("a's push is over", func() bool { return c.ProcessState(push) == "" })
	require.Equal(t, f.landed, f.Landings())
	c.Ry("resume")
	require.Zero(t, c.AwaitStatus(merged, bead.Done).Attempts)

	c.Spawn("engine", "start")
	c.AwaitFile("carried")
	c.Until("c's work is pushed", func() bool { return f.pushed(moved, "moved") == "one on b\ntwo on c\n" })
	healA()
	healB()
	require.Equal(t, 1, f.engine.Exit(), "b's engine learns that it was given up")
	require.Equal(t, "one on b\ntwo on c\n", f.pushed(moved, "moved"))
	c.Until("a stands by", func() bool { return strings.Contains(f.master.Output(), "standing by") })
	f.Signal("finish")
	require.Zero(t, c.AwaitStatus(moved, bead.Done).Attempts)
	require.Equal(t, "one on b\ntwo on c\n", f.Landed("moved"))
	f.landed = append(f.landed, merged, moved)
}

// workTogether has each of two hosts take one bead, and stops them all from a third.
func (f *fleet) workTogether(t *testing.T) {
	c := f.c
	f.engine = f.b.Spawn("engine", "start")
	for _, title := range []string{"left", "right"} {
		f.landed = append(f.landed, c.Task(title, `touch $RY_BEAD "$SHARED/on-$HOST"`+"\n"+rig.Await("on-b")+rig.Await("on-c")+"finish"))
	}
	f.a.Ry("wait")
	c.Until("b, which has no yardmaster, has removed a workspace", func() bool {
		return !slices.ContainsFunc(rig.JSON[[]ops.Workspace](f.b.Yard, "workspace", "list"), func(w ops.Workspace) bool { return w.Bead == f.landed[0] })
	})
	f.a.Ry("stop")
	require.False(t, c.Status().Running)
	for _, p := range []*rig.Process{f.master, f.standby, f.engine} {
		require.Zero(t, p.Exit(), p.Output())
	}
}
