package agent

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"railyard/internal/sys/proc"
)

func TestMain(m *testing.M) {
	proc.Guard()
	goleak.VerifyTestMain(m)
}

// watched is a run with its events.
type watched struct {
	*Run
	stop   context.CancelFunc
	lock   sync.Mutex
	events []Event
}

func watch(t *testing.T, spec Spec) *watched {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	w := &watched{stop: cancel}
	spec.OnEvent = func(e Event) {
		w.lock.Lock()
		defer w.lock.Unlock()
		w.events = append(w.events, e)
	}
	var err error
	w.Run, err = Start(ctx, spec)
	require.NoError(t, err)
	t.Cleanup(func() { cancel(); w.Wait() })
	return w
}

func (w *watched) seen(kind Kind) []Event {
	w.lock.Lock()
	defer w.lock.Unlock()
	return slices.DeleteFunc(slices.Clone(w.events), func(e Event) bool { return e.Kind != kind })
}

func (w *watched) await(t *testing.T, kind Kind) {
	t.Helper()
	eventually(t, func() bool { return len(w.seen(kind)) > 0 })
}

func (w *watched) ends(t *testing.T, want Ending) Outcome {
	t.Helper()
	o := w.Wait()
	require.Equal(t, want, o.Ending, "%s\n%s", o.Cause, o.Tail)
	return o
}

func eventually(t *testing.T, condition func() bool) {
	t.Helper()
	require.Eventually(t, condition, time.Minute, 5*time.Millisecond)
}

func write(t *testing.T, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte(text), 0o700))
	return path
}

func quoted(text string) string {
	data, _ := json.Marshal(text)
	return string(data)
}

// replay feeds output to a runtime's dialect, with no process.
func replay(spec Spec, output ...string) *Run {
	r := newRun(spec)
	_, r.dialect = spec.Runtime.Profile().headless(spec, &r.progress)
	stdout := r.reader(false)
	for _, text := range output {
		fmt.Fprintln(stdout, text)
	}
	return r
}

func (r *Run) exit(code int) Outcome {
	r.finish(proc.Exit{Code: code})
	return r.Wait()
}
