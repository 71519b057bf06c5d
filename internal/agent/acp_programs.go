package agent

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Report says what an agent of the ACP runtime tells of its usage. The protocol leaves that to each program.
type Report string

// The reports.
const (
	ReportsCost    Report = "cost"
	ReportsTokens  Report = "tokens"
	ReportsNothing Report = "none"
)

// Choices lists the values that a file may give.
func (Report) Choices() []string {
	return []string{string(ReportsCost), string(ReportsTokens), string(ReportsNothing)}
}

// acpProgram is what is known of one program that speaks the protocol. The zero value serves for any other.
type acpProgram struct {
	name, arguments string
	title, npm      string
	tested          Version
	home            Home
	reports         Report
	// env is added to every run, and readOnlyEnv to a read-only one. The variables in unsafe are taken out.
	env, readOnlyEnv, unsafe []string
	// modelVariable chooses the model where the program's sessions offer no choice.
	modelVariable string
	// lastTokensOnly is set if the tokens that it reports are those of one request, and so worthless.
	lastTokensOnly bool
	// notice matches a message that is the program's own and not the model's. Its group is set for a failure.
	notice func() *regexp.Regexp
	// failedRequest matches the line on stderr for a request that the provider refused. Its group is the cause.
	failedRequest func() *regexp.Regexp
}

// acpPrograms are in the order in which `ry init` prefers them.
var acpPrograms = []acpProgram{
	{
		name: "opencode", arguments: "acp", title: "OpenCode", npm: "opencode-ai", tested: "1.19.5", reports: ReportsCost, lastTokensOnly: true,
		home: Home{Folder: ".local/share/opencode", ParentVariable: "XDG_DATA_HOME", State: "opencode", Sessions: []string{"."}, Logins: []string{"auth.json"}},
		// It retries in silence, and only its log tells.
		env:           []string{"OPENCODE_PRINT_LOGS=1", "OPENCODE_LOG_LEVEL=ERROR"},
		failedRequest: lazyPattern(`message="stream error".* small=false .*error\.error="(?:AI_\w+: )?(.*)"`),
		// By default it asks for nothing. A subagent has permissions of its own.
		readOnlyEnv: []string{`OPENCODE_PERMISSION={"bash":"ask","edit":"deny","task":"deny","webfetch":"ask","external_directory":"ask"}`},
	},
	{
		name: "copilot", arguments: "--acp", title: "Copilot CLI", npm: "@github/copilot", tested: "1.0.102", reports: ReportsTokens,
		home: Home{
			Folder: ".copilot", Variable: "COPILOT_HOME", Sessions: []string{"session-state"},
			Settings: []string{"config.json", "settings.json", "mcp-config.json", "copilot-instructions.md", "agents", "hooks", "skills"},
		},
		unsafe: []string{"COPILOT_ALLOW_ALL"}, modelVariable: "COPILOT_MODEL",
		notice: lazyPattern(`^(?:Info|Warning|(Error)): \S+ \S`),
	},
	{name: "qwen", arguments: "--acp", title: "Qwen Code", npm: "@qwen-code/qwen-code"},
	{name: "kimi", arguments: "acp", title: "Kimi Code CLI"},
	{name: "cursor-agent", arguments: "acp", title: "Cursor CLI"},
}

// acpProgramOf recognises a program in a shell line by its name or its package, so that `npx opencode-ai@1 acp` counts too.
func acpProgramOf(command string) acpProgram {
	for word := range strings.FieldsSeq(command) {
		word = strings.Trim(word, `'"`)
		for _, p := range acpPrograms {
			if filepath.Base(word) == p.name && !strings.Contains(word, "=") || p.npm != "" && strings.HasPrefix(word+"@", p.npm+"@") {
				return p
			}
		}
	}
	return acpProgram{}
}

// line adds the arguments that make the program speak the protocol, if command has none.
func (p acpProgram) line(command string) string {
	if _, rest := nextWord(strings.TrimSpace(command)); rest == "" && p.arguments != "" {
		return strings.TrimSpace(command) + " " + p.arguments
	}
	return command
}

// ProfileFor is Profile for the program that command starts. Only the ACP runtime has more than one.
func (r Runtime) ProfileFor(command string) Profile {
	profile := r.Profile()
	if r != ACP {
		return profile
	}
	p := acpProgramOf(command)
	profile.Title, profile.Package, profile.Home = cmp.Or(p.title, profile.Title), p.npm, p.home
	if filepath.Base(profile.Program(command)) == p.name { // a launcher has a version of its own
		profile.Tested = p.tested
	}
	profile.Reports = cmp.Or(p.reports, ReportsNothing)
	// The first word of an unknown line may only be a launcher, such as npx.
	profile.Account = cmp.Or(p.name, fmt.Sprintf("%.40s-%08x", filepath.Base(profile.Program(command)), crc32.ChecksumIEEE([]byte(command))))
	return profile
}

// RunsLine reports whether the runtime's command is a line for `sh -c`, which the config must give.
func (p Profile) RunsLine() bool { return p.Shell || p.Runtime == ACP }

// ACPCommands lists the lines that start the known programs of the ACP runtime.
func ACPCommands() (lines []string) {
	for _, p := range acpPrograms {
		lines = append(lines, p.line(p.name))
	}
	return lines
}

// Homes lists the folders of all known programs.
func Homes() (homes []Home) {
	for _, p := range Profiles() {
		homes = append(homes, p.Home)
	}
	for _, p := range acpPrograms {
		homes = append(homes, p.home)
	}
	return slices.DeleteFunc(homes, func(h Home) bool { return h.Folder == "" })
}
