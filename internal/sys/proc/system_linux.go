package proc

import (
	"bytes"
	"hash/crc32"
	"os"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

// psEverything makes ps show every process with its whole environment.
const psEverything = "axeww"

// portable selects the path that needs neither /proc nor a subreaper.
var portable = false

// ownProgram names the running binary even after its file has been replaced.
func ownProgram() (string, error) { return "/proc/self/exe", nil }

// adoptOrphans makes this process the parent of every orphan below it.
func adoptOrphans() bool { return unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) == nil }

// boot tells start times of different boots apart: they count from boot, and
// a machine starts much the same processes at much the same ticks each time.
var boot = sync.OnceValue(func() int64 {
	id, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	return int64(crc32.ChecksumIEEE(id)&0xffff) << 36
})

func inspect(pid int) (status, bool) {
	// Positions in /proc/PID/stat after the name, which may hold any character.
	const state, parent, start = 0, 1, 19
	stat, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if len(fields) <= start || fields[state] == "Z" || fields[state] == "X" {
		return status{}, false
	}
	ticks, _ := strconv.ParseInt(fields[start], 10, 64)
	return status{start: boot() + ticks, parent: number(fields[parent])}, true
}

// listNative reads /proc. Without a marker it leaves environments unread.
func listNative(marker string) ([]process, error) {
	entries, err := os.ReadDir("/proc")
	var all []process
	for _, entry := range entries {
		pid := number(entry.Name())
		if pid == 0 {
			continue
		}
		if s, ok := inspect(pid); ok {
			all = append(all, process{pid: pid, parent: s.parent, session: sessionOf(pid), marked: carries(entry.Name(), marker)})
		}
	}
	return all, err
}

func carries(pid, marker string) bool {
	if marker == "" {
		return false
	}
	env, _ := os.ReadFile("/proc/" + pid + "/environ")
	return bytes.Contains(env, []byte(marker))
}
