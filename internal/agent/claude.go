package agent

import (
	"cmp"
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

var claudeProfile = Profile{
	Runtime: Claude, Title: "Claude Code", Package: "@anthropic-ai/claude-code", Tested: "2.1.358", Cost: Capped, Home: claudeHome,
	keyVariables: []string{
		"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN",
		"CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY", "CLAUDE_CODE_USE_ANTHROPIC_AWS",
	},
	storedKeys: []storedKey{
		{"settings.json", lazyPattern(`"(apiKeyHelper|ANTHROPIC_API_KEY|ANTHROPIC_AUTH_TOKEN)"\s*:\s*"[^"]`)},
		{"settings.json", lazyPattern(`"(CLAUDE_CODE_USE_(?:BEDROCK|VERTEX|FOUNDRY|ANTHROPIC_AWS))"\s*:\s*"?(?:1|true)`)},
		{".claude.json", claudeConsoleKey}, {"../.claude.json", claudeConsoleKey},
	},
	program:     claudeProgram,
	headless:    claudeHeadless,
	interactive: claudeInteractive,
}

var claudeHome = Home{
	Folder: ".claude", Variable: "CLAUDE_CONFIG_DIR", Beside: ".claude.json", LoginVariable: "CLAUDE_SECURESTORAGE_CONFIG_DIR",
	Sessions: []string{"projects"}, Logins: []string{".credentials.json"},
	Settings: []string{".claude.json", "settings.json", "CLAUDE.md", "rules", "agents", "commands", "skills", "plugins", "local"},
}

// claudeConsoleKey is what a login to an API account leaves behind.
var claudeConsoleKey = lazyPattern(`"(primaryApiKey)"\s*:\s*"[^"]`)

// claudeSettings stops a repository's hooks, which would run without trust,
// and the attribution trailers. Unlike --bare, it keeps CLAUDE.md.
const claudeSettings = `{"disableAllHooks":true,"includeCoAuthoredBy":false,"attribution":{"commit":"","pr":""}}`

//go:embed claude_readonly.md
var claudeReadOnlyNote string

func claudeProgram(command string) string { return cmp.Or(command, string(Claude)) }

func claudeHeadless(spec Spec, p *progress) (invocation, dialect) {
	how := claudeInvocation(spec)
	how.argv = append(how.argv, "--print", "--verbose",
		"--input-format", "stream-json", "--output-format", "stream-json",
		"--replay-user-messages",     // acknowledges guidance
		"--include-partial-messages", // a long answer is not silence
		// What the CLI cannot decide by its rules, it asks on stdout. Bypassing permissions is refused as root.
		"--permission-mode", "manual", "--permission-prompt-tool", "stdio",
	)
	if spec.ReadOnly {
		how.argv = append(how.argv, "--managed-settings", claudeReadOnlyPolicy(spec), "--append-system-prompt", claudeReadOnlyNote)
	} else {
		how.argv = append(how.argv, "--disallowedTools", "AskUserQuestion,EnterPlanMode,ExitPlanMode") // nobody would answer
	}
	if spec.MaxUSD > 0 {
		how.argv = append(how.argv, "--max-budget-usd", strconv.FormatFloat(spec.MaxUSD, 'f', 6, 64))
	}
	c := &claude{progress: p, spec: spec, input: newInput(), unseen: map[string]bool{}}
	c.say("", spec.Prompt)
	// A command sent to the background would be killed unfinished at the result.
	how.env = slices.Concat(claudeToolTimeouts(spec.Limits), how.env, []string{"CLAUDE_CODE_DISABLE_BACKGROUND_TASKS=1"})
	how.input = c.input
	return how, c
}

func claudeInteractive(spec Spec, promptFile, request string) invocation {
	mode := "manual"
	if spec.ReadOnly {
		mode = "dontAsk"
		// Without the note the agent only finds the allowed forms by trial.
		_ = os.WriteFile(promptFile, []byte(spec.Prompt+"\n\n"+claudeReadOnlyNote), 0o600)
	}
	how := claudeInvocation(spec)
	how.argv = append(how.argv, "--permission-mode", mode, "--append-system-prompt-file", promptFile)
	if request != "" {
		how.argv = append(how.argv, "--", request)
	}
	return how
}

func claudeInvocation(spec Spec) invocation {
	how := invocation{env: claudeEnvironment(spec)}
	how.argv = []string{claudeProgram(spec.Command), "--settings", claudeSettings, "--strict-mcp-config", "--allowedTools", strings.Join(claudeAllowed(spec), ",")}
	if spec.ReadOnly {
		how.argv = append(how.argv, "--tools", strings.Join(append(claudeReadingTools(spec), "Bash"), ","))
	} else {
		// These tools leave the workspace, write under .claude, or schedule work for after the run has ended.
		how.argv = append(how.argv, "--disallowedTools", "EnterWorktree,CronCreate,ScheduleWakeup")
	}
	if len(spec.MCP) > 0 {
		path := filepath.Join(spec.Link, "mcp.json")
		how.argv, how.files = append(how.argv, "--mcp-config="+path), map[string]string{path: MCPFile(spec.MCP)}
	}
	if spec.Model != "" {
		how.argv = append(how.argv, "--model="+spec.Model)
	}
	if spec.Resume != "" {
		how.argv = append(how.argv, "--resume="+spec.Resume)
	}
	return how
}

// claudeEnvironment drops the mark of an enclosing Claude Code, under which
// the CLI refuses to start.
func claudeEnvironment(spec Spec) []string { return spec.environment("CLAUDECODE") }

// claudeToolTimeouts lets a command run as long as limits.tool allows. A command for which the model names no timeout
// gets ten minutes, so that the model can still recover from a hang. The user's own settings come after these, and so
// override them.
func claudeToolTimeouts(l Limits) []string {
	longest := cmp.Or(l.Tool, 24*time.Hour) + time.Minute
	return []string{
		fmt.Sprint("BASH_MAX_TIMEOUT_MS=", longest.Milliseconds()),
		fmt.Sprint("BASH_DEFAULT_TIMEOUT_MS=", min(longest, 10*time.Minute).Milliseconds()),
	}
}
