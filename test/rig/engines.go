package rig

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/stretchr/testify/require"

	"railyard/internal/store"
)

// AwaitFleet waits until the live engines are on exactly these tracks, given in order, and returns them oldest first.
func (y *Yard) AwaitFleet(tracks ...string) (engines []store.Engine) {
	y.T.Helper()
	y.Until(fmt.Sprint("the engines are on ", tracks), func() bool {
		engines = JSON[[]store.Engine](y, "engine", "list")
		var on []string
		for _, e := range engines {
			on = append(on, e.Track)
		}
		slices.Sort(on)
		return slices.Equal(on, tracks)
	})
	return engines
}

// AwaitEngineStatus waits until an engine has a status.
func (y *Yard) AwaitEngineStatus(id string, status store.EngineStatus) {
	y.T.Helper()
	y.Until(id+" is "+string(status), func() bool {
		return slices.ContainsFunc(JSON[[]store.Engine](y, "engine", "list", "--all"), func(e store.Engine) bool { return e.ID == id && e.Status == status })
	})
}

// Tell sends a message from the person, and returns its id.
func (y *Yard) Tell(to, subject, body string) string {
	y.T.Helper()
	return JSON[store.Message](y, "message", "send", "--to", to, "--subject", subject, "--body", body).ID
}

// Thread reads a message's conversation.
func (y *Yard) Thread(id string) []store.Message {
	y.T.Helper()
	return JSON[[]store.Message](y, "message", "thread", id)
}

// AwaitReceipt waits until someone has acknowledged a message.
func (y *Yard) AwaitReceipt(id string) {
	y.T.Helper()
	y.Until(id+" is read", func() bool { return len(y.Thread(id)[0].ReadBy) > 0 })
}

// AwaitPID waits until a script has written a pid to a file in $SHARED, and returns it.
func (y *Yard) AwaitPID(name string) (pid int) {
	y.T.Helper()
	y.Until("$SHARED/"+name+" holds a pid", func() bool {
		pid, _ = strconv.Atoi(strings.TrimSpace(y.Read(filepath.Join(y.Shared, name))))
		return pid > 0
	})
	return pid
}

// ProcessState is ps's letter for a process, such as "T" for a frozen one, or "" if it has ended.
func (y *Yard) ProcessState(pid int) string {
	state := strings.TrimSpace(y.Exec("ps", "-o", "stat=", "-p", strconv.Itoa(pid)).Stdout)
	return strings.TrimPrefix(state[:min(len(state), 1)], "Z")
}

// Leftovers lists the processes whose command line names one of the test's folders, or any of these texts.
func (y *Yard) Leftovers(texts ...string) (lines []string) {
	y.T.Helper()
	listed := y.Exec("ps", "-A", "-ww", "-o", "args=")
	require.Zero(y.T, listed.Code, listed.Stderr)
	texts = append(texts, filepath.Dir(y.Shared))
	for line := range strings.Lines(listed.Stdout) {
		if slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(line, text) }) {
			lines = append(lines, line)
		}
	}
	return lines
}
