package prompt

import (
	"railyard/internal/rules/bead"
	"railyard/internal/rules/workflow"
)

// Final ends the prompt of an agent that hands in its work as its last message.
type Final struct{ Phase bead.Phase }

// Judges reports whether the message must state a verdict.
func (f Final) Judges() bool { return workflow.Judges(f.Phase) }

// Render words the addition, which is empty for the supervisor.
func (f Final) Render() (string, error) { return render("final.md", f) }
