package e2e

import (
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/internal/rules/bead"
	"railyard/test/rig"
)

// inCheckout runs a script as the user.
func inCheckout(y *rig.Yard, script string) {
	y.T.Helper()
	r := y.Exec("sh", "-ec", "git config --global user.name Ann; git config --global user.email ann@example.invalid\n"+script)
	require.Zero(y.T, r.Code, r.Stdout+r.Stderr)
}

func TestAgentsAndTestsSeeWhatTheCheckoutSees(t *testing.T) {
	t.Parallel()
	for _, program := range []string{"git-lfs", "git-crypt", "ssh-keygen", "bwrap"} {
		if _, err := exec.LookPath(program); err != nil {
			t.Skip(program + " is not installed")
		}
	}
	const sees = "git describe --tags && git diff --quiet origin/main -- README && grep -q old old.bin && grep -q old vault/old && test -f lib/f"
	y := rig.New(t, rig.Options{
		Test:   sees + " && grep -q new-art new.bin",
		Config: "sandbox: true\nagent: {runtime: command, command: sh agent.sh}",
	})
	y.Write("agent.sh", sees+` && touch .env && echo new-art >new.bin && echo new-words >vault/new && git add vault && git commit -qm "Add a secret" && ry complete "$RY_BEAD" "docs [skip ci]"`)
	inCheckout(y, `git init -q ../lib; (cd ../lib; touch f; git add f; git commit -qm Lib); git -c protocol.file.allow=always submodule add -q ../lib lib
		git lfs install; git lfs track '*.bin'; echo old >old.bin
		git-crypt init; echo 'vault/** filter=git-crypt' >>.gitattributes; mkdir vault; echo old-words >vault/old
		printf '.env\nrailyard.yaml\n' >.git/info/exclude; git add -A; git commit -qm All; git tag v1; git push -q origin main v1
		ssh-keygen -q -t ed25519 -N '' -f ../key; git config gpg.format ssh; git config user.signingKey "$PWD/../key"; git config commit.gpgSign true`)
	id := y.Create("add")
	y.Ry("work")
	y.RequireBead(id, bead.Done, 0)

	inCheckout(y, `git pull -q origin main; echo "ann@example.invalid $(cat ../key.pub)" >../signers`)
	require.Equal(t, "new.bin\nvault/new", y.Git("diff", "--name-only", "v1"))
	require.Equal(t, "new-art\nnew-words\n", y.Read("new.bin")+y.Read("vault/new"))
	require.NotRegexp(t, `-words|new-art|\[skip ci]`, y.Git("-C", y.Repo, "log", "--all", "--patch", "--text", "--full-history", "--sparse", "--", ":!agent.sh"))
	require.Equal(t, "G\nG\nG", y.Git("-c", "gpg.ssh.allowedSignersFile=../signers", "log", "--format=%G?", "v1.."))

	inCheckout(y, "git-crypt lock")
	require.Contains(t, y.Exits(1, "doctor"), "git-crypt unlock")
	require.Contains(t, y.Exits(1, "work"), "git-crypt unlock")
}
