// Package transcript stores a run's output in batches, masked and bounded.
package transcript

import (
	"bytes"
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"railyard/internal/config"
	"railyard/internal/store"
	"railyard/internal/sys/clock"
	"railyard/internal/yard/secrets"
)

const (
	flushEvery = 250 * time.Millisecond
	// lineOverhead makes a flood of tiny lines count for what it costs to store.
	lineOverhead = 100
	// Past the cap only the end is kept, where a failure usually shows.
	endLines = 100
	endBytes = 1 << 10
	// longestLine is where Write breaks a line that goes on and on.
	longestLine = 64 << 10
)

// Writer numbers and stores one run's lines. While the database is away, it keeps them.
type Writer struct {
	store   *store.Store
	secrets *secrets.Secrets
	run     string
	stop    context.CancelFunc
	done    chan struct{}

	mu      sync.Mutex
	pending []store.AgentLog
	lines   int64
	room    int
	dropped int
	end     []store.AgentLog
	partial []byte
}

// New starts the log of a run, or of a test run.
func New(s *store.Store, masked *secrets.Secrets, limits config.Logs, run string) *Writer {
	ctx, stop := context.WithCancel(context.Background())
	w := &Writer{store: s, secrets: masked, run: run, stop: stop, done: make(chan struct{}), room: limits.RunMB << 20}
	go func() {
		defer close(w.done)
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(flushEvery):
				_ = w.flush(context.Background()) // the lines stay pending
			}
		}
	}()
	return w
}

// Add logs a line: its readable text, and the raw form if that differs.
func (w *Writer) Add(kind store.LogKind, text, raw string) {
	if raw == text {
		raw = ""
	}
	clean := func(s string) string { return strings.ToValidUTF8(w.secrets.Mask(s), "\uFFFD") }
	line := store.AgentLog{Run: w.run, At: clock.Now().UTC(), Kind: kind, Text: clean(text), Raw: clean(raw)}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.room -= len(line.Text) + len(line.Raw) + lineOverhead
	if w.room >= 0 {
		w.queue(line)
		return
	}
	line.Text, line.Raw = strings.ToValidUTF8(strings.Clone(line.Text[:min(len(line.Text), endBytes)]), ""), ""
	w.end = append(w.end, line)
	if len(w.end) > endLines {
		w.end, w.dropped = w.end[1:], w.dropped+1
	}
}

func (w *Writer) queue(line store.AgentLog) {
	w.lines++
	line.Line = w.lines
	w.pending = append(w.pending, line)
}

// Write logs a command's output line by line. It is for one goroutine at a time.
func (w *Writer) Write(p []byte) (int, error) {
	w.partial = append(w.partial, p...)
	for {
		line, rest, whole := bytes.Cut(w.partial, []byte("\n"))
		if !whole && len(line) < longestLine {
			return len(p), nil
		}
		w.Add(store.LogOutput, string(line), "")
		w.partial = rest
	}
}

func (w *Writer) flush(ctx context.Context) error {
	w.mu.Lock()
	batch := w.pending
	w.mu.Unlock()
	if err := w.store.AppendLogs(ctx, batch); err != nil {
		return err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.pending = w.pending[len(batch):]
	return nil
}

// Close stores what is left, waiting for the database until ctx ends.
func (w *Writer) Close(ctx context.Context) error {
	w.stop()
	<-w.done
	if len(w.partial) > 0 {
		w.Add(store.LogOutput, string(w.partial), "")
	}
	if len(w.end) > 0 {
		notice := fmt.Sprintf("[the log reached logs.run_mb: %d lines are left out here, and the last ones are shortened]", w.dropped)
		w.queue(store.AgentLog{Run: w.run, At: clock.Now().UTC(), Kind: store.LogNotice, Text: notice})
	}
	for _, line := range w.end {
		w.queue(line)
	}
	return store.RetryWhileUnavailable(ctx, func() error { return w.flush(ctx) })
}
