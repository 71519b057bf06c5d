package agent

import (
	"cmp"
	_ "embed"
	"fmt"
	"path/filepath"
	"strings"
)

var geminiProfile = Profile{
	Runtime: Gemini, Title: "Gemini CLI", Package: "@google/gemini-cli", Tested: "0.72.0", Cost: Tokens, HandsIn: true, Home: geminiHome,
	keyVariables: []string{"GEMINI_API_KEY", "GOOGLE_API_KEY", "GOOGLE_GENAI_USE_VERTEXAI"},
	storedKeys:   []storedKey{{"settings.json", lazyPattern(`"selectedType"\s*:\s*"(gemini-api-key|vertex-ai)"`)}},
	program:      geminiProgram,
	headless:     geminiHeadless,
	interactive:  geminiInteractive,
}

var geminiHome = Home{
	Folder: ".gemini", Variable: "GEMINI_CLI_HOME", VariableIsHome: true,
	Sessions: []string{"tmp"}, Logins: []string{"oauth_creds.json"},
	Settings: []string{"settings.json", "google_accounts.json", "GEMINI.md", ".env", "extensions", "policies", "skills"},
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
	// The file replaces the whole system prompt, without which a resumed developer would lose its bearings.
	if spec.Resume == "" {
		how.env = append(how.env, "GEMINI_SYSTEM_MD="+promptFile)
	}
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
	how.files = map[string]string{}
	if len(spec.MCP) > 0 {
		giveGeminiServers(&how, spec)
	}
	if spec.ReadOnly {
		policy := filepath.Join(spec.Link, "read-only.toml")
		how.argv, how.files[policy] = append(how.argv, "--policy", policy), geminiPolicy(spec)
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

// geminiPolicy lists the tools of a read-only run. A subagent is held to the same list.
func geminiPolicy(spec Spec) string {
	const allow = "\n[[rule]]\n%s\ndecision = \"allow\"\npriority = 999\n"
	policy := geminiReadOnlyPolicy
	if spec.Explores {
		policy += fmt.Sprintf(allow, `toolName = ["google_web_search", "web_fetch", "invoke_agent", "complete_task"]`)
	}
	for _, server := range spec.MCP {
		policy += fmt.Sprintf(allow, "toolName = \"*\"\nmcpName = "+toml(server.Name))
	}
	return policy
}

// geminiLiteral keeps the CLI from splitting words at each @ and reading the files that follow.
func geminiLiteral(prompt string) string {
	prompt = notACommand(prompt)
	if !strings.Contains(prompt, "@") {
		return prompt
	}
	return "(Every at sign below has had a backslash put before it. Read it without.)\n\n" + strings.ReplaceAll(prompt, "@", `\@`)
}
