package e2e

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/internal/rules/bead"
	"railyard/internal/store"
	"railyard/test/modelserver"
	"railyard/test/rig"
)

const (
	loginRequest = "add login with a JWT backend and a React page"
	loginTracks  = `
  - {name: backend, language: go, engine_slots: 1, test: "true", file_patterns: ["api/**"], conventions: {style: table-driven tests}}
  - {name: frontend, language: react, engine_slots: 1, test: "true"}`
	loginPlan = `ry bead import - <<'EOF'
beads:
  - {key: api, title: Login API, type: epic, track: backend}
  - {key: jwt, parent: api, title: Issue tokens, acceptance: A token verifies}
  - {key: ui, title: Login UI, type: epic, track: frontend}
  - {key: page, parent: ui, title: Login page, priority: 0, acceptance: It logs in, blocked_by: [jwt]}
EOF`
	// onePlan is a planner that needs no model.
	onePlan = `ry bead create --title planned --acceptance "it works"`
)

func claudePlans(claude string) string {
	return "roles: {dispatch: {runtime: claude, model: claude-planner, command: '" + claude + "'}}"
}

func TestClaudePlansTheLoginRequestAndItLandsInOrder(t *testing.T) {
	t.Parallel()
	if testing.Short() {
		t.Skip("runs Claude Code")
	}
	claude := modelserver.Claude(t)
	server := modelserver.Start(t, modelserver.Step{Shell: "cat api/main.go"}, modelserver.Step{Shell: `touch "$SHARED/written"`},
		modelserver.Step{Shell: loginPlan}, modelserver.Step{Text: "Planned."})
	y := rig.New(t, rig.Options{Tracks: loginTracks, Config: claudePlans(claude), Env: server.Env(), Files: map[string]string{"api/main.go": "package marker"}})
	earlier := y.Create("an earlier wish", "--track", "backend", "--draft")

	out := y.Ry("dispatch", loginRequest, "--yes")
	require.Regexp(t, `(?s)Login API.*└─ be-\w+  Issue tokens.*Login UI.*└─ be-\w+  Login page.*after be-\w+ Issue tokens.*Published 4 beads`, out)
	requests := server.Requests()
	for _, text := range []string{loginRequest, "table-driven tests", "api/**", earlier, "One epic per track"} {
		require.Contains(t, requests[0].Text, text)
	}
	require.Equal(t, "claude-planner", requests[0].Model)
	require.Contains(t, requests[1].Last, "package marker")
	require.NoFileExists(t, y.Shared+"/written")

	y.Ry("work")
	landed := y.Landings()
	require.Len(t, landed, 2)
	require.Equal(t, "Issue tokens", y.Bead(landed[0]).Title)
	require.Len(t, rig.JSON[[]bead.Bead](y, "bead", "list", "--type", "epic", "--status", "done"), 2)
	require.Equal(t, bead.Draft, y.Bead(earlier).Status)
}

const faultyPlanner = `[ -e scribble ] && [ -z "$(grep 'has faults' "$PROMPT")" ] && exit 9
touch scribble
case "$(sed -n 's/^request: //p' "$PROMPT")" in
mend) if grep -q "no acceptance" "$PROMPT"; then ` + onePlan + `; else ry bead create --title planned; fi ;;
vague) ry bead create --title vague ;;
cycle) echo '[{key: a, title: a, blocked_by: b}, {key: b, title: b, blocked_by: a}]' | ry bead import - ;;
track) ry bead create --title lost --track nowhere ;;
publish) cp news "$SHARED/read"; git add -A; git -c user.name=p -c user.email=p@example.invalid commit -qm scribble; git push origin HEAD:main
	` + onePlan + `; ry bead publish --all; true ;;
crash) echo "out of order" >&2; exit 1 ;;
esac`

func TestPlanWithFaultsIsHandedBackTwiceAtMost(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{Agent: faultyPlanner})
	note := y.Tell("dispatch", "style", "keep beads small")
	mended := rig.JSON[[]bead.Bead](y, "dispatch", "request: mend", "--yes")
	require.Len(t, mended, 1)
	require.Equal(t, bead.Open, mended[0].Status)
	require.Len(t, y.Starts(""), 2)
	require.Equal(t, bead.Dispatch, y.Starts("")[0].Phase)
	require.Contains(t, y.Starts("")[0].Prompt, "keep beads small")
	require.True(t, y.Thread(note)[0].Acknowledged)

	for _, c := range []struct {
		request, said string
		runs          int
	}{
		{"vague", "no acceptance criteria", 3}, {"track", "nowhere", 3}, {"cycle", "cycle", 3},
		{"nothing", "no bead was created", 3}, {"crash", "out of order", 1},
	} {
		before := len(y.Starts(""))
		r := y.Try("dispatch", "request: "+c.request, "--yes")
		require.Equal(t, 1, r.Code, c.request)
		require.Contains(t, r.Stderr, c.said)
		require.Len(t, y.Starts(""), before+c.runs, c.request)
	}
	y.PushChange("main", "echo fresh > news")
	require.Contains(t, y.Ry("dispatch", "request: publish"), "The drafts stay", "there is no terminal to ask on")
	require.Equal(t, []string{"fresh"}, y.SharedLines("read"), "the planner's checkout is current")
	require.Equal(t, "README\nnews", y.Git("-C", y.Repo, "ls-tree", "--name-only", "main"))
	counts := y.Status().Beads
	require.Equal(t, []int{2, 1}, []int{counts[bead.Draft], counts[bead.Ready]})

	require.Equal(t, 2, y.Try("dispatch", " ").Code)
	require.Equal(t, 2, y.Try("dispatch").Code)
	y.Configure(rig.Options{Config: "roles: {dispatch: {command: no-such-planner}}"})
	require.Contains(t, y.Exits(1, "dispatch", "anything"), "no-such-planner")
	require.Empty(t, y.Status().Alerts, "the planner's failure holds no engine back")
	y.Configure(rig.Options{Config: "base_branch: nowhere"})
	require.Contains(t, y.Exits(1, "dispatch", "anything"), "nowhere")
	y.Configure(rig.Options{})
	y.Ry("pause")
	require.Contains(t, y.Try("dispatch", "anything").Stderr, "paused")
}

func TestPlannersWorkSideBySideAndAnInterruptedOneKeepsItsDrafts(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{Agent: `[ "$RY_PHASE" = dispatch ] || { ` + rig.Finish + `; exit; }
pwd >> "$SHARED/checkouts"; ` + onePlan + `
if grep -q slowly "$PROMPT"; then echo $$ > "$SHARED/planner.pid"; sleep 600; fi`})
	slow := y.Spawn("dispatch", "plan slowly", "--yes")
	planner := y.AwaitPID("planner.pid")
	quick := rig.JSON[[]bead.Bead](y, "dispatch", "plan quickly", "--yes")
	require.Len(t, quick, 1)
	require.NotEqual(t, y.SharedLines("checkouts")[0], y.SharedLines("checkouts")[1])
	y.Ry("work", "--engines", "1")
	require.Equal(t, []string{quick[0].ID}, y.Landings(), "no engine takes a draft")

	require.NoError(t, slow.Process.Signal(os.Interrupt))
	require.Equal(t, 1, slow.Exit(), slow.Output())
	require.Empty(t, y.ProcessState(planner))
	_, command, found := strings.Cut(slow.Output(), "\n  ry bead publish ")
	require.True(t, found, slow.Output())
	y.Ry("bead", "publish", strings.Fields(command)[0])
	require.Equal(t, 1, y.Status().Beads[bead.Ready])
}

func TestDispatchAsksOnATerminal(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{Agent: onePlan})
	for _, keys := range [][]string{{"Enter"}, {"C-c"}, {"y", "Enter"}} {
		term := y.Terminal(`ry dispatch "plan it"`)
		term.Await("[y/N]")
		require.Zero(t, y.Status().Beads[bead.Ready])
		term.Press(keys...)
		term.Await("[exit 0]")
	}
	counts := y.Status().Beads
	require.Equal(t, []int{2, 1}, []int{counts[bead.Draft], counts[bead.Ready]})

	term := y.Terminal("ry dispatch")
	term.Await("[exit 0]")
	require.Contains(t, term.Screen(), "The drafts stay")
	y.Ry("pause")
	y.Terminal("ry dispatch").Await("the yard is paused")
}

func TestDispatchWindowStartsNothingUntilARequestIsTyped(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{Agent: `[ "$RY_PHASE" = dispatch ] || { ` + rig.Finish + `; exit; }
grep -q "please fail" "$PROMPT" && exit 7
` + onePlan + `; ry bead publish --all; true`})
	y.NeedTmux()
	y.Ry("start", "--engines", "1")
	window := y.Window("dispatch")
	require.Equal(t, "dispatch", window.Windows()[0])
	window.Await("request>")
	for i, keys := range [][]string{{"never mind", "C-c"}, {"C-d"}, {"Enter"}} {
		window.Press(keys...)
		y.Until("it asks again", func() bool { return strings.Count(window.Screen(), "request>") == i+2 })
	}
	require.Empty(t, rig.JSON[[]store.Run](y, "runs"))

	window.Press("please fail", "Enter")
	window.Await("exit status 7")
	y.Until("it asks again", func() bool { return strings.Count(window.Screen(), "request>") == 5 })
	window.Press("Up")
	y.Until("the request is recalled", func() bool { return strings.Count(window.Screen(), "request> please fail") == 2 })
	window.Press("C-u")
	pasted := "a thing\n- with " + strings.Repeat("détails ", 700) + "\n- and tests"
	window.Press("add ")
	window.Paste(pasted)
	window.Press("Enter")
	y.Until("the plan lands", func() bool { return len(y.Landings()) == 1 })
	require.Contains(t, y.Starts("")[1].Prompt, "add "+pasted)
	require.Contains(t, y.Ry("dispatch", "and another", "--yes"), "`ry status` follows the work")
}
