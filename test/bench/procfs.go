package main

import (
	"fmt"
	"os"
	"strings"
	"time"
)

// tick is the unit of /proc/PID/stat, whatever the kernel's own timer rate.
const tick = 10 * time.Millisecond

func loadAverage() (string, error) {
	text, err := os.ReadFile("/proc/loadavg")
	minute, _, _ := strings.Cut(string(text), " ")
	return minute, err
}

func processorName() string {
	text, _ := os.ReadFile("/proc/cpuinfo")
	for line := range strings.Lines(string(text)) {
		if key, name, _ := strings.Cut(line, ":"); strings.TrimSpace(key) == "model name" {
			return strings.TrimSpace(name)
		}
	}
	return "unnamed"
}

// cpuTime is what processes have used so far, with the children that they have waited for.
func cpuTime(pids []int) (total time.Duration, err error) {
	for _, pid := range pids {
		stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
		if err != nil {
			return 0, err
		}
		// The name may hold spaces. Eleven fields after it come utime, stime, cutime and cstime.
		fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
		for _, field := range fields[11:15] {
			var ticks int64
			if _, err := fmt.Sscan(field, &ticks); err != nil {
				return 0, fmt.Errorf("read the CPU time of process %d: %w", pid, err)
			}
			total += time.Duration(ticks) * tick
		}
	}
	return total, nil
}

func proportionalSetSize(pid int) (bytes, error) { return memory(pid, "smaps_rollup", "Pss") }

func peakResident(pid int) (bytes, error) { return memory(pid, "status", "VmHWM") }

func memory(pid int, file, key string) (kibibytes bytes, err error) {
	text, err := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, file))
	if err != nil {
		return 0, err
	}
	_, rest, _ := strings.Cut(string(text), "\n"+key+":")
	if _, err := fmt.Sscan(rest, &kibibytes); err != nil {
		return 0, fmt.Errorf("read %s of process %d: %w", key, pid, err)
	}
	return kibibytes * 1024, nil
}
