package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"railyard/internal/git/repo"
	"railyard/internal/rules/bead"
	"railyard/internal/rules/guard"
	"railyard/internal/store"
	"railyard/internal/sys/safetext"
	"railyard/internal/yard/ops"
)

// complete takes the agent's `ry complete`, if there is something fit to land. While a check or a hook is still running
// it returns no bead and no error, and the caller asks again.
func (j *job) complete(ctx context.Context, c ops.Completion) (b *bead.Bead, err error) {
	c.Subject = cmp.Or(c.Subject, j.judging.subject)
	j.judging.subject = c.Subject
	details := store.Details{Verdict: c.Verdict, Subject: c.Subject, Explanation: c.Explain}
	if !j.readOnly() {
		details.Findings, err = j.judgeWork(ctx, c)
		if errors.Is(err, errStillJudging) {
			return nil, nil
		}
		if err != nil {
			return nil, err
		}
	}
	err = store.RetryWhileUnavailable(ctx, func() (err error) {
		b, err = j.store.Complete(ctx, j.Run, c.Summary, details)
		return err
	})
	if err == nil && !j.readOnly() {
		j.judging.accept(c)
	}
	return b, err
}

// checkWork refuses conflict markers, work that would be left out, what the guards, the hooks and the check object to,
// and a run that has neither changed a file nor split its bead.
func (j *job) checkWork(ctx context.Context, c ops.Completion) (findings bead.Findings, err error) {
	if err := j.workspace.Include(ctx, c.Include); err != nil {
		return nil, err
	}
	vet := func(p repo.Proposal) error {
		findings, err = j.guard(ctx, p, c)
		if err != nil {
			return err
		}
		return j.startNextTrial(ctx, p, c)
	}
	changed, err := j.workspace.Check(ctx, repo.Completion{Message: safetext.Line(j.Bead.Title), LeaveOut: c.LeaveOut, Vet: vet})
	if err != nil || changed || c.NoChange || j.Bead.Type == bead.Spike {
		return findings, err
	}
	children, err := j.store.Beads(ctx, store.Filter{Parent: j.Bead.ID, CreatedBy: j.Run.ID})
	if err == nil && len(children) == 0 {
		return nil, errors.New("nothing has changed in the workspace; make the change, or add --no-change if none is needed")
	}
	return nil, err
}

// guard refuses a change that a guard holds, unless the agent explains it. With the guards off it looks for nothing,
// since the yardmaster records the findings.
func (j *job) guard(ctx context.Context, p repo.Proposal, c ops.Completion) (bead.Findings, error) {
	guards := j.yard.Config().Merge.Guard
	if len(guards) == 0 {
		return nil, nil
	}
	if what := guard.SecretInMessage(c.Subject + "\n" + c.Summary); what != "" && slices.Contains(guards, bead.GuardFiles) {
		return nil, fmt.Errorf("the subject and the summary become a commit's message, and %s; complete again without that", what)
	}
	findings, err := j.yard.Inspector().Examine(ctx, p.Base, p.Commit)
	held := findings.Of(guards)
	if err != nil || len(held) == 0 || c.Explain != "" {
		return findings, err
	}
	return nil, fmt.Errorf("this change needs a person's approval as it is:\n%s\n"+
		"Undo that and complete again. If the bead really needs it, add `--explain \"why\"`, and a person decides", held.List())
}
