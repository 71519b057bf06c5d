package e2e

import (
	"os"
	"slices"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/internal/rules/bead"
	"railyard/internal/store"
	"railyard/test/modelserver"
	"railyard/test/rig"
)

const supervised = "limits: {attempts: 1}\nroles: {supervisor: {enabled: true}}"

const triagedAgent = `case "$RY_PHASE $RY_BEAD_TITLE" in
"supervise hint" | "supervise hopeless") ry bead retry "$RY_BEAD" --note "try the side door" ;;
"supervise large") ry bead create --parent "$RY_BEAD" --title part ;;
"supervise access")
	for forbidden in complete approve switch; do ry $forbidden "$RY_BEAD" && touch "$SHARED/overreach"; done
	ry bead update "$RY_BEAD" --status done && touch "$SHARED/overreach"
	ry message send --to human --subject "needs a key" --body "the vault is locked" ;;
"supervise crash") exit 9 ;;
*) if [ "$RY_BEAD_TITLE" = part ] || [ "$RY_BEAD_TITLE" = large -a -n "$(grep -lx part ./*.txt)" ] ||
	{ [ "$RY_BEAD_TITLE" = hint ] && grep -q "side door" "$PROMPT"; }; then
	` + rig.Finish + `
else echo knock >> "$RY_BEAD.tried"; echo "the front door is shut"; exit 1; fi ;;
esac`

func TestSupervisorRetriesOnceSplitsOrEscalates(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{Agent: triagedAgent, Config: supervised})
	hint, large, hopeless, access, crash := y.Create("hint"), y.Create("large"), y.Create("hopeless"), y.Create("access"), y.Create("crash")
	require.Equal(t, 3, y.Try("work", "--engines", "1").Code)

	again := []bead.Phase{bead.Implement, bead.Supervise, bead.Implement}
	for id, want := range map[string][]bead.Phase{hint: again, large: again, hopeless: again, access: again[:2], crash: again[:2]} {
		var phases []bead.Phase
		for _, start := range y.Starts(id) {
			phases = append(phases, start.Phase)
		}
		require.Equal(t, want, phases, id)
	}
	require.Contains(t, y.Starts(hint)[1].Prompt, "the front door is shut")
	part := rig.JSON[[]bead.Bead](y, "bead", "list", "--status", "done")
	require.Len(t, part, 3)
	require.Subset(t, y.Landings(), []string{hint, large})
	require.NoFileExists(t, y.Shared+"/overreach")

	told := map[string]string{}
	for _, m := range y.Inbox() {
		require.NotContains(t, told, m.Bead, "one message for each bead")
		told[m.Bead] = m.Body
	}
	require.Len(t, told, 3)
	require.Contains(t, told[hopeless], "the front door is shut")
	require.Equal(t, "the vault is locked", told[access])
	require.Contains(t, told[crash], "The supervisor's run failed")
}

const answeringAgent = `case "$RY_PHASE $RY_BEAD" in
implement*) ry message send --to yardmaster --subject help --body "which port?"; exit 1 ;;
"supervise be-"*) echo $$ > "$SHARED/triage.pid"; sleep 600 ;;
*) if grep -q "and then" "$PROMPT"; then ry message reply "$(grep -o 'msg-[0-9a-f]*' "$PROMPT" | head -1)" --body "nothing more"
	elif mkdir "$SHARED/outage"; then exit 75
	else echo "all is well"; fi ;;
esac`

func TestSupervisorAnswersAPersonUnlessItIsOff(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{Agent: answeringAgent})
	master := y.Spawn("yardmaster")
	answerTo := func(id string, messages int) (last store.Message) {
		y.Until(id+" is answered", func() bool {
			thread := y.Thread(id)
			last = thread[len(thread)-1]
			return len(thread) == messages
		})
		require.Equal(t, "yardmaster", last.From)
		return last
	}
	require.Contains(t, answerTo(y.Tell("yardmaster", "hello", ""), 2).Body, "The supervisor is off")
	require.Empty(t, y.Starts(""))

	y.Configure(rig.Options{Config: supervised})
	y.Ry("pause")
	question := y.Tell("yardmaster", "status", "how is it going?")
	y.Ry("resume")
	answer := answerTo(question, 2)
	require.Equal(t, "all is well", answer.Body, "it waits out a pause and an outage")
	y.Ry("message", "reply", answer.ID, "--body", "and then?")
	require.Equal(t, "nothing more", answerTo(question, 4).Body)
	require.Contains(t, y.Starts("")[2].Prompt, "how is it going?")

	id := y.Create("job")
	y.Spawn("engine", "start")
	supervisor := y.AwaitPID("triage.pid")
	for _, order := range []string{"pause", "resume"} {
		y.Ry(order)
		y.Until("the supervisor obeys "+order, func() bool { return (y.ProcessState(supervisor) == "T") == (order == "pause") })
	}
	require.NoError(t, master.Process.Signal(syscall.SIGKILL))
	master.Exit()
	y.Spawn("yardmaster")
	y.Until("the person hears of the lost run", func() bool {
		return slices.ContainsFunc(y.Inbox(), func(m store.Message) bool { return m.Subject == "blocked: "+id })
	})
	require.Len(t, y.Starts(id), 2, "one supervisor's run for each event")
	require.True(t, slices.ContainsFunc(y.Inbox(), func(m store.Message) bool { return m.From == id && m.Body == "which port?" }))

	require.NoError(t, os.Rename(y.Repo, y.Repo+".away"))
	require.Contains(t, answerTo(y.Tell("yardmaster", "hello", ""), 2).Body, "The supervisor could not run")
	require.NoError(t, os.Rename(y.Repo+".away", y.Repo))

	y.Configure(rig.Options{Config: "roles: {supervisor: {enabled: true, command: no-such-program}}"})
	require.Contains(t, answerTo(y.Tell("yardmaster", "hello", ""), 2).Body, "The supervisor could not run")
}

func TestClaudeSupervisesByDefaultAndCanOnlyAdvise(t *testing.T) {
	t.Parallel()
	if testing.Short() {
		t.Skip("runs Claude Code")
	}
	claude := modelserver.Claude(t)
	steps := []modelserver.Step{
		{Shell: `ry logs "$RY_BEAD"`}, {Shell: "git push origin HEAD:refs/heads/waived"}, {Shell: `ry complete "$RY_BEAD" waived`},
		{Shell: `ry bead retry "$RY_BEAD" --note "try the side door"`}, {Text: "Retried."},
	}
	server := modelserver.Start(t, steps...)
	y := rig.New(t, rig.Options{
		Agent: `grep -q "side door" "$PROMPT" || { echo "the front door is shut"; exit 1; }; ` + rig.Finish, Env: server.Env(),
		Config: "limits: {attempts: 1}\nroles: {supervisor: {runtime: claude, model: claude-judge, command: '" + claude + "'}}",
	})
	id := y.Create("job")
	y.Ry("work", "--engines", "1")

	require.Equal(t, []string{id}, y.Landings())
	require.Empty(t, y.Git("-C", y.Repo, "branch", "--list", "waived"))
	requests := server.Requests()
	require.Len(t, requests, len(steps))
	require.Equal(t, "claude-judge", requests[0].Model)
	require.Contains(t, requests[1].Last, "the front door is shut")
	require.Len(t, y.Starts(id), 2)
	require.Empty(t, y.Inbox())
}
