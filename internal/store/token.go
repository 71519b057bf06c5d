//go:build !unfenced

package store

func holds(b *Bead, r *Run) bool { return b.Token == r.ID }
