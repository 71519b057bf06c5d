package ops

import "railyard/internal/rules/bead"

// Failure is why the last attempt of a blocked bead failed.
type Failure struct {
	// Evidence is what its next run will be told, such as the failed tests and their output.
	Evidence string `json:"evidence"`
	// Log is the command that prints all of the output.
	Log string `json:"log"`
}

// failureOf is nil unless a bead is blocked after a failed attempt.
func failureOf(b *bead.Bead) *Failure {
	if b.Status != bead.Blocked || b.Gate == bead.GateQuestion || b.Attempts == 0 || b.Evidence == "" {
		return nil
	}
	f := &Failure{Evidence: b.Evidence, Log: "ry logs " + b.ID}
	if b.Flow.BackFromTest {
		f.Log += " --tests"
	}
	return f
}
