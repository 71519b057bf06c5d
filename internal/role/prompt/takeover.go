package prompt

import "railyard/internal/rules/bead"

// Takeover is what an agent is told when a person opens its session on a terminal.
type Takeover struct{ Bead *bead.Bead }

// Render words the prompt.
func (p Takeover) Render() (string, error) { return render("takeover.md", p) }
