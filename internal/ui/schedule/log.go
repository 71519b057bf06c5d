package schedule

import "os"

// maxLog is the size at which a job's log is set aside.
const maxLog = 5 << 20

// Rotate sets a full log aside, in the place of the one before. The scheduler
// opens the log anew at each firing, so a job under way loses no output.
func Rotate(log string) {
	if info, err := os.Stat(log); err == nil && info.Size() >= maxLog {
		_ = os.Rename(log, log+".1") // the next firing tries again
	}
}
