package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/internal/rules/alert"
	"railyard/internal/rules/bead"
	"railyard/internal/store"
	"railyard/test/rig"
)

func TestABeadWhoseContentIsRefusedGoesBackAndLandsOnceMended(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ refs, words string }{
		"every branch":      {"refs/heads/*", "it is refused"},
		"the base, by name": {"refs/heads/main", "big.bin is refused"},
		"the base, unnamed": {"refs/heads/main", "it is refused"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			y := rig.New(t, rig.Options{Agent: rig.ByTitle})
			y.Write(filepath.Join(y.Repo, "hooks", "pre-receive"), `#!/bin/sh
				while read old new ref; do case $ref in `+c.refs+`)
					[ -z "$(git log --full-history $new -- big.bin 2>/dev/null)" ] || { echo "`+c.words+`"; exit 1; }
				esac; done`)
			big := y.Task("big", `touch small; if [ $N = 1 ]; then touch big.bin; else rm big.bin; fi; git add -A; git commit -qm Work; finish`)
			good := y.Task("good", `touch good; finish`)
			y.Ry("work", "--engines", "1")
			y.RequireBead(good, bead.Done, 0)
			y.RequireBead(big, bead.Done, 1)
			require.Contains(t, y.Starts(big)[1].Prompt, c.words)
		})
	}
}

func TestAnAgentThatCannotStartIsNoBeadsFault(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{})
	program := filepath.Join(y.Shared, "old-agent")
	y.Write(program, "#!/bin/sh\necho 'error: unknown option' >&2; exit 1\n")
	y.Configure(rig.Options{Config: fmt.Sprintf("limits: {attempts: 1}\nagent: {runtime: claude, command: %q}", program)})
	beads := []string{y.Create("one"), y.Create("two"), y.Create("three")}
	y.Exits(3, "work", "--engines", "1")
	for _, id := range beads {
		y.RequireBead(id, bead.Open, 0)
	}
	require.Len(t, y.AlertsSent(alert.AgentRefuses), 1)
	require.Contains(t, y.Ry("why", beads[0]), "unknown option")
}

func TestABeadThatAloneKeepsItsAgentFromStartingPays(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{Config: "limits: {attempts: 1}", Agent: `[ $RY_BEAD_TITLE != bad ] || { echo "bad prompt" >&2; exit 1; }; ` + rig.Finish})
	bad, good := y.Create("bad"), y.Create("good")
	y.Exits(3, "work", "--engines", "1")
	y.RequireBead(bad, bead.Blocked, 1)
	y.RequireBead(good, bead.Done, 0)
}

func TestRunsThatWorkAndThenMeetAnOutageEnd(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{Config: "limits: {attempts: 1, cycles: 2}", Agent: `echo '{"type":"usage","cost_usd":1}'; exit 75`})
	id := y.Create("unlucky")
	y.Exits(3, "work", "--engines", "1")
	require.Contains(t, y.RequireBead(id, bead.Blocked, 0).Reason, "cut short")
	require.Len(t, y.Starts(id), 2)
}

func TestWorkWaitsForARepoThatIsAway(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{Agent: `touch "$SHARED/started"; ` + rig.Await("away") + rig.Finish})
	y.Create("one")
	second := y.Create("two")
	work := y.Spawn("work", "--engines", "1")
	y.AwaitFile("started")
	require.NoError(t, os.Rename(y.Repo, y.Repo+".away"))
	y.Signal("away")
	y.Until("the repo has been tried more often than a lasting fault would be", func() bool { return len(rig.JSON[[]store.Run](y, "runs", second)) > alert.Strikes })
	require.NoError(t, os.Rename(y.Repo+".away", y.Repo))
	require.Zero(t, work.Exit(), work.Output())
	require.Len(t, y.Landings(), 2)
}

func TestAWorkspaceThatCannotBeSavedHoldsNothingElse(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{Agent: rig.ByTitle, Embedded: true})
	broken := y.Task("broken", `echo 1 > work; echo nonsense >> .git/config; echo '[' >> .git/config`)
	good := y.Task("good", `touch good; finish`)
	y.Exits(3, "work", "--engines", "1")
	require.Contains(t, y.RequireBead(broken, bead.Blocked, 0).Reason, "its workspace cannot be used")
	y.RequireBead(good, bead.Done, 0)
	backup := filepath.Join(y.Shared, "backup")
	require.Contains(t, y.Exits(0, "db", "backup", backup), broken)
	y.Ry("db", "restore", backup)
}
