package workflow

import (
	"slices"
	"strings"
	"unicode"

	"railyard/internal/rules/bead"
)

// roles says who does each phase.
var roles = map[bead.Phase]string{
	bead.Research: "researcher", bead.Decide: "planner", bead.Plan: "planner",
	bead.PlanReview: "reviewer", bead.Implement: "developer", bead.QA: "reviewer",
}

// RoleOf names the role that does a phase.
func RoleOf(phase bead.Phase) string { return roles[phase] }

// Addresses reports whether a remark is for the run of a phase: it mentions
// that role, as in @Planner, or it mentions none.
func Addresses(remark string, phase bead.Phase) bool {
	words := strings.FieldsFunc(strings.ToLower(remark), func(r rune) bool { return r != '@' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	mentioned := func(p bead.Phase) bool { return slices.Contains(words, "@"+roles[p]) }
	return mentioned(phase) || !slices.ContainsFunc(bead.Phases, mentioned)
}

// WillBeRead reports whether a run that a remark addresses is still to come, if nothing sends the bead back.
func WillBeRead(remark string, b *bead.Bead) bool {
	ahead := slices.DeleteFunc(append(Phases(b), b.Phase), func(p bead.Phase) bool {
		distance := slices.Index(bead.Phases, p) - slices.Index(bead.Phases, b.Phase)
		return distance < 0 || distance == 0 && b.Status == bead.Review
	})
	return !HandedIn(b) && slices.ContainsFunc(ahead, func(p bead.Phase) bool { return Addresses(remark, p) })
}
