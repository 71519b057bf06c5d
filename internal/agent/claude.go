package agent

import (
	"cmp"
	_ "embed"
	"fmt"
	"os"
	"strconv"
	"time"
)

var claudeProfile = Profile{
	Runtime: Claude, Title: "Claude Code", Package: "@anthropic-ai/claude-code", Cost: Capped,
	Home: Home{
		Folder: ".claude", Variable: "CLAUDE_CONFIG_DIR", Beside: ".claude.json",
		Sessions: []string{"projects"}, Logins: []string{".credentials.json"},
		Settings: []string{".claude.json", "settings.json", "CLAUDE.md", "rules", "agents", "commands", "skills", "plugins", "local"},
	},
	keyVariables: []string{"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX"},
	program:      claudeProgram,
	headless:     claudeHeadless,
	interactive:  claudeInteractive,
}

// claudeSettings stops a repository's hooks, which would run without trust,
// and the attribution trailers. Unlike --bare, it keeps CLAUDE.md.
const claudeSettings = `{"disableAllHooks":true,"includeCoAuthoredBy":false,"attribution":{"commit":"","pr":""}}`

//go:embed claude_readonly.md
var claudeReadOnlyNote string

func claudeProgram(command string) string { return cmp.Or(command, string(Claude)) }

func claudeHeadless(spec Spec, p *progress) (invocation, dialect) {
	argv := append(claudeArgs(spec), "--print", "--verbose",
		"--input-format", "stream-json", "--output-format", "stream-json",
		"--replay-user-messages",     // acknowledges guidance
		"--include-partial-messages", // a long answer is not silence
	)
	if spec.ReadOnly {
		// What the CLI cannot decide by its rules, it asks on stdout.
		argv = append(argv, "--permission-mode", "manual", "--permission-prompt-tool", "stdio",
			"--append-system-prompt", claudeReadOnlyNote)
	} else {
		// Bypassing permissions is refused as root; a list of tools is not.
		argv = append(argv, "--permission-mode", "dontAsk")
	}
	if spec.MaxUSD > 0 {
		argv = append(argv, "--max-budget-usd", strconv.FormatFloat(spec.MaxUSD, 'f', 6, 64))
	}
	c := &claude{progress: p, resumed: spec.Resume != "", input: newInput(), unseen: map[string]bool{}}
	c.say("", spec.Prompt)
	env := append(claudeToolTimeouts(spec.Limits), claudeEnvironment(spec)...)
	// A command sent to the background would be killed unfinished at the result.
	env = append(env, "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS=1")
	return invocation{argv: argv, env: env, input: c.input}, c
}

func claudeInteractive(spec Spec, promptFile, request string) invocation {
	mode := "manual"
	if spec.ReadOnly {
		mode = "dontAsk"
		// Without the note the agent only finds the allowed forms by trial.
		_ = os.WriteFile(promptFile, []byte(spec.Prompt+"\n\n"+claudeReadOnlyNote), 0o600)
	}
	argv := append(claudeArgs(spec), "--permission-mode", mode, "--append-system-prompt-file", promptFile)
	if request != "" {
		argv = append(argv, "--", request)
	}
	return invocation{argv: argv, env: claudeEnvironment(spec)}
}

func claudeArgs(spec Spec) []string {
	argv := []string{claudeProgram(spec.Command), "--settings", claudeSettings, "--strict-mcp-config"}
	if spec.ReadOnly {
		argv = append(argv, "--tools", "Read,Grep,Glob,Bash", "--allowedTools", "Read,Grep,Glob,Bash(ry *)")
	} else {
		argv = append(argv, "--allowedTools", "Bash,Read,Grep,Glob,Edit,Write,NotebookEdit,WebFetch,WebSearch,Task,Skill",
			// These tools leave the workspace, write under .claude, or schedule work for after the run has ended.
			"--disallowedTools", "EnterWorktree,CronCreate,ScheduleWakeup")
	}
	if spec.Model != "" {
		argv = append(argv, "--model="+spec.Model)
	}
	if spec.Resume != "" {
		argv = append(argv, "--resume="+spec.Resume)
	}
	return argv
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
