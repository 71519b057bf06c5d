package agent

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Runtime names a kind of agent, as in the config.
type Runtime string

// The runtimes. ACP is any agent that speaks the Agent Client Protocol, and Command is any shell line.
const (
	Claude  Runtime = "claude"
	Codex   Runtime = "codex"
	Gemini  Runtime = "gemini"
	ACP     Runtime = "acp"
	Command Runtime = "command"
)

// Profiles lists the runtimes, in the order in which `ry init` prefers them. A new runtime is one more entry here.
func Profiles() []Profile {
	return []Profile{claudeProfile, codexProfile, geminiProfile, acpProfile, commandProfile}
}

// Profile is everything that differs between runtimes. No other package knows a runtime by its name.
type Profile struct {
	Runtime Runtime
	// Title is the program's name for people, and Package its npm package.
	Title, Package string
	// Tested is the version of the program that the tests run. It is empty for a runtime that has no one program.
	Tested Version
	// Shell is set for a runtime that runs a line of the user's, which may call any model or none.
	Shell bool
	Cost  CostReport
	// HandsIn is set if a read-only run cannot be relied on to give `ry` a document. Its last message then carries the result.
	HandsIn bool
	Home    Home
	// Reports is set where that depends on the program, and so the config may say otherwise.
	Reports Report
	// Account names the program, in a runtime that has many. Each has its own holds and sessions.
	Account string

	keyVariables []string
	storedKeys   []storedKey
	// loginDue is set for a program whose processes do not take turns to renew their login. It reports whether the
	// program would renew this login as it starts.
	loginDue func(login []byte) bool
	program  func(command string) string
	// headless prepares a run that reports to p.
	headless func(spec Spec, p *progress) (invocation, dialect)
	// interactive prepares a conversation, whose system prompt is in promptFile. It is nil if the runtime holds none.
	interactive func(spec Spec, promptFile, request string) invocation
}

// CostReport says how the yard learns what a run costs.
type CostReport int

// The kinds of report.
const (
	// Tokens are reported as the run goes, and priced by the config.
	Tokens CostReport = iota
	// Capped means that the program reports dollars and keeps to Spec.MaxUSD itself, within one model request.
	Capped
	// Optional means that the program may report its cost at any time, or never.
	Optional
)

// Home is the folder in which an agent's program keeps its settings, login and sessions.
type Home struct {
	Folder string // in the user's home folder; empty if the runtime has none
	// Variable names another such folder or, with VariableIsHome, another home folder.
	Variable       string
	VariableIsHome bool
	// ParentVariable names another folder for it to be in.
	ParentVariable string
	// State is a second folder that the program must be able to write to, in XDG_STATE_HOME.
	State  string
	Beside string // a file of settings next to the folder
	// Sessions, Logins and Settings name what is inside.
	Sessions, Logins, Settings []string
	// LoginVariable names another folder for the logins, and for the locks with which the program guards their renewal.
	LoginVariable string
	// ReplacesLogin is set for a program that can store a renewed login only by renaming a new file over the old.
	ReplacesLogin bool
}

// Path is where the folder is for a user with this home folder.
func (h Home) Path(home string) string {
	if parent := os.Getenv(h.ParentVariable); parent != "" {
		return filepath.Join(parent, filepath.Base(h.Folder))
	}
	if h.VariableIsHome {
		return filepath.Join(cmp.Or(os.Getenv(h.Variable), home), h.Folder)
	}
	return cmp.Or(os.Getenv(h.Variable), filepath.Join(home, h.Folder))
}

// Choices lists the values that a file may give.
func (Runtime) Choices() (names []string) {
	for _, p := range Profiles() {
		names = append(names, string(p.Runtime))
	}
	return names
}

// Profile returns the runtime's profile, which is the zero value for an unknown one.
func (r Runtime) Profile() Profile {
	for _, p := range Profiles() {
		if p.Runtime == r {
			return p
		}
	}
	return Profile{}
}

func profileOf(r Runtime) (Profile, error) {
	if p := r.Profile(); p.Runtime != "" {
		return p, nil
	}
	return Profile{}, fmt.Errorf("agent runtime %q is not supported; set agent.runtime to one of: %s", r, strings.Join(r.Choices(), ", "))
}

// KeyVariables lists the variables that switch the runtime's billing to an API key. A shell line may call any provider.
func (p Profile) KeyVariables() []string {
	switch {
	case p.Shell:
		return AllKeyVariables()
	case p.Runtime == ACP:
		return append(AllKeyVariables(), acpKeyVariables...)
	}
	return slices.Clone(p.keyVariables)
}

// AllKeyVariables lists the variables for the API keys of every runtime.
func AllKeyVariables() (names []string) {
	for _, p := range Profiles() {
		names = append(names, p.keyVariables...)
	}
	return names
}

// Program names what must be installed for the runtime to run command.
func (p Profile) Program(command string) string {
	if p.program == nil {
		return command
	}
	return p.program(command)
}

// LoginPath is the folder that holds the logins.
func (h Home) LoginPath(home string) string { return cmp.Or(os.Getenv(h.LoginVariable), h.Path(home)) }
