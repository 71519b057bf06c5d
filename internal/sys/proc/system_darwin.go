package proc

import (
	"os"

	"golang.org/x/sys/unix"
)

// psEverything makes ps show every process with its whole environment.
const psEverything = "-axEww"

// portable selects the path that needs neither /proc nor a subreaper.
var portable = true

// ownProgram names the binary's file. After an upgrade that is the new
// version, which serves as a guard just as well.
func ownProgram() (string, error) { return os.Executable() }

// adoptOrphans reports that macOS has no subreapers.
func adoptOrphans() bool { return false }

func inspect(pid int) (status, bool) {
	const zombie = 5 // SZOMB in sys/proc.h
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil || int(info.Proc.P_pid) != pid || info.Proc.P_stat == zombie {
		return status{}, false
	}
	start := info.Proc.P_starttime.Nano() / 1000
	return status{start: start, parent: int(info.Eproc.Ppid)}, true
}

// listNative asks the kernel, which is cheap enough for a guard to do often. Only ps shows environments.
func listNative(marker string) ([]process, error) {
	if marker != "" {
		return listWithPS(marker)
	}
	table, err := unix.SysctlKinfoProcSlice("kern.proc.all")
	all := make([]process, len(table))
	for i, info := range table {
		pid := int(info.Proc.P_pid)
		all[i] = process{pid: pid, parent: int(info.Eproc.Ppid), session: sessionOf(pid)}
	}
	return all, err
}
