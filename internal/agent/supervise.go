package agent

import (
	"context"
	"slices"
	"time"

	"railyard/internal/sys/proc"
)

// supervise runs the clocks until the agent exits or has to be stopped.
func (r *Run) supervise(ctx context.Context, exited <-chan proc.Exit) proc.Exit {
	step := r.progress.limits.tick()
	ticker := time.NewTicker(step)
	defer ticker.Stop()
	for !r.mustEnd() {
		select {
		case exit := <-exited:
			return exit
		case <-ctx.Done():
			r.update(func(p *progress) {
				if !p.over {
					p.halt(stopped(ctx))
				}
			})
			return r.stop(exited)
		case <-ticker.C:
			r.tick(step)
		case <-r.wake:
		}
	}
	return r.stop(exited)
}

func (r *Run) update(change func(*progress)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change(&r.progress)
}

func (r *Run) mustEnd() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.progress.mustEnd()
}

// tick advances the clocks, except while OnEvent is blocking the output: the agent may have output waiting.
func (r *Run) tick(step time.Duration) {
	if r.waiting != nil && r.waiting() || !r.emitting.TryLock() {
		return
	}
	defer r.emitting.Unlock()
	r.update(func(p *progress) {
		if !r.frozen {
			p.tick(step)
		}
	})
}

// stop asks the agent to exit before it sends a signal, because a CLI that is signalled reports no cost.
func (r *Run) stop(exited <-chan proc.Exit) proc.Exit {
	r.pausing.Lock()
	r.mu.Lock()
	r.stopping = true
	frozen, asked := r.frozen, r.dialect.interrupt()
	r.mu.Unlock()
	r.pausing.Unlock()
	if asked {
		if frozen {
			r.tree.Thaw()
		}
		select {
		case exit := <-exited:
			return exit
		case <-time.After(interruptGrace):
		}
	}
	r.tree.Stop()
	return <-exited
}

// reader turns one of the agent's streams into events.
func (r *Run) reader(stderr bool) *lineWriter {
	return &lineWriter{
		onWrite: func() { r.update((*progress).active) },
		onLine:  func(text string) { r.emit(line{text: text, stderr: stderr}) },
	}
}

func (r *Run) emit(l line) {
	r.emitting.Lock()
	defer r.emitting.Unlock()
	var events []Event
	r.update(func(p *progress) {
		events = r.dialect.decode(l)
		if p.Answered {
			r.login.endTurn()
		}
	})
	if r.mustEnd() {
		select {
		case r.wake <- struct{}{}:
		default:
		}
	}
	bearer := max(0, slices.IndexFunc(events, func(e Event) bool { return e.Kind == ToolCall }))
	for i, e := range events {
		e.Text, e.Tool = cut(e.Text, maxEventText), cut(e.Tool, maxSummary)
		if i == bearer {
			e.Raw = cut(l.text, maxEventText)
		}
		if text := e.Line(); text != "" || e.Kind == Output {
			r.transcript.addLine(text)
		}
		if r.onEvent != nil {
			r.onEvent(e)
		}
	}
}
