package bead

// GatePull is where a bead waits while its pull request is open, or has been closed.
const GatePull Gate = "pull_request"

// AwaitsPull reports whether the bead is in review on GitHub, and not in the yard.
func (b *Bead) AwaitsPull() bool { return b.Status == Review && b.Gate == GatePull }
