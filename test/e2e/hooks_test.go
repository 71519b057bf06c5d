package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/internal/rules/bead"
	"railyard/test/rig"
)

const (
	// preCommit refuses a staged TODO, and reformats and stages what it lets through.
	preCommit = `[ -z "$CI" ] || exit 0
git diff --cached --name-only > "$SHARED/staged"
if git diff --cached -- '*.txt' | grep -q '^+.*TODO'; then echo "no TODO, please"; exit 1; fi
for file in $(git diff --cached --name-only -- '*.txt'); do tr a-z A-Z < "$file" > litter; cat litter > "$file"; git add "$file"; done
`
	commitMsg = `cp "$1" "$SHARED/message"; head -1 "$1" | grep -q '^feat: ' || { echo "say feat:"; exit 1; }` + "\n"
	shebang   = "#!/bin/sh\n"
)

func TestTheRepositorysHooksJudgeTheChangeAndItsMessage(t *testing.T) {
	t.Parallel()
	tracked := map[string]string{"hooks/pre-commit": shebang + `. "$(dirname "$0")/rules"`, "hooks/rules": preCommit, "hooks/commit-msg": shebang + commitMsg}
	for name, c := range map[string]struct {
		files   map[string]string
		install func(y *rig.Yard)
		tamper  string
	}{
		"in .git/hooks": {files: tracked, tamper: "echo true > hooks/commit-msg", install: func(y *rig.Yard) {
			y.Write(".git/hooks/pre-commit", tracked["hooks/pre-commit"])
			y.Write(".git/hooks/rules", preCommit)
			require.NoError(t, os.Symlink("../../hooks/commit-msg", filepath.Join(y.Dir, ".git/hooks/commit-msg")))
		}},
		"by core.hooksPath": {files: tracked, tamper: "echo true > hooks/rules; rm hooks/commit-msg", install: func(y *rig.Yard) { y.Git("config", "core.hooksPath", "hooks") }},
		"from husky": {
			files: map[string]string{
				".husky/pre-commit": `. "$(dirname -- "$0")/_/husky.sh"` + "\nlint", ".husky/commit-msg": commitMsg,
				"node_modules/.bin/lint": shebang + preCommit,
			},
			install: func(y *rig.Yard) { y.Git("config", "core.hooksPath", ".husky/_") },
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			y := rig.New(t, rig.Options{Agent: rig.ByTitle, Config: "merge: {hooks: true}", Files: c.files})
			c.install(y)
			require.Regexp(t, "each change must pass .*pre-commit and .*commit-msg", y.Try("doctor").Stdout)
			id := y.Task("work", "echo TODO > one.txt; git add one.txt; git commit -qm wip; echo two > two.txt\n"+c.tamper+"\n"+
				refused("files")+"echo one > one.txt\n"+refused("wording")+`finish --subject "feat: count"; git log --format=%s > "$SHARED/log"`)
			y.Ry("work", "--engines", "1")

			y.RequireBead(id, bead.Done, 0)
			require.Contains(t, y.Starts(id)[0].Prompt, "## How this project words its commits\n\n- Start\n")
			require.Contains(t, answer(y, "files"), "no TODO, please")
			require.Contains(t, answer(y, "wording"), "say feat:")
			require.Contains(t, answer(y, "staged"), "one.txt\ntwo.txt\n")
			require.Equal(t, "wip\nStart\n", answer(y, "log"))
			require.Equal(t, "ONE\nTWO\n", y.Landed("one.txt")+y.Landed("two.txt")+y.Landed("litter")+y.Landed(".husky/_/.gitignore"))
			require.Contains(t, answer(y, "message"), "feat: count\n\ndid work\n\nBead: "+id)
		})
	}
}
