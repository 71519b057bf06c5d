package bead

// Layer is the work of one queued bead, as another bead was built on it.
type Layer struct {
	Bead   string `json:"bead"`
	Commit string `json:"commit"`
	Base   string `json:"base"` // the layer's own changes are those from Base to Commit
}

// Stack lists the layers under a bead's work, lowest first.
type Stack []Layer

// IDs names the beads of a stack.
func (s Stack) IDs() []string {
	ids := make([]string, len(s))
	for i, layer := range s {
		ids[i] = layer.Bead
	}
	return ids
}
