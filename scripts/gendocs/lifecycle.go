package main

import (
	"fmt"
	"slices"
	"strings"

	"railyard/internal/rules/bead"
	"railyard/internal/rules/lifecycle"
)

const lifecycleIntro = `# The life of a bead

<!-- Written by "make docs" from the table in internal/rules/lifecycle. -->

Every change of a bead's status is one of the moves on this page, and the store refuses any other.
The diagram shows the moves between statuses. It leaves out those that can start from nearly anywhere, such as cancelling.

`

// mostDrawn is the largest number of statuses from which a move in the diagram may start.
const mostDrawn = 4

func lifecyclePage() string {
	var out strings.Builder
	out.WriteString(lifecycleIntro)
	fenced(&out, "mermaid", diagram())
	out.WriteString("A state is a status together with what refines it. The table gives each state's status in brackets where the two differ.\n\n")
	out.WriteString("| Move | From | To | Attempts |\n|---|---|---|---|\n")
	attempts := map[lifecycle.Attempts]string{lifecycle.Spent: "spends one", lifecycle.Renewed: "start again"}
	for _, row := range lifecycle.Table {
		to := string(row.To)
		if status := string(row.To.Status()); status != to {
			to += " (" + status + ")"
		}
		fmt.Fprintf(&out, "| %s | %s | %s | %s |\n", row.On, strings.Join(bead.Words(row.From), ", "), to, attempts[row.Attempts])
	}
	return out.String()
}

func diagram() string {
	lines := []string{"stateDiagram-v2"}
	for _, from := range bead.Statuses {
		for _, to := range bead.Statuses {
			var causes []string
			for _, row := range lifecycle.Table {
				starts := statusesOf(row.From)
				if from != to && row.To.Status() == to && starts[from] && len(starts) <= mostDrawn {
					causes = append(causes, string(row.On))
				}
			}
			if len(causes) > 0 {
				lines = append(lines, fmt.Sprintf("  %s --> %s: %s", from, to, strings.Join(slices.Compact(causes), ", ")))
			}
		}
	}
	return strings.Join(lines, "\n")
}

func statusesOf(states []lifecycle.State) map[bead.Status]bool {
	statuses := map[bead.Status]bool{}
	for _, state := range states {
		statuses[state.Status()] = true
	}
	return statuses
}
