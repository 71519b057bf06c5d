package agent

import (
	"cmp"
	"time"
)

const (
	// repeatLimit is how many identical errors in a row make a stall.
	repeatLimit = 3
	// lingerLimit is how long a program may live on after its last result.
	lingerLimit = 3 * time.Second
	// maxOpenTools bounds the memory for calls that are never closed.
	maxOpenTools = 1000
)

// progress holds what a dialect has learnt about its run, and decides when the run has stalled. Its clocks advance only
// by tick, never by the wall clock, so time that the machine or this process spent suspended counts toward no limit.
type progress struct {
	Outcome
	limits Limits
	// shell is set for a line of the user's. Any other agent is silent only while it waits for its provider.
	shell bool
	// halted is the first reason found to end the run from outside.
	halted verdict
	// over means that the agent has given its last result.
	over bool
	// unreported holds the tokens seen since the agent last gave its account.
	unreported Usage

	quiet, excused, lingered time.Duration
	tools                    []openTool // oldest first
	lastError                string
	repeats                  int
}

type openTool struct {
	id, name, summary string
	age               time.Duration
}

// sofar is the outcome as far as it is known, with every token seen.
func (p *progress) sofar() Outcome {
	o := p.Outcome
	o.Usage.add(p.unreported)
	return o
}

func (p *progress) halt(v verdict) { p.halted = cmp.Or(p.halted, v) }

// mustEnd reports whether the program should be stopped now.
func (p *progress) mustEnd() bool { return p.halted != verdict{} || p.lingered > lingerLimit }

// active notes any sign of life.
func (p *progress) active() { p.quiet = 0 }

// excuse keeps an announced wait from counting as silence.
func (p *progress) excuse(wait time.Duration) { p.excused = wait }

// answered notes that the model spoke, which ends any announced wait and any limit.
func (p *progress) answered() {
	p.Answered, p.excused, p.Waited = true, 0, 0
	p.ResetAt, p.OneModel = time.Time{}, false
}

// noteLimit keeps what text says of a limit: when it lifts, and whether it is for one model.
func (p *progress) noteLimit(text string) {
	p.OneModel = p.OneModel || modelLimit().MatchString(text)
	if at, ok := parseReset(text, time.Now()); ok {
		p.ResetAt = at
	}
}

func (p *progress) openTool(tool openTool) {
	if len(p.tools) < maxOpenTools {
		p.tools = append(p.tools, tool)
	}
}

// closeTool closes the newest call with that id and returns it.
func (p *progress) closeTool(id string) openTool {
	for i := len(p.tools) - 1; i >= 0; i-- {
		if tool := p.tools[i]; tool.id == id {
			p.tools = append(p.tools[:i], p.tools[i+1:]...)
			return tool
		}
	}
	return openTool{}
}

// succeeded breaks a series of errors.
func (p *progress) succeeded() { p.lastError, p.repeats = "", 0 }

// failed counts an error toward a series of the same.
func (p *progress) failed(text string) {
	if text != p.lastError {
		p.lastError, p.repeats = text, 0
	}
	p.repeats++
	if p.repeats >= repeatLimit {
		p.halt(because(Stalled, "the same error %d times running: %s", repeatLimit, text))
	}
}

func (p *progress) tick(d time.Duration) {
	switch {
	case p.over:
		p.lingered += d
	case len(p.tools) > 0:
		p.tickTools(d)
	case p.excused > 0:
		p.excused -= d
		p.Waited += d
	default:
		p.quiet += d
		p.Waited += d
		if exceeds(p.quiet, p.limits.Silence) {
			p.halt(p.silence())
		}
	}
}

// silence judges an agent that has said nothing for too long.
func (p *progress) silence() verdict {
	switch {
	case p.shell:
		return because(Stalled, "silent for more than %s with no tool call open (limits.silence)", p.limits.Silence)
	case p.Session == "":
		return because(Stalled, "the agent has begun no session in %s (limits.model_silence)", p.limits.Silence)
	}
	return because(ProviderDown, "the model has sent nothing for more than %s (limits.model_silence)", p.limits.Silence)
}

func (p *progress) tickTools(d time.Duration) {
	for i := range p.tools {
		p.tools[i].age += d
	}
	if oldest := p.tools[0]; exceeds(oldest.age, p.limits.Tool) {
		p.halt(because(Stalled, "a tool call ran for more than %s (limits.tool): %s %s", p.limits.Tool, oldest.name, oldest.summary))
	}
}

func exceeds(spent, limit time.Duration) bool { return limit > 0 && spent > limit }

// tick is the clocks' step: fine enough for the limits, and rare when they are long.
func (l Limits) tick() time.Duration {
	step := 500 * time.Millisecond
	for _, limit := range []time.Duration{l.Silence, l.Tool} {
		if limit > 0 {
			step = min(step, limit/10)
		}
	}
	return max(step, time.Millisecond)
}
