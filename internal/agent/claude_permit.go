package agent

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// permit answers the permission requests of a read-only Claude Code. Claude Code's own rule for `ry` fails to match JSON
// in a here-document, `cat <<'EOF' | ry …` and variables, all of which models write.
func permit(tool string, input json.RawMessage) *claudePermission {
	if tool == "Bash" && onlyRunsRy(parseArguments(input).Command) {
		return &claudePermission{Behavior: "allow", Input: input}
	}
	return &claudePermission{Behavior: "deny", Message: claudeReadOnlyNote}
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
