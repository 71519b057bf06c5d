package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/internal/rules/bead"
	"railyard/test/modelserver"
	"railyard/test/rig"
)

func TestThePromptHoldsAllThatTheAgentNeeds(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{Agent: rig.ByTitle, Tracks: `[{name: api, test: "true", system_prompt: You love Go., conventions: {style: table-driven tests}}]`})
	long := strings.Repeat("A long brief. ", 7500) + "THE TASK"
	own, inherited := y.Task("own", rig.Finish), y.Task("inherited", rig.Finish, "--priority", "4")
	dropped := y.Create("dropped")
	epic := y.Create("epic", "--type", "epic", "--blocked-by", inherited, "--blocked-by", own)
	feature := y.Create("feature", "--parent", epic, "--description", "THE WHOLE")
	id := y.Task("leaf", `case $N in
		1) ry progress $RY_BEAD "OLDER NOTE"; touch a; git add a; git commit -qm "MY COMMIT" ;;
		2) ry progress $RY_BEAD "NEWER NOTE"; echo THE CRASH >&2; exit 1 ;;
		3) finish ;;
	esac`, "--parent", feature, "--blocked-by", own, "--blocked-by", dropped, "--priority", "0",
		"--description", long, "--design-notes", "THE DESIGN", "--acceptance", "THE PROOF")
	y.Ry("bead", "update", dropped, "--status", "cancelled")
	y.Ry("message", "send", "--to", id, "--subject", "THE HINT", "--body", "use a map")
	require.Contains(t, y.Ry("why", id), "it belongs to "+epic+", which is blocked by "+inherited)
	y.Ry("work", "--engines", "1")

	require.Equal(t, []string{own, inherited, id}, y.Landings(), "the epic's blocker held back its grandchild")
	require.Len(t, y.Starts(""), 5, "no container was claimed")
	y.RequireBead(epic, bead.Done, 0)
	first, last := y.Starts(id)[0].Prompt, y.Starts(id)[2].Prompt
	for _, part := range []string{
		"You love Go.", "table-driven tests", long, "THE DESIGN", "THE PROOF", "THE WHOLE", "THE HINT", "use a map",
		"did inherited", y.Bead(own).MergeCommit, dropped + " (dropped) was cancelled",
		"ry complete " + id, "ry progress " + id, "--status blocked", "ry bead create --parent " + id,
	} {
		require.Contains(t, first, part)
	}
	require.Equal(t, 1, strings.Count(first, "did own"))
	require.Regexp(t, `(?s)last attempt failed.*THE CRASH.*NEWER NOTE.*OLDER NOTE.*MY COMMIT`, last)
	require.Contains(t, last, "Message from human: THE HINT", "a delivered message stays as a note")
	require.Equal(t, 1, strings.Count(last, "THE HINT"), "it is not delivered again")
}

func TestHowARunEndsDecidesWhatItsBeadSpends(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{Agent: rig.ByTitle, Config: "limits: {attempts: 2, cycles: 2}"})
	cases := []struct {
		title, script    string
		status           bead.Status
		attempts, starts int
		flags            []string
	}{
		{"cycles", `if [ $N = 1 ]; then touch kept; else [ -e kept ] && finish; fi`, bead.Done, 0, 2, nil},
		{"fails once", `[ $N = 2 ] || exit 1; touch once; finish`, bead.Done, 1, 2, nil},
		{"fails always", `exit 1`, bead.Blocked, 2, 2, nil},
		{"fails after completing", `touch after; finish; exit 1`, bead.Done, 0, 1, nil},
		{"provider down", `[ $N = 2 ] || exit 75; touch down; finish`, bead.Done, 0, 2, nil},
		{"changes nothing", `finish 2> "$SHARED/refusal"; true`, bead.Blocked, 2, 4, nil},
		{"needs no change", `finish --no-change`, bead.Done, 0, 1, nil},
		{"spike", `finish`, bead.Done, 0, 1, []string{"--type", "spike"}},
	}
	var ids []string
	for _, c := range cases {
		ids = append(ids, y.Task(c.title, c.script, c.flags...))
	}
	y.Exits(3, "work", "--engines", "2")

	for i, c := range cases {
		y.RequireBead(ids[i], c.status, c.attempts)
		require.Len(t, y.Starts(ids[i]), c.starts, c.title)
	}
	require.Len(t, y.Landings(), 4)
	require.Contains(t, y.SharedLines("refusal")[0], "--no-change")
}

func TestAnAgentSplitsItsWorkAndAsksForHelp(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{Agent: rig.ByTitle})
	y.Write(filepath.Join(y.Shared, "part.sh"), "touch part; finish")
	large := y.Task("large", `if [ $N = 1 ]; then touch begun; ry bead create --parent $RY_BEAD --title part; finish; else cat begun part && finish; fi`)
	unsure := y.Task("unsure", `if [ $N = 1 ]; then echo draft > draft; ry bead update $RY_BEAD --status blocked --reason "red or blue?"; else finish; fi`)
	y.Exits(3, "work", "--engines", "1")

	part := rig.JSON[[]bead.Bead](y, "bead", "list", "--status", "done")[1].ID
	require.Equal(t, []string{part, large}, y.Landings())
	y.RequireBead(large, bead.Done, 0)
	require.Regexp(t, `(?s)Its children.*did part`, y.Starts(large)[1].Prompt)
	require.Contains(t, y.RequireBead(unsure, bead.Blocked, 0).Reason, "red or blue?")
	require.Contains(t, y.Ry("inbox"), "red or blue?")

	y.Ry("bead", "retry", unsure, "--note", "blue, please")
	y.Ry("work", "--engines", "1")
	require.Contains(t, y.Starts(unsure)[1].Prompt, "blue, please")
	require.Equal(t, "draft\n", y.Landed("draft"))
}

func TestSetupProvidesWhatGitIgnoresToAgentsAndMergeTests(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{
		Agent: rig.ByTitle, Files: map[string]string{".gitignore": ".env\n", "manifest": "good\n"},
		Tracks: `[{name: main, test: 'grep -q KEY .env && [ -e deps/lib ]',
			setup: 'cp "$RY_CHECKOUT/.env" . && mkdir -p deps && touch deps/lib && { grep -q good manifest || { echo BAD MANIFEST; false; }; }'}]`,
	})
	y.Write(".env", "KEY=1\n")
	id := y.Task("change", `cat .env deps/lib || exit; if [ $N = 1 ]; then echo bad > manifest; else echo good too > manifest; fi; git add -A; finish`)
	y.Ry("work", "--engines", "1")

	y.RequireBead(id, bead.Done, 1)
	require.Regexp(t, `(?s)Setup fails on this branch.*BAD MANIFEST`, y.Starts(id)[1].Prompt)
	require.Equal(t, ".gitignore\nREADME\nmanifest", y.Git("-C", y.Repo, "ls-tree", "--name-only", "main"))
}

func TestClaudeCodeTakesABeadFromStartToALandedCommit(t *testing.T) {
	t.Parallel()
	if testing.Short() {
		t.Skip("heavy: run without -short")
	}
	claude := modelserver.Claude(t)
	model := modelserver.Start(t,
		modelserver.Step{Text: "I will write the greeting.", Shell: "echo hello > greeting"},
		modelserver.Step{Shell: `ry complete "$RY_BEAD" "Greet the user"`},
		modelserver.Step{Text: "Done."})
	y := rig.New(t, rig.Options{Test: "grep hello greeting", Env: model.Env(), Config: fmt.Sprintf("agent: {runtime: claude, command: %q}", claude)})
	y.NeedTmux()
	id := y.Create("Add a greeting", "--description", "Say hello in a file.")
	y.Ry("start", "--engines", "1")
	y.Ry("wait")

	require.Equal(t, []string{id}, y.Landings())
	require.Equal(t, "hello\n", y.Landed("greeting"))
	require.Contains(t, y.Git("-C", y.Repo, "log", "-1", "--format=%b"), "Greet the user")
	require.Contains(t, model.Requests()[0].Text, "Say hello in a file.")
	require.Contains(t, y.Ry("logs", id), "I will write the greeting.")
	require.Positive(t, *y.RequireBead(id, bead.Done, 0).CostUSD)
}
