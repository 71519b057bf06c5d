package workflow

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/internal/rules/bead"
)

// walk takes a bead to its end with these verdicts, approves every gate, and returns its route.
func walk(t *testing.T, b bead.Bead, gates []bead.Gate, given string) string {
	t.Helper()
	var route []string
	left := strings.Fields(given)
	for m := (Move{Phase: First(&b)}); ; {
		switch {
		case m.Merge || m.Escalate != "":
			require.Empty(t, left)
			return strings.Join(append(route, map[bool]string{true: "merge", false: "escalate"}[m.Merge]), " ")
		case m.Gate != "":
			route, b.Gate = append(route, "("+string(m.Gate)+")"), m.Gate
			require.Equal(t, bead.Phase(m.Gate), Rejected(&b))
			m = Approved(&b)
		default:
			route, b.Phase = append(route, string(m.Phase)), m.Phase
			require.Contains(t, Phases(&b), b.Phase)
			if Judges(b.Phase) {
				var err error
				b.Verdict, err = ParseVerdict(b.Phase, left[0])
				require.NoError(t, err)
				left = left[1:]
			}
			m = Advance(&b, gates)
		}
	}
}

func TestEveryRoute(t *testing.T) {
	both := []bead.Gate{bead.GateResearch, bead.GatePlan}
	for _, c := range []struct {
		workflow       bead.Workflow
		flow           bead.Flow
		gates          []bead.Gate
		verdicts, want string
	}{
		{workflow: bead.Direct, gates: both, want: "implement merge"},
		{workflow: bead.Simple, verdicts: "Approve", want: "research plan implement qa merge"},
		{workflow: bead.Simple, gates: both, verdicts: "approve", want: "research (research) plan (plan) implement qa merge"},
		{workflow: bead.Simple, verdicts: "escalate", want: "research plan implement qa escalate"},
		{workflow: bead.Simple, verdicts: "implement implement implement", want: "research plan implement qa implement qa implement qa escalate"},
		{workflow: bead.Simple, verdicts: "plan plan plan", want: "research plan implement qa plan implement qa plan implement qa escalate"},
		{workflow: bead.Simple, verdicts: "research research research", want: "research plan implement qa research plan implement qa research plan implement qa escalate"},
		{workflow: bead.Simple, verdicts: "implement implement plan approve", want: "research plan implement qa implement qa implement qa plan implement qa merge"},
		{workflow: bead.Complex, verdicts: "approve approve", want: "research plan plan-review implement qa merge"},
		{workflow: bead.Complex, gates: both, verdicts: "approve approve", want: "research (research) plan plan-review (plan) implement qa merge"},
		{workflow: bead.Complex, gates: both, verdicts: "revise approve", want: "research (research) plan plan-review plan (plan) implement qa merge"},
		{workflow: bead.Complex, verdicts: "approve plan approve", want: "research plan plan-review implement qa plan implement qa merge"},
		{workflow: bead.Auto, verdicts: "simple approve", want: "research decide plan implement qa merge"},
		{workflow: bead.Auto, gates: both, verdicts: "complex approve approve", want: "research (research) decide plan plan-review (plan) implement qa merge"},
		{workflow: bead.Auto, verdicts: "simple research approve", want: "research decide plan implement qa research plan implement qa merge"},
		{workflow: bead.Simple, flow: bead.Flow{OwnResearch: true}, gates: both, verdicts: "approve", want: "plan (plan) implement qa merge"},
		{workflow: bead.Auto, flow: bead.Flow{OwnResearch: true}, verdicts: "simple approve", want: "decide plan implement qa merge"},
		{workflow: bead.Simple, flow: bead.Flow{OwnPlan: true}, gates: both, verdicts: "approve", want: "implement qa merge"},
		{workflow: bead.Complex, flow: bead.Flow{OwnPlan: true}, verdicts: "revise approve", want: "plan-review plan implement qa merge"},
	} {
		require.Equal(t, c.want, walk(t, bead.Bead{Workflow: c.workflow, Inner: bead.Inner{Flow: c.flow}}, c.gates, c.verdicts))
	}
}

func TestTheMergeGateLeadsOnOrBackToImplement(t *testing.T) {
	b := &bead.Bead{Workflow: bead.Simple, Phase: bead.QA, Gate: bead.GateMerge}
	require.Equal(t, Move{Merge: true}, Approved(b))
	require.Equal(t, bead.Implement, Rejected(b))
}

func TestAPhaseTakesOnlyItsOwnVerdicts(t *testing.T) {
	for _, phase := range bead.Phases {
		for _, verdict := range []bead.Verdict{"", Simple, Approve, Revise, ToPlan, "yes"} {
			_, err := ParseVerdict(phase, string(verdict))
			require.Equal(t, slices.Contains(verdicts[phase], verdict) || verdict == "" && !Judges(phase), err == nil, "%s %s", phase, verdict)
		}
	}
	_, err := ParseVerdict(bead.Decide, "")
	require.EqualError(t, err, "the decide phase needs --verdict, one of [simple complex]")
}

func TestARemarkIsForTheRolesThatItMentions(t *testing.T) {
	for remark, want := range map[string][]bead.Phase{
		"use Redis":                          bead.Phases,
		"write to ops@planner.example":       bead.Phases,
		"@Planner, keep it small":            {bead.Decide, bead.Plan},
		"(@DEVELOPER and @reviewer): hurry":  {bead.PlanReview, bead.Implement, bead.QA},
		"@researcher: the @planners' choice": {bead.Research},
	} {
		got := slices.DeleteFunc(slices.Clone(bead.Phases), func(p bead.Phase) bool { return !Addresses(remark, p) })
		require.Equal(t, want, got, remark)
	}
}

func TestARemarkIsReadOnlyByARunThatIsStillToCome(t *testing.T) {
	atPlanGate := &bead.Bead{Workflow: bead.Simple, Phase: bead.Plan, Status: bead.Review, Gate: bead.GatePlan}
	require.True(t, WillBeRead("@reviewer be strict", atPlanGate))
	require.False(t, WillBeRead("@planner be brief", atPlanGate))
	require.False(t, WillBeRead("@reviewer be strict", &bead.Bead{Workflow: bead.Direct, Phase: bead.Implement}))
	require.False(t, WillBeRead("hurry", &bead.Bead{Workflow: bead.Direct, Phase: bead.Implement, Status: bead.Merging}))
}
