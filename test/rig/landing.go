package rig

import (
	"path/filepath"
	"strings"

	"github.com/stretchr/testify/require"

	"railyard/internal/rules/alert"
	"railyard/internal/rules/bead"
)

// ByTitle is an agent that runs the script which Task stored under its bead's title.
// There, $N counts the bead's starts from 1, and `finish` completes it.
const ByTitle = `N=$(grep -c "^$RY_BEAD " "$SHARED/starts")
finish() { ry complete "$RY_BEAD" "did $RY_BEAD_TITLE" "$@"; }
. "$SHARED/$RY_BEAD_TITLE.sh"`

// Task makes a bead with a script of its own, for the agent ByTitle.
func (y *Yard) Task(title, script string, flags ...string) string {
	y.T.Helper()
	y.Write(filepath.Join(y.Shared, title+".sh"), script+"\n")
	return y.Create(title, flags...)
}

// PushChange is someone else's work: it runs a script on the base in a clone, and pushes the result to a branch.
func (y *Yard) PushChange(branch, script string) {
	y.T.Helper()
	y.must("sh", "-ec", `cd "$(mktemp -d "$SHARED/clone.XXXXXX")"; git clone -q -b "$2" "$1" .
		(`+script+`)
		git add -A; git -c user.name=other -c user.email=other@example.invalid commit -qm "By hand"
		git push -q origin "HEAD:refs/heads/$3"`, "sh", y.Repo, y.Branch, branch)
}

// HandIn puts a new bead in the merge queue without an engine: a script's change is pushed to its branch, and finished by hand.
func (y *Yard) HandIn(title, script string, flags ...string) string {
	y.T.Helper()
	b := JSON[bead.Bead](y, append([]string{"bead", "create", "--title", title}, flags...)...)
	y.PushChange(b.Branch, script)
	require.Equal(y.T, bead.Merging, JSON[bead.Bead](y, "complete", b.ID, "did "+title).Status)
	return b.ID
}

// Exits runs `ry`, which must end with that code, and returns all that it printed.
func (y *Yard) Exits(code int, args ...string) string {
	y.T.Helper()
	r := y.Try(args...)
	require.Equal(y.T, code, r.Code, "ry %q\n%s%s", args, r.Stdout, r.Stderr)
	return r.Stdout + r.Stderr
}

// SharedLines returns the lines that scripts have written to a file in $SHARED.
func (y *Yard) SharedLines(name string) []string {
	return strings.FieldsFunc(y.Read(filepath.Join(y.Shared, name)), func(r rune) bool { return r == '\n' })
}

// AlertsSent lists the bodies of the person's unread alerts of one kind.
func (y *Yard) AlertsSent(kind alert.Kind) (bodies []string) {
	y.T.Helper()
	for _, m := range y.Inbox() {
		if m.Subject == "alert: "+string(kind) {
			bodies = append(bodies, m.Body)
		}
	}
	return bodies
}

// RequireBead requires a bead to have a status and to have spent that many attempts.
func (y *Yard) RequireBead(id string, status bead.Status, attempts int) bead.Bead {
	y.T.Helper()
	b := y.Bead(id)
	require.Equal(y.T, []any{status, attempts}, []any{b.Status, b.Attempts}, "%s (%s): %s", id, b.Title, b.Reason)
	return b
}
