package rig

import (
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"github.com/stretchr/testify/require"

	"railyard/internal/sys/proc"
)

// Member is a live process of a test's yard.
type Member struct {
	proc.Identity
	Args string
}

// Members lists the processes whose command line names a path of this yard's, and their descendants.
func (y *Yard) Members() (members []Member) {
	y.T.Helper()
	args, children := map[int]string{}, map[int][]int{}
	var queue []int
	for line := range strings.Lines(y.must("ps", "-A", "-ww", "-o", "pid=,ppid=,args=")) {
		f := strings.Fields(line)
		if len(f) < 3 {
			continue
		}
		pid, _ := strconv.Atoi(f[0])
		parent, _ := strconv.Atoi(f[1])
		args[pid], children[parent] = strings.Join(f[2:], " "), append(children[parent], pid)
		if strings.Contains(line, filepath.Dir(y.Dir)+"/") {
			queue = append(queue, pid)
		}
	}
	for seen := map[int]bool{}; len(queue) > 0; queue = queue[1:] {
		if id, alive := proc.Identify(queue[0]); alive && !seen[id.PID] {
			seen[id.PID], members, queue = true, append(members, Member{id, args[id.PID]}), append(queue, children[id.PID]...)
		}
	}
	return members
}

// Named lists the members whose command line contains a text.
func (y *Yard) Named(text string) (named []Member) {
	for _, m := range y.Members() {
		if strings.Contains(m.Args, text) {
			named = append(named, m)
		}
	}
	return named
}

// Suspend stops one of the yard's processes until thaw is called, or the test ends.
func (y *Yard) Suspend(pid int) (thaw func()) {
	y.T.Helper()
	id, _ := proc.Identify(pid)
	require.NoError(y.T, id.Signal(syscall.SIGSTOP))
	thaw = func() { _ = id.Signal(syscall.SIGCONT) }
	y.T.Cleanup(thaw)
	return thaw
}

// Crash kills processes of the yard's as at one instant, and waits until they are gone.
func (y *Yard) Crash(pids ...int) {
	y.T.Helper()
	var ids []proc.Identity
	for _, pid := range pids {
		id, _ := proc.Identify(pid)
		_ = id.Signal(syscall.SIGSTOP)
		ids = append(ids, id)
	}
	for _, id := range ids {
		_ = id.Signal(syscall.SIGKILL)
	}
	for _, id := range ids {
		y.Until("a killed process is gone", func() bool { return !id.Alive() })
	}
}

// CrashAll is a power cut: it kills every process of the yard's.
func (y *Yard) CrashAll() {
	y.T.Helper()
	for members := y.Members(); len(members) > 0; members = y.Members() {
		var pids []int
		for _, m := range members {
			pids = append(pids, m.PID)
		}
		y.Crash(pids...)
	}
}
