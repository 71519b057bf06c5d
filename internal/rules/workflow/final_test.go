package workflow

import (
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/internal/rules/bead"
)

func TestAFinalMessageStatesOneVerdict(t *testing.T) {
	for final, want := range map[Final]bead.Verdict{
		"Verdict: approve\n\nAll is well.":                  Approve,
		"Step 2 is wrong.\r\n\r\n**Verdict:** `Revise`.":    Revise,
		"## Verdict\n\nrevise\n\nVerdict: revise":           Revise,
		`{"summary": "fine", "verdict": "approve"}`:         Approve,
		"```\nAPPROVE\nAll is well.\n```":                   Approve,
		"I cannot approve this.":                            "",
		"My earlier verdict, approve, was hasty.":           "",
		"Verdict: not approve":                              "",
		"Verdict: escalate":                                 "",
		"Verdict: approve\nOn reflection:\nVerdict: revise": "",
		"": "",
	} {
		got, err := final.Verdict(bead.PlanReview)
		require.Equal(t, want, got, final)
		require.Equal(t, want == "", err != nil, final)
	}
}

func TestAFinalMessageLosesOnlyAFenceAroundAllOfIt(t *testing.T) {
	require.Equal(t, "# A\n```go\nx\n```", Final("```markdown\n# A\n```go\nx\n```\n```\n").Document())
	require.Equal(t, "# A\n```\nx\n```", Final("# A\n```\nx\n```").Document())
}

func TestAPlanIsCutFromItsMessage(t *testing.T) {
	const plan = "beads:\n  - title: A\n    description: |\n      ```\n      x\n      ```\n"
	for final, want := range map[Final]string{
		plan: plan,
		"Not this:\n```yaml\nbeads: []\n```\nThis:\n```yaml\n" + plan + "```\nEnjoy.": plan,
		"ry bead import - <<'EOF'\n" + plan + "EOF":                                   plan,
		"```json\n{\n  \"beads\": []}\n```":                                           "{\n  \"beads\": []}\n",
		`[{"title": "A"}]`:                                                            `[{"title": "A"}]`,
		"I created these beads: A and B.":                                             "",
	} {
		got, found := final.Plan()
		require.Equal(t, want, got)
		require.Equal(t, want != "", found)
	}
}
