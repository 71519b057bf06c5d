package agent

import (
	"cmp"
	_ "embed"
	"path/filepath"
	"strings"
)

var geminiProfile = Profile{
	Runtime: Gemini, Title: "Gemini CLI", Package: "@google/gemini-cli", Cost: Tokens, HandsIn: true,
	Home: Home{
		Folder: ".gemini", Variable: "GEMINI_CLI_HOME", VariableIsHome: true,
		Sessions: []string{"tmp"}, Logins: []string{"oauth_creds.json"},
		Settings: []string{"settings.json", "google_accounts.json", "GEMINI.md", ".env", "extensions", "policies", "skills"},
	},
	keyVariables: []string{"GEMINI_API_KEY", "GOOGLE_API_KEY"},
	program:      geminiProgram,
	headless:     geminiHeadless,
	interactive:  geminiInteractive,
}

//go:embed gemini_readonly.toml
var geminiReadOnlyPolicy string

func geminiProgram(command string) string { return cmp.Or(command, string(Gemini)) }

func geminiHeadless(spec Spec, p *progress) (invocation, dialect) {
	g := newGemini(spec, p)
	how := geminiInvocation(spec, "yolo")
	how.argv = append(how.argv, "--output-format", "stream-json")
	how.input, how.spooled, how.catchUp = fixedInput(geminiLiteral(spec.Prompt)), true, g.catchUp
	return how, g
}

func geminiInteractive(spec Spec, promptFile, request string) invocation {
	how := geminiInvocation(spec, "default")
	how.env = append(how.env, "GEMINI_SYSTEM_MD="+promptFile)
	if request != "" {
		how.argv = append(how.argv, "--prompt-interactive="+request)
	}
	return how
}

func geminiInvocation(spec Spec, approvalMode string) invocation {
	// Unlike the variable, the flag trusts the folder without running its hooks and MCP servers.
	how := invocation{argv: []string{geminiProgram(spec.Command), "--skip-trust"}, env: spec.environment("GEMINI_CLI_TRUST_WORKSPACE")}
	// Relaunching itself with more memory costs a second process, which can outlive the first.
	how.env = append(how.env, "GEMINI_CLI_NO_RELAUNCH=true")
	if spec.ReadOnly {
		policy := filepath.Join(spec.Link, "read-only.toml")
		how.argv, how.files = append(how.argv, "--policy", policy), map[string]string{policy: geminiReadOnlyPolicy}
		approvalMode = "default"
	}
	how.argv = append(how.argv, "--approval-mode", approvalMode)
	if spec.Model != "" {
		how.argv = append(how.argv, "--model="+spec.Model)
	}
	if spec.Resume != "" {
		how.argv = append(how.argv, "--resume="+spec.Resume)
	}
	return how
}

// geminiLiteral keeps the CLI from splitting words at each @ and reading the files that follow.
func geminiLiteral(prompt string) string {
	prompt = notACommand(prompt)
	if !strings.Contains(prompt, "@") {
		return prompt
	}
	return "(Every at sign below has had a backslash put before it. Read it without.)\n\n" + strings.ReplaceAll(prompt, "@", `\@`)
}
