package agent

import (
	"cmp"
	"encoding/json"
	"regexp"
	"strings"
	"sync"

	"railyard/internal/sys/proc"
)

const (
	shell = "sh"
	// exitTemporary is EX_TEMPFAIL, by which a command says that its provider is down.
	exitTemporary     = 75
	exitNotExecutable = 126
)

var commandProfile = Profile{
	Runtime: Command, Shell: true, Cost: Optional,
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
	Type    string      `json:"type"`
	Name    string      `json:"name"`
	CostUSD json.Number `json:"cost_usd"`
	Input   json.Number `json:"input_tokens"`
	Output  json.Number `json:"output_tokens"`
	Cached  json.Number `json:"cached_tokens"`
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
		c.Usage.add(r.usage())
		return Event{Kind: Other, Spent: true}, true
	}
	return Event{}, false
}

// usage leaves out a figure that is no number, so that its cost is unknown and not zero.
func (r commandReport) usage() (u Usage) {
	tokens := func(n json.Number) int64 {
		count, _ := n.Float64()
		return int64(min(max(count, 0), mostTokens))
	}
	if cost, err := r.CostUSD.Float64(); err == nil {
		u.CostUSD = &cost
	}
	u.Input, u.Output, u.Cached = tokens(r.Input), tokens(r.Output), tokens(r.Cached)
	return u
}

// errorLine matches "Error: …" and "a TypeError in …", but not "0 errors" or "error.go".
var errorLine = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`error($|[:\s\[!])`) })

// judge looks for the same error line several times in a row. Stdout is mostly the agent's own words, so there only a
// line that begins with "Error:" counts. Other output ends a series of errors only if it is on the same stream.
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
