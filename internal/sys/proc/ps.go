package proc

import (
	"context"
	"fmt"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

const psTimeout = 10 * time.Second

// process is one row of the system's process table.
type process struct {
	pid, parent, session int
	marked               bool // its environment holds the marker that was asked for
}

// listWithPS lists every process but the ps that it runs.
func listWithPS(marker string) ([]process, error) {
	ctx, cancel := context.WithTimeout(context.Background(), psTimeout)
	defer cancel()
	ps := exec.CommandContext(ctx, "/bin/ps", psEverything, "-o", "pid=", "-o", "ppid=", "-o", "command=")
	ps.Env = []string{"LC_ALL=C"}
	out, err := ps.Output()
	if err != nil {
		return nil, fmt.Errorf("list processes with ps: %w", err)
	}
	var all []process
	for line := range strings.Lines(string(out)) {
		p := process{marked: marker != "" && strings.Contains(line, " "+marker)}
		if _, err := fmt.Sscan(line, &p.pid, &p.parent); err == nil && p.pid != ps.Process.Pid {
			p.session = sessionOf(p.pid)
			all = append(all, p)
		}
	}
	return all, nil
}

// sessionOf is not positive for a process that has gone.
func sessionOf(pid int) int {
	session, _ := unix.Getsid(pid)
	return session
}

// number is 0 for anything that is not a number.
func number(text string) int {
	n, _ := strconv.Atoi(text)
	return n
}
