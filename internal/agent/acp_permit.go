package agent

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/coder/acp-go-sdk"
)

const acpReadOnlyRule = "This run is read-only. You can read and search the files of the workspace, and run one `ry` command at a time. Anything else is refused."

// permit answers a request for permission. shortened says that the request was too long to be read whole.
func (c *acpClient) permit(m rpcMessage, shortened bool) []Event {
	var request acp.RequestPermissionRequest
	if err := json.Unmarshal(m.Params, &request); err != nil {
		return c.broken(fmt.Sprintf("its request for permission cannot be read: %v", err))
	}
	call := c.learn(request.ToolCall)
	args := call.args
	_ = json.Unmarshal(valueOf(request.ToolCall.RawInput), &args) // these may be longer than what is remembered
	events := c.show(request.ToolCall.ToolCallId, call)

	wanted := []acp.PermissionOptionKind{acp.PermissionOptionKindAllowOnce, acp.PermissionOptionKindAllowAlways}
	if why := c.objection(call, args, shortened); why != "" {
		wanted = []acp.PermissionOptionKind{acp.PermissionOptionKindRejectOnce}
		call.refused, c.refusal = true, fmt.Sprintf("`%s` was refused, because %s. %s", call.summary(), why, acpReadOnlyRule)
		events = append(events, Event{Kind: Other, Text: c.refusal, Failed: true})
	}
	if c.cancelled {
		wanted = nil
	}
	c.peer.send(rpcOutgoing{ID: m.ID, Result: acp.RequestPermissionResponse{Outcome: choose(request.Options, wanted)}})
	return events
}

// choose picks the first of the wanted kinds that is on offer. Without one the request is cancelled, which refuses it too.
func choose(options []acp.PermissionOption, wanted []acp.PermissionOptionKind) acp.RequestPermissionOutcome {
	for _, kind := range wanted {
		if i := slices.IndexFunc(options, func(o acp.PermissionOption) bool { return o.Kind == kind }); i >= 0 {
			return acp.NewRequestPermissionOutcomeSelected(options[i].OptionId)
		}
	}
	return acp.NewRequestPermissionOutcomeCancelled()
}

// objection says why a call may not be made, or is empty.
func (c *acpClient) objection(call *acpCall, args acpArguments, shortened bool) string {
	if !c.spec.ReadOnly {
		return ""
	}
	for _, path := range []string{args.location, args.Path, args.FilePath, args.File} {
		if path != "" && !c.inWorkspace(path) {
			return summary(path) + " is outside the workspace"
		}
	}
	switch {
	case shortened:
		return "the request is over 1 MB"
	case call.kind == acp.ToolKindRead, call.kind == acp.ToolKindSearch, call.kind == acp.ToolKindThink,
		call.kind == acp.ToolKindExecute && onlyRunsRy(args.Command),
		call.kind == acp.ToolKindFetch && c.spec.Explores,
		call.kind == acp.ToolKindOther && c.namesServer(call.title):
		return ""
	}
	return "it is more than reading"
}

// namesServer reports whether a title is that of a tool of one of the run's MCP servers, such as docs_search.
func (c *acpClient) namesServer(title string) bool {
	return slices.ContainsFunc(c.spec.MCP, func(s MCPServer) bool {
		tool, found := strings.CutPrefix(title, s.Name)
		return found && strings.IndexAny(tool, "_-/") == 0
	})
}

// inWorkspace follows links. A path that does not exist holds nothing to read, so it is judged as written.
func (c *acpClient) inWorkspace(path string) bool {
	dir, _ := filepath.Abs(c.spec.Dir)
	if strings.HasPrefix(path, "~") {
		return false
	}
	if !filepath.IsAbs(path) {
		path = dir + string(filepath.Separator) + path
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	resolved, _ := filepath.EvalSymlinks(dir)
	return slices.ContainsFunc([]string{dir, resolved}, func(root string) bool {
		relative, err := filepath.Rel(root, path)
		return err == nil && filepath.IsLocal(relative)
	})
}
