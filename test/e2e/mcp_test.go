package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"railyard/internal/rules/bead"
	"railyard/test/modelserver"
	"railyard/test/rig"
)

// assistant is a client of `ry mcp`.
type assistant struct {
	*mcp.ClientSession
	t *testing.T
}

func connect(t *testing.T, y *rig.Yard, adjust func(*exec.Cmd)) assistant {
	t.Helper()
	cmd := y.Command(context.Background(), "ry", "mcp", "--config", filepath.Join(y.Dir, "railyard.yaml"))
	adjust(cmd)
	transport := &mcp.CommandTransport{Command: cmd, TerminateDuration: rig.Patience}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), transport, nil)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, session.Close(), "it exits with 0 when its client leaves") })
	return assistant{session, t}
}

func (a assistant) call(failed bool, tool, format string, args []any) string {
	a.t.Helper()
	result, err := a.CallTool(a.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(fmt.Sprintf(format, args...))})
	require.NoError(a.t, err)
	text := result.Content[0].(*mcp.TextContent).Text
	require.Equal(a.t, failed, result.IsError, text)
	return text
}

// use calls a tool, which must succeed, with arguments in JSON.
func (a assistant) use(tool, format string, args ...any) string {
	a.t.Helper()
	return a.call(false, tool, format, args)
}

// refused returns the error of a tool that must fail.
func (a assistant) refused(tool, format string, args ...any) string {
	a.t.Helper()
	return a.call(true, tool, format, args)
}

// tools tells of each tool on offer whether it only reads.
func (a assistant) tools() map[string]bool {
	readOnly := map[string]bool{}
	for tool, err := range a.Tools(a.t.Context(), nil) {
		require.NoError(a.t, err)
		readOnly[tool.Name] = tool.Annotations.ReadOnlyHint
	}
	return readOnly
}

func TestAnAssistantPlansInspectsAndSteers(t *testing.T) {
	t.Parallel()
	options := rig.Options{Agent: `echo THE TRANSCRIPT; seq 20000 >> numbers; ` + rig.Finish, Config: "merge: {mode: manual}"}
	y := rig.New(t, options)
	a := connect(t, y, func(*exec.Cmd) {})
	tools := a.tools()
	require.True(t, tools["why"] && !tools["approve"])
	require.NotContains(t, tools, "complete")

	var created []bead.Bead
	require.NoError(t, json.Unmarshal([]byte(a.use("create_beads", `{"beads": [
		{"key": "a", "title": "Model", "acceptance": "It saves.", "priority": 0, "draft": true},
		{"title": "Page \"<b>\"", "blocked_by": ["a"], "draft": true}]}`)), &created))
	model, page := created[0].ID, created[1].ID
	require.Equal(t, `Page "<b>"`, y.RequireBead(page, bead.Draft, 0).Title)
	require.Contains(t, a.use("list_drafts", `{}`), "has no acceptance criteria")
	a.use("update_bead", `{"id": %q, "acceptance": "It shows."}`, page)
	require.Contains(t, a.use("list_drafts", `{}`), `"faults":[]`)
	require.Contains(t, a.refused("set_dependency", `{"id": %q, "blocked_by": %q}`, model, page), "cycle")
	a.use("publish_beads", `{"ids": [%q, %q]}`, model, page)
	require.Regexp(t, `^{"beads":\[{"id":"`+model+`".*"ready"[^{]*"more":false}$`, a.use("list_beads", `{"status": ["ready"]}`))
	require.Contains(t, a.use("list_beads", `{"limit": 1}`), `"more":true`)
	require.Contains(t, a.use("why", `{"id": %q}`, page), model)
	a.use("pause", `{}`)
	require.True(t, y.Status().Paused)
	a.use("resume", `{}`)

	y.Exits(3, "work", "--engines", "1")
	require.Contains(t, a.use("show_bead", `{"id": %q}`, model), `"status":"review"`)
	require.Regexp(t, `diff --git.*only its start`, a.use("show_diff", `{"id": %q}`, model))
	require.Contains(t, a.use("read_log", `{"id": %q}`, model), "THE TRANSCRIPT")
	require.Regexp(t, `"prompt":"","status":"completed"`, a.use("list_runs", `{"id": %q}`, model))
	a.use("reject", `{"id": %q, "text": "THE REASON"}`, model)
	a.use("say", `{"id": %q, "text": "THE REMARK"}`, model)
	a.use("set_dependency", `{"id": %q, "blocked_by": %q, "remove": true}`, page, model)
	a.use("update_bead", `{"id": %q, "status": "blocked", "reason": "Wait."}`, page)
	y.Exits(3, "work", "--engines", "1")
	require.Regexp(t, `(?s)THE REASON.*THE REMARK`, y.Starts(model)[1].Prompt)
	a.refused("approve", `{"id": %q, "shown": "0000000"}`, model)
	a.use("approve", `{"id": %q}`, model)
	require.Contains(t, a.use("queue", `{}`), model)
	y.Exits(3, "work", "--engines", "1")
	require.Contains(t, a.use("report", `{}`), y.RequireBead(model, bead.Done, 0).MergeCommit[:7])
	require.Contains(t, a.use("retry_bead", `{"id": %q}`, page), `"status":"ready"`)
	a.use("continue_bead", `{"id": %q, "text": "And deleting."}`, model)
	require.Len(t, rig.JSON[[]bead.Bead](y, "bead", "list", "--status", "ready"), 2)

	a.use("send_message", `{"to": "human", "subject": "THE REMINDER", "body": "Later."}`)
	require.Contains(t, a.use("inbox", `{}`), "THE REMINDER")
	for _, m := range y.Inbox() {
		a.use("acknowledge_message", `{"id": %q}`, m.ID)
	}
	require.Empty(t, y.Inbox())

	for _, bad := range [][3]string{
		{"show_bead", `{"id": "be-zzzzz"}`, "be-zzzzz"},
		{"show_bead", `{}`, "id"},
		{"list_beads", `{"status": ["stuck"]}`, "use one of"},
		{"list_beads", `{"limit": -1}`, "limit"},
		{"create_beads", `{"beads": [{"title": "Fine"}, {"title": "Odd", "type": "chore"}]}`, "chore"},
		{"publish_beads", `{"ids": []}`, "name the drafts"},
		{"update_bead", `{"id": "be-", "status": "stuck"}`, "use one of"},
		{"show_document", `{"id": "be-", "kind": "poem"}`, "use one of"},
	} {
		require.Contains(t, a.refused(bad[0], "%s", bad[1]), bad[2])
	}
	y.Write("railyard.yaml", "owner: [")
	require.Contains(t, a.refused("status", `{}`), "railyard.yaml:1")
	y.Configure(options)
	require.Contains(t, a.use("status", `{}`), `"running":false`)
}

func TestInsideARunMCPOffersOnlyThatRunsTools(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{Agent: `[ $RY_PHASE != qa ] || exec ry complete $RY_BEAD fine --verdict approve
		touch made; echo "RY_LINK=$RY_LINK" > "$SHARED/part"; mv "$SHARED/part" "$SHARED/link"; ` + rig.Await("end")})
	y.Write("plan.md", "# Overview\no\n# Subtasks\n1. Make it\n")
	id, other := y.Create("Make it", "--workflow", "simple", "--plan-file", "plan.md"), y.Create("Other", "--draft")
	work := y.Spawn("work", "--engines", "1")
	y.AwaitFile("link")
	link := y.SharedLines("link")[0]
	a := connect(t, y, func(cmd *exec.Cmd) { cmd.Env = append([]string{link, "RY_PHASE=implement", "RY_BEAD=" + id}, y.Env...) })

	for _, tool := range []string{"approve", "pause", "publish_beads", "retry_bead", "continue_bead"} {
		require.NotContains(t, a.tools(), tool)
	}
	reviewer := connect(t, y, func(cmd *exec.Cmd) { cmd.Env = append([]string{link, "RY_PHASE=qa"}, y.Env...) })
	require.NotContains(t, reviewer.tools(), "create_beads")
	unlinked := connect(t, y, func(cmd *exec.Cmd) { cmd.Dir = strings.TrimSpace(y.Ry("workspace", "path", id)) })
	require.Contains(t, unlinked.refused("pause", `{}`), "RY_LINK")

	require.Contains(t, a.refused("update_bead", `{"id": %q, "title": "Mine"}`, other), "only its own bead")
	a.refused("set_step", `{"step": 1, "status": "soon"}`)
	a.refused("put_document", `{"kind": "poem", "body": "x"}`)
	a.use("set_step", `{"step": 1, "status": "done"}`)
	a.use("put_document", `{"kind": "scratchpad", "body": "THE SCRATCH"}`)
	require.Contains(t, a.use("show_document", `{"id": %q, "kind": "scratchpad"}`, id), "THE SCRATCH")
	a.use("progress", `{"note": "THE NOTE"}`)
	a.use("say", `{"text": "THE REMARK"}`)
	a.use("complete", `{"summary": "THE SUMMARY"}`)
	y.Signal("end")
	require.Zero(t, work.Exit(), work.Output())

	require.Equal(t, []string{id}, y.Landings())
	require.Contains(t, a.refused("progress", `{"note": "Too late"}`), "has ended")
	shown := y.Ry("bead", "show", id, "--json")
	for _, part := range []string{"THE NOTE", "THE REMARK", "THE SUMMARY"} {
		require.Contains(t, shown, part)
	}
	require.Contains(t, y.Ry("step", "list", id), "done")
}

func TestClaudeCodeIsAClientOfMCP(t *testing.T) {
	t.Parallel()
	claude := modelserver.Claude(t)
	model := modelserver.Start(t,
		modelserver.Step{Tool: "mcp__railyard__create_beads", Args: json.RawMessage(`{"beads": [{"title": "Asked for", "priority": 1}]}`)},
		modelserver.Step{Tool: "mcp__railyard__list_beads"},
		modelserver.Step{Text: "It is planned."})
	y := rig.New(t, rig.Options{Env: model.Env()})
	for _, args := range [][]string{
		{"mcp", "add", "railyard", "--", "ry", "mcp", "--config", filepath.Join(y.Dir, "railyard.yaml")},
		{"-p", "Plan it.", "--permission-mode", "dontAsk", "--allowedTools", "mcp__railyard"},
	} {
		r := y.Exec(claude, args...)
		require.Zero(t, r.Code, r.Stdout+r.Stderr)
	}

	beads := rig.JSON[[]bead.Bead](y, "bead", "list")
	require.Len(t, beads, 1)
	require.Equal(t, 1, beads[0].Priority)
	asked := model.Requests()
	require.Contains(t, asked[0].Text, "Railyard runs coding agents")
	require.Contains(t, asked[2].Last, `"id":"`+beads[0].ID+`","title":"Asked for"`)
}
