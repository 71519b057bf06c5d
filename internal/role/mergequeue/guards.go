package mergequeue

import (
	"context"
	"slices"
	"strings"

	"railyard/internal/config"
	"railyard/internal/git/repo"
	"railyard/internal/rules/bead"
	"railyard/internal/sys/safetext"
	"railyard/internal/yard/guards"
)

// examined lists the places in the queue whose commits the guards have looked at under one config.
type examined struct {
	config *config.Config
	places map[int64]bool
}

// mostExamined bounds that list in a yardmaster that runs for months.
const mostExamined = 10_000

func (p Parts) inspector() guards.Inspector {
	return guards.Inspector{Repo: p.Repo, Settings: p.Settings, Secrets: p.Secrets}
}

// examine records what the guards find in the merge of a bead's recorded commit, which may differ from what `ry complete`
// saw. It looks once, however often the bead is merged. An approved commit has been looked at already.
func (q *Queue) examine(ctx context.Context, b *bead.Bead, onto, merged repo.Commit) error {
	if q.examined.config != q.config || len(q.examined.places) > mostExamined {
		q.examined = examined{q.config, map[int64]bool{}}
	}
	if q.examined.places[b.QueueSeq] || b.Approved == b.Commit || isPlainRevert(b) {
		return nil
	}
	findings, err := q.inspector().Examine(ctx, onto, merged)
	if err == nil {
		err = q.recordFindings(ctx, b, findings)
	}
	q.examined.places[b.QueueSeq] = err == nil
	return err
}

// isPlainRevert reports whether a bead is just what a person asked for with `ry revert`, which no agent has touched.
func isPlainRevert(b *bead.Bead) bool { return b.Reverts != "" && b.Iterations == 0 }

func (q *Queue) recordFindings(ctx context.Context, b *bead.Bead, findings bead.Findings) error {
	if slices.Equal(findings, b.Flow.Findings) {
		return nil
	}
	b.Flow.Findings = findings
	return q.Store.RecordFindings(ctx, b, findings)
}

// heldByGuards says why the guards that are on hold a bead, or returns "".
func heldByGuards(c *config.Config, b *bead.Bead) string {
	held := b.Flow.Findings.Of(c.Merge.Guard)
	if len(held) == 0 {
		return ""
	}
	why := "a guard holds it: " + held.Brief()
	if b.Flow.Explanation == "" {
		return why + "; nobody has explained that"
	}
	return why + "; the explanation: " + strings.TrimSuffix(safetext.Short(b.Flow.Explanation, 300), ".")
}
