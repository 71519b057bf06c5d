package agent

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
)

const claudeRefusal = "Nobody is here to approve this. You may change any file in the workspace outside .git. For a file that " +
	"counts as sensitive, use Write or Edit, or a shell command that does nothing else."

// permit answers a request for permission.
func permit(spec Spec, r claudeRequest) *claudePermission {
	switch {
	// Claude Code's own rule for `ry` fails to match JSON in a here-document, `cat <<'EOF' | ry …` and variables, all of which models write.
	case spec.ReadOnly && r.Tool == "Bash" && onlyRunsRy(parseArguments(r.Input).Command):
	case spec.ReadOnly:
		return &claudePermission{Behavior: "deny", Message: claudeReadOnlyNote}
	case !editsProjectFile(spec.Dir, r):
		return &claudePermission{Behavior: "deny", Message: claudeRefusal}
	}
	return &claudePermission{Behavior: "allow", Input: r.Input}
}

// editsProjectFile reports whether Claude Code asks only because it protects a file such as .npmrc, and that file is in
// the workspace. A request for several commands gives just one reason, and so may hide a rule of the user's.
func editsProjectFile(workspace string, r claudeRequest) bool {
	path := cmp.Or(r.Path, parseArguments(r.Input).File)
	resolved, _ := filepath.EvalSymlinks(workspace) // the CLI may name the workspace in either way
	return r.Reason == "safetyCheck" && r.Approvable && slices.ContainsFunc([]string{workspace, resolved}, func(dir string) bool {
		inside, err := filepath.Rel(dir, path)
		return err == nil && filepath.IsLocal(inside) && !slices.Contains(strings.Split(strings.ToLower(inside), "/"), ".git")
	})
}

// ryLine matches one call of ry, alone or fed by echo, printf or a
// here-document. Its groups are a here-document's marker and body.
var ryLine = sync.OnceValue(func() *regexp.Regexp {
	const (
		variable = `\$RY_[A-Z_]+`
		word     = `(?:[\w./:=,@+-]|` + variable + `|'[^']*'|"(?:[^"$\\\x60]|` + variable + `)*")+`
		words    = `(?: +` + word + `)*`
		ry       = `ry` + words
		marker   = ` *<< *('\w+'|"\w+"|\w+)`
	)
	return regexp.MustCompile(`^(?:(?:(?:echo|printf)` + words + ` *\| *)?` + ry +
		`|(?:` + ry + marker + `|cat` + marker + ` *\| *` + ry + `) *\n((?s:.*)))$`)
})

// onlyRunsRy reports whether a shell line can do nothing but call ry.
func onlyRunsRy(command string) bool {
	match := ryLine().FindStringSubmatch(strings.TrimSpace(command))
	if match == nil {
		return false
	}
	marker, body := match[1]+match[2], match[3]
	if marker == "" {
		return true
	}
	end := strings.Trim(marker, `'"`)
	if expands := end == marker; expands && strings.ContainsAny(body, "$`\\") {
		return false
	}
	// Whatever followed the marker would be another command.
	lines := strings.Split(body, "\n")
	return slices.Index(lines, end) == len(lines)-1
}
