package repo

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
)

// setting is one line of git configuration.
type setting struct{ key, value string }

// dropped lists variables that would point git at another repository or change
// how it reads its arguments. A git hook that calls ry has several of them set.
var dropped = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY",
	"GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH", "GIT_NAMESPACE", "GIT_PREFIX",
	"GIT_IMPLICIT_WORK_TREE", "GIT_GRAFT_FILE", "GIT_SHALLOW_FILE", "GIT_REPLACE_REF_BASE",
	"GIT_CONFIG", "GIT_CONFIG_PARAMETERS", "GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE", "GIT_REFLOG_ACTION",
	"GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS", "GPG_TTY",
}

// unattended keeps git, ssh and credential managers from asking anything.
var unattended = []string{
	"LC_ALL=C", "GIT_TERMINAL_PROMPT=0", "GIT_ASKPASS=", "SSH_ASKPASS_REQUIRE=never",
	"GCM_INTERACTIVE=never", "GIT_EDITOR=true", "GIT_OPTIONAL_LOCKS=0",
}

// overrides switch off whatever in the user's configuration would run programs,
// start daemons or widen a command. Git does not pass them to the far end of a
// push, so the repo's own receive hooks still run.
var overrides = []setting{
	{"gc.auto", "0"},
	{"maintenance.auto", "false"},
	{"core.hooksPath", os.DevNull},
	{"core.fsmonitor", "false"},
	{"submodule.recurse", "false"},
	{"color.ui", "false"},
	{"log.showSignature", "false"},
	{"merge.verifySignatures", "false"},
}

// environ passes settings as variables, which unlike arguments are hidden from
// other users: they may hold credentials.
func (g git) environ() []string {
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(dropped, name)
	})
	env = slices.Concat(env, unattended, g.env)
	if g.gitDir != "" {
		env = append(env, "GIT_DIR="+g.gitDir)
	}
	n, _ := strconv.Atoi(os.Getenv("GIT_CONFIG_COUNT")) // unset is none
	for _, s := range slices.Concat(overrides, g.config) {
		env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", n, s.key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", n, s.value))
		n++
	}
	return append(env, "GIT_CONFIG_COUNT="+strconv.Itoa(n))
}
