// Package sandbox confines a program with bubblewrap.
//
// Inside, the file system is read-only but for what a Box lists, other
// processes cannot be seen, and nothing outlives the program. The network is
// shared, since agents need their provider.
package sandbox

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"

	"railyard/internal/sys/proc"
)

// isolation is what every sandbox has. Without --cap-drop root could undo the
// mounts, and without --new-session a program could type into its terminal.
var isolation = []string{
	"--unshare-user", "--unshare-pid", "--unshare-ipc", "--cap-drop", "ALL", "--new-session", "--die-with-parent",
	"--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc",
}

// generations is how far below bubblewrap the program runs. Bubblewrap starts the namespace's first process, which
// starts the program.
const generations = 2

// Box says what a program sees of the file system. A path's rule covers all
// below it that has none of its own, and of two rules for one path the later
// wins. A path that does not exist is passed over.
type Box struct {
	mounts []mount
	links  []link
	// extra holds the arguments for bubblewrap that follow the mounts.
	extra []string
}

// New returns a box with temporary folders of its own. That also hides the
// sockets kept there, such as Docker's, which a read-only mount would leave usable.
func New() *Box {
	b := &Box{}
	b.Empty("/tmp", "/var/tmp", "/run", os.TempDir())
	b.Need("/etc/resolv.conf")
	return b
}

// Hide makes files and folders unreadable.
func (b *Box) Hide(paths ...string) { b.add(hidden, paths) }

// Empty replaces folders with writable ones that start empty and end with the program.
func (b *Box) Empty(paths ...string) { b.add(emptied, paths) }

// Read shows paths read-only.
func (b *Box) Read(paths ...string) { b.add(readable, paths) }

// Write shows paths writable.
func (b *Box) Write(paths ...string) { b.add(writable, paths) }

// Need is Read for a path that only Empty or Replace would take away. What is hidden stays so.
func (b *Box) Need(paths ...string) { b.add(needed, paths) }

// Replace shows the folder with, writable, in the place of path. It makes both if need be.
func (b *Box) Replace(path, with string) {
	// A folder that cannot be made is passed over, and its user finds it read-only.
	if os.MkdirAll(with, 0o700) == nil {
		_ = os.MkdirAll(path, 0o700)
		b.mounts = append(b.mounts, mount{path: path, source: with, rule: replaced})
	}
}

func (b *Box) add(r rule, paths []string) {
	for _, path := range paths {
		b.mounts = append(b.mounts, mount{path: path, rule: r})
	}
}

// Wrapper is what starts a program in the box.
func (b *Box) Wrapper() (proc.Wrapper, error) {
	program, err := find()
	argv := slices.Concat([]string{program}, isolation, layOut(b.mounts, b.links), b.extra)
	if os.Getuid() == 0 {
		// Without it root can make no user namespace, and Codex needs one for its own sandbox.
		argv = append(argv, "--cap-add", "CAP_SETFCAP")
	}
	return proc.Wrapper{Argv: append(argv, "--"), Generations: generations}, err
}

// Try runs a program that does nothing in the box, to learn whether this machine allows it.
func (b *Box) Try(ctx context.Context) error {
	w, err := b.Wrapper()
	if err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, w.Argv[0], append(w.Argv[1:], "/bin/sh", "-c", ":")...)
	cmd.Dir = "/"
	if said, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("bubblewrap does not work here (%w: %s); it needs user namespaces, which a container, AppArmor or the sysctl user.max_user_namespaces may forbid",
			err, strings.TrimSpace(string(said)))
	}
	return nil
}

func find() (string, error) {
	if runtime.GOOS != "linux" {
		return "", fmt.Errorf("it needs bubblewrap, which only Linux has, and this is %s", runtime.GOOS)
	}
	program, err := exec.LookPath("bwrap")
	if err != nil {
		return "", fmt.Errorf("%w; install the package bubblewrap", err)
	}
	return program, nil
}
