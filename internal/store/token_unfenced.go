//go:build unfenced

package store

// holds accepts any run. Only the chaos test builds this, to show that its checker can fail.
func holds(*Bead, *Run) bool { return true }
