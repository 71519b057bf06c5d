package keeper

import (
	"context"
	"os"
	"os/exec"
	"strconv"
)

// sleepBlocker keeps a Mac from sleeping while work remains. Other systems have no caffeinate, and it does nothing there.
type sleepBlocker struct{ release func() }

func (w *sleepBlocker) set(awake bool) {
	switch {
	case awake && w.release == nil:
		ctx, cancel := context.WithCancel(context.Background())
		// With -w it ends with this process, even one that is killed.
		cmd := exec.CommandContext(ctx, "caffeinate", "-i", "-w", strconv.Itoa(os.Getpid()))
		_ = cmd.Start()
		w.release = func() { cancel(); _ = cmd.Wait() }
	case !awake && w.release != nil:
		w.release()
		w.release = nil
	}
}
