package web

import (
	"context"
	"errors"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"time"

	"railyard/internal/rules/bead"
	"railyard/internal/sys/programs"
	"railyard/internal/sys/safetext"
)

const (
	// maxRequest keeps a request within what an operating system allows for one argument.
	maxRequest = 100 << 10
	// plannerOutput is how many of the last bytes are kept of what the planner prints.
	plannerOutput = 32 << 10
	// plannerPatience is how long a planner that is stopped may take to record its run.
	plannerPatience = 30 * time.Second
)

// plannerState says how the planner's last request is going.
type plannerState string

const (
	plannerIdle    plannerState = "idle"
	plannerRunning plannerState = "running"
	plannerDone    plannerState = "done"
	plannerFailed  plannerState = "failed"
	plannerStopped plannerState = "stopped"
)

// planning is the last request that this server has given to the planner.
type planning struct {
	State   plannerState `json:"state"`
	Request string       `json:"request"`
	Output  string       `json:"output"`
}

// planner runs ry-dispatch for one request at a time. It leaves drafts, and ends with the server.
type planner struct {
	ctx context.Context

	mu   sync.Mutex
	last planning
	stop func() // returns when the last request's process has ended
}

func newPlanner(ctx context.Context) *planner {
	return &planner{ctx: ctx, last: planning{State: plannerIdle}, stop: func() {}}
}

// Start has the planner work on a request for the yard with this config file.
func (p *planner) Start(config, request string) error {
	switch {
	case strings.TrimSpace(request) == "":
		return bead.Invalid("the request is empty; say what you want built")
	case len(request) > maxRequest || strings.ContainsRune(request, 0):
		return bead.Invalidf("a request is text of at most %d kB; put more in a file in the repository and name that", maxRequest>>10)
	}
	program, err := programs.Find("ry-dispatch")
	if err != nil {
		return err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.last.State == plannerRunning {
		return errors.New("the planner is still at work on another request; wait for it, or stop it")
	}
	ctx, cancel := context.WithCancel(p.ctx)
	cmd := exec.CommandContext(ctx, program, "--config", config, "--lifeline", "--json", "--", request)
	cmd.Stderr, cmd.WaitDelay = p, plannerPatience
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	if err := startWithLifeline(cmd); err != nil {
		cancel()
		return err
	}
	ended := make(chan struct{})
	p.last, p.stop = planning{State: plannerRunning, Request: request}, func() { cancel(); <-ended }
	go func() {
		defer close(ended)
		defer cancel()
		err := cmd.Wait()
		p.end(err, ctx.Err() != nil)
	}()
	return nil
}

// startWithLifeline holds a command's input open until it is waited for, or this process dies.
func startWithLifeline(cmd *exec.Cmd) error {
	if _, err := cmd.StdinPipe(); err != nil {
		return err
	}
	return cmd.Start()
}

func (p *planner) end(err error, stopped bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case stopped:
		p.last.State = plannerStopped
	case err != nil:
		p.last.State = plannerFailed
	default:
		p.last.State = plannerDone
	}
}

// Write takes what the planner prints.
func (p *planner) Write(text []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.last.Output = safetext.Tail(p.last.Output+string(text), plannerOutput)
	return len(text), nil
}

// Stop ends the planner's work, if it has any. The drafts that it has made stay.
func (p *planner) Stop() {
	p.mu.Lock()
	stop := p.stop
	p.mu.Unlock()
	stop()
}

// Last says how the last request is going.
func (p *planner) Last() planning {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.last
}
