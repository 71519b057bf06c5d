package agent

import (
	"cmp"
	"regexp"
	"strings"
	"sync"

	"railyard/internal/proc"
)

const (
	shell = "sh"
	// exitTemporary is EX_TEMPFAIL, by which a command says that its provider is down.
	exitTemporary     = 75
	exitNotExecutable = 126
)

var commandAdapter = adapter{
	program: func(command string) string {
		if program := firstWord(command); !strings.ContainsAny(program, "$~") {
			return program
		}
		return shell
	},
	headless: func(spec Spec, p *progress) (invocation, dialect) {
		return shellLine(spec, spec.Prompt), &command{spec: spec, progress: p, stdout: tail{limit: maxString}}
	},
	interactive: func(spec Spec, _, request string) invocation {
		return shellLine(spec, spec.Prompt+"\n\n"+request+"\n")
	},
}

func shellLine(spec Spec, stdin string) invocation {
	return invocation{argv: []string{"/bin/sh", "-c", spec.Command}, env: spec.environment(), input: fixedInput(stdin)}
}

// command is any program that takes its prompt on stdin.
type command struct {
	*progress
	spec             Spec
	stdout           tail
	lastOut, lastErr string
	failingOnStderr  bool
}

// commandReport is a line by which a command may tell what it is doing.
type commandReport struct {
	Type    string   `json:"type"`
	Name    string   `json:"name"`
	CostUSD *float64 `json:"cost_usd"`
	Input   int64    `json:"input_tokens"`
	Output  int64    `json:"output_tokens"`
	Cached  int64    `json:"cached_tokens"`
}

func (c *command) decode(l line) []Event {
	var report commandReport
	if l.parse(&report) {
		if e, ok := c.report(report); ok {
			return []Event{e}
		}
	}
	c.judge(l.stderr, cut(l.text, maxEventText))
	if l.stderr {
		c.lastErr = cmp.Or(summary(l.text), c.lastErr)
	} else {
		c.answered()
		c.stdout.addLine(l.text)
		c.lastOut = cmp.Or(summary(l.text), c.lastOut)
	}
	return []Event{{Kind: Output, Text: l.text}}
}

func (c *command) report(r commandReport) (Event, bool) {
	switch r.Type {
	case "tool_start":
		name := cmp.Or(summary(r.Name), "tool")
		c.openTool(openTool{name: name})
		return Event{Kind: ToolCall, Tool: name}, true
	case "tool_end":
		return Event{Kind: ToolResult, Tool: c.closeTool("").name}, true
	case "usage":
		c.answered()
		c.Usage.add(Usage{Input: r.Input, Output: r.Output, Cached: r.Cached, CostUSD: r.CostUSD})
		c.checkBudget()
		return Event{Kind: Other}, true
	}
	return Event{}, false
}

func (c *command) checkBudget() {
	const rounding = 1e-9 // ten times 0.1 must reach 1
	if cost := c.Usage.CostUSD; cost != nil && c.spec.MaxUSD > 0 && *cost+rounding >= c.spec.MaxUSD {
		c.halt(because(OverBudget, "the run cost $%.2f, and its cap is $%.2f", *cost, c.spec.MaxUSD))
	}
}

// errorLine matches "Error: …" and "a TypeError in …", but not "0 errors" or "error.go".
var errorLine = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`error($|[:\s\[!])`) })

// judge looks for the same error line several times running. Stdout is mostly the
// agent's own words, so there only a line that begins with "Error:" counts. Other
// output breaks a series only on the series' own stream.
func (c *command) judge(stderr bool, text string) {
	switch lower := strings.ToLower(text); {
	case strings.HasPrefix(lower, "error:"), stderr && errorLine().MatchString(lower):
		c.failed(text)
		c.failingOnStderr = stderr
	case stderr == c.failingOnStderr:
		c.succeeded()
	}
}

func (*command) guide(string) bool { return false }

func (*command) interrupt() bool { return false }

func (c *command) conclude(code int) verdict {
	c.Final = c.stdout.String()
	ending := Failed
	switch code {
	case 0:
		c.answered()
		return verdict{ending: Finished}
	case exitTemporary:
		ending = ProviderDown
	case exitNotExecutable, exitNotFound:
		// The same statuses come from a tool that the agent failed to find.
		env := c.spec.environment()
		if program := expand(firstWord(c.spec.Command), env); program != shell {
			if _, err := proc.LookPath(program, c.spec.Dir, env); err != nil {
				return notFound(program, err)
			}
		}
	}
	return exited(ending, code, cmp.Or(c.lastErr, c.lastOut))
}
