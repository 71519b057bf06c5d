package agent

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
)

// claudeReadingTools are the tools of a read-only run, apart from the shell.
func claudeReadingTools(spec Spec) []string {
	tools := []string{"Read", "Grep", "Glob"}
	if spec.Explores {
		return append(tools, "WebSearch", "WebFetch", "Task")
	}
	return tools
}

// claudeAllowed lists the rules for what a run may do without asking.
func claudeAllowed(spec Spec) []string {
	rules := []string{"Bash", "Read", "Grep", "Glob", "Edit", "Write", "NotebookEdit", "WebFetch", "WebSearch", "Task", "Skill"}
	if spec.ReadOnly {
		rules = append(claudeReadingTools(spec), "Bash(ry *)")
	}
	for _, server := range spec.MCP {
		rules = append(rules, "mcp__"+server.Name)
	}
	return rules
}

// claudePolicy is the part of Claude Code's settings that holds the rules for permissions.
type claudePolicy struct {
	Exclusive   bool `json:"allowManagedPermissionRulesOnly"`
	Permissions struct {
		Allow []string `json:"allow,omitempty"`
		Ask   []string `json:"ask,omitempty"`
		Deny  []string `json:"deny,omitempty"`
	} `json:"permissions"`
}

// claudeReadOnlyPolicy switches off the rules of the user and the repository, since one such as Bash(python3:*) would let a
// read-only run write. The switch also drops their restrictions, so the policy repeats those.
func claudeReadOnlyPolicy(spec Spec) string {
	policy := claudePolicy{Exclusive: true}
	policy.Permissions.Allow = claudeAllowed(spec)
	for _, folder := range []string{spec.folder(claudeHome), filepath.Join(spec.Dir, ".claude")} {
		for _, name := range []string{"settings.json", "settings.local.json"} {
			theirs := readClaudePolicy(filepath.Join(folder, name)).Permissions
			policy.Permissions.Deny = slices.Concat(policy.Permissions.Deny, theirs.Deny)
			policy.Permissions.Ask = slices.Concat(policy.Permissions.Ask, theirs.Ask)
		}
	}
	text, _ := json.Marshal(policy)
	return string(text)
}

// readClaudePolicy passes over a file that is not valid, as Claude Code does.
func readClaudePolicy(path string) (policy claudePolicy) {
	// An earlier agent may have left a named pipe or a huge file in the workspace.
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Size() <= maxString {
		text, _ := os.ReadFile(path)
		_ = json.Unmarshal(bytes.TrimPrefix(text, []byte("\uFEFF")), &policy)
	}
	return policy
}
