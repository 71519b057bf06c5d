package e2e

import (
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/internal/rules/review"
	"railyard/test/rig"
)

func TestAnAssistantCommentsOnLines(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{})
	id := y.HandIn("list", "seq 3 > list")
	a := connect(t, y, func(*exec.Cmd) {})
	require.Contains(t, a.use("add_comment", `{"id": %q, "path": "list", "line": 2, "end_line": 3, "text": "Too many"}`, id), `"code":"2\n3"`)
	require.Contains(t, a.refused("add_comment", `{"id": %q, "path": "list", "line": 0, "text": "None"}`, id), "counted from 1")
	a.use("add_comment", `{"id": %q, "path": "list", "line": 1, "text": "Never mind"}`, id)
	comments := rig.JSON[[]review.Comment](y, "comment", "list", id)
	a.use("edit_comment", `{"comment": %q, "text": "Far too many"}`, comments[0].ID)
	a.use("remove_comment", `{"comment": %q}`, comments[1].ID)

	require.Contains(t, a.use("reject", `{"id": %q, "shown": %q}`, id, comments[0].Commit), "address the 1 line comment")
	require.Contains(t, a.use("list_comments", `{"id": %q}`, id), `"text":"Far too many","sent_to":"`+id)
	require.Equal(t, `""`, a.use("show_diff", `{"id": %q, "since_review": true}`, id))
}
