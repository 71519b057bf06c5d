package rig

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/stretchr/testify/require"

	"railyard/internal/rules/bead"
	"railyard/internal/store"
	"railyard/internal/yard/ops"
)

func (y *Yard) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(y.Dir, name)
}

// Write writes a file whole; a relative name is in the checkout.
func (y *Yard) Write(name, content string) {
	y.T.Helper()
	path := y.path(name)
	require.NoError(y.T, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(y.T, os.WriteFile(path+".part", []byte(content), 0o700))
	require.NoError(y.T, os.Rename(path+".part", path))
}

// Read returns a file's content, or "" if there is none.
func (y *Yard) Read(name string) string {
	content, _ := os.ReadFile(y.path(name))
	return string(content)
}

// Commit commits everything in the checkout but the config.
func (y *Yard) Commit(message string) {
	y.T.Helper()
	y.Git("add", "-A", "--", ".", ":!railyard.yaml")
	y.Git("-c", "user.name=tester", "-c", "user.email=tester@example.invalid", "commit", "-qm", message)
}

// Landed returns a file's content on the base branch, or "" if it is not there.
func (y *Yard) Landed(name string) string {
	return y.Exec("git", "-C", y.Repo, "show", y.Branch+":"+name).Stdout
}

// Landings lists the beads on the base's first-parent line, oldest first.
func (y *Yard) Landings() []string {
	y.T.Helper()
	return strings.Fields(y.Git("-C", y.Repo, "log", "--first-parent", "--reverse", "--format=%(trailers:key=Bead,valueonly)", y.Branch))
}

// Create makes a bead and returns its id.
func (y *Yard) Create(title string, flags ...string) string {
	y.T.Helper()
	return JSON[bead.Bead](y, append([]string{"bead", "create", "--title", title}, flags...)...).ID
}

// Bead reads a bead.
func (y *Yard) Bead(id string) bead.Bead {
	y.T.Helper()
	return JSON[bead.Bead](y, "bead", "show", id)
}

// Status reads the yard's status.
func (y *Yard) Status() ops.YardStatus {
	y.T.Helper()
	return JSON[ops.YardStatus](y, "status")
}

// Inbox reads the person's unread messages.
func (y *Yard) Inbox() []store.Message {
	y.T.Helper()
	return JSON[[]store.Message](y, "inbox")
}

// Start is one start of the scripted agent.
type Start struct {
	Bead   string
	Phase  bead.Phase
	Prompt string
}

// Starts lists the scripted agent's starts for a bead, or with "" all of them, in order.
func (y *Yard) Starts(id string) (starts []Start) {
	for line := range strings.Lines(y.Read(filepath.Join(y.Shared, "starts"))) {
		if f := strings.Split(strings.TrimSuffix(line, "\n"), " "); len(f) == 3 && (id == "" || f[0] == id) {
			starts = append(starts, Start{f[0], bead.Phase(f[1]), y.Read(filepath.Join(y.Shared, f[2]+".prompt"))})
		}
	}
	return starts
}

// Signal creates the file that a script waits for with Await.
func (y *Yard) Signal(name string) { y.Write(filepath.Join(y.Shared, name), "") }

// Await is a line of script that waits for Signal.
func Await(name string) string {
	return `until [ -e "$SHARED/` + name + `" ]; do sleep 0.05; done` + "\n"
}

// AwaitFile waits until a script has created a file in $SHARED.
func (y *Yard) AwaitFile(name string) {
	y.T.Helper()
	y.Until("$SHARED/"+name+" exists", func() bool {
		_, err := os.Stat(filepath.Join(y.Shared, name))
		return err == nil
	})
}

// AwaitStatus waits until a bead has a status, and returns it.
func (y *Yard) AwaitStatus(id string, status bead.Status) (b bead.Bead) {
	y.T.Helper()
	y.Until(id+" is "+string(status), func() bool { b = y.Bead(id); return b.Status == status })
	return b
}

// Until waits for a condition, asking less often the longer it takes.
func (y *Yard) Until(what string, met func() bool) {
	y.T.Helper()
	for started := time.Now(); !met(); time.Sleep(min(50*time.Millisecond+time.Since(started)/10, time.Second)) {
		require.Less(y.T, time.Since(started), Patience, "waited in vain until %s", what)
	}
}

// Process is a `ry` command that runs in the background.
type Process struct {
	*exec.Cmd
	yard   *Yard
	output string
	done   chan struct{}
}

// Spawn starts `ry` in the background. It is ended with the test.
func (y *Yard) Spawn(args ...string) *Process {
	y.T.Helper()
	output, err := os.CreateTemp(y.Shared, "output")
	require.NoError(y.T, err)
	defer output.Close()
	p := &Process{Cmd: y.Command(context.Background(), "ry", args...), yard: y, output: output.Name(), done: make(chan struct{})}
	p.Stdout, p.Stderr = output, output
	require.NoError(y.T, p.Start())
	go func() { _ = p.Wait(); close(p.done) }()
	y.T.Cleanup(func() {
		_ = p.Process.Signal(syscall.SIGTERM)
		_ = p.Process.Signal(syscall.SIGCONT)
		p.Exit()
	})
	return p
}

// Output is all that the process has printed so far.
func (p *Process) Output() string { return p.yard.Read(p.output) }

// Ended reports whether the process has ended.
func (p *Process) Ended() bool {
	select {
	case <-p.done:
		return true
	default:
		return false
	}
}

// Exit waits for the process to end, and returns its exit code.
func (p *Process) Exit() int {
	select {
	case <-p.done:
	case <-time.After(Patience):
		_ = p.Process.Kill()
		<-p.done
		p.yard.T.Errorf("ry %q did not end:\n%s", p.Args[1:], p.Output())
	}
	return p.ProcessState.ExitCode()
}

// NeedTmux skips the test if tmux is not installed.
func (y *Yard) NeedTmux() {
	y.T.Helper()
	if _, err := exec.LookPath("tmux"); err != nil {
		y.T.Skip("needs tmux: apt-get install tmux, or brew install tmux")
	}
}
