package ops

import (
	"railyard/internal/git/repo"
	"railyard/internal/rules/bead"
)

// WorkOf describes a bead's work in the form from which its workspace is prepared.
func WorkOf(b *bead.Bead, base string) repo.Work {
	work := repo.Work{Base: base, Branch: b.Branch, BuiltOn: repo.Commit(b.Flow.Base), Proposed: b.PullRequest != ""}
	for _, layer := range b.Flow.Stack {
		work.Stack = append(work.Stack, repo.Layer{Bead: layer.Bead, Branch: layer.Branch, From: repo.Commit(layer.Base), Tip: repo.Commit(layer.Commit)})
	}
	return work
}
