package mergequeue

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"railyard/internal/config"
	"railyard/internal/git/merge"
	"railyard/internal/git/repo"
	"railyard/internal/rules/bead"
	"railyard/internal/rules/lifecycle"
	"railyard/internal/rules/train"
	"railyard/internal/store"
	"railyard/internal/sys/safetext"
)

// extend adds waiting beads to the line until it is full, or until enough reports true. It returns whether it has
// stopped early. A bead that cannot join leaves the queue without stopping the others.
func (l *line) extend(ctx context.Context, lineup *store.Lineup, most int, enough func() bool) (stopped bool, err error) {
	for len(l.cars) < most {
		waiting := slices.DeleteFunc(slices.Clone(lineup.Beads), func(b *bead.Bead) bool { return holds(l.cars, b.ID) })
		next, behind := train.Admit(l.waiters(waiting, lineup), l.waiters(lineup.Away, lineup), func(id string) bool { return holds(l.cars, id) })
		if next < 0 {
			return false, l.explainWaits(ctx, lineup.Beads, behind)
		}
		if enough() {
			return true, nil
		}
		var stays bool
		b := waiting[next]
		if _, known := l.works[b.QueueSeq]; known {
			stays, err = l.addCar(ctx, b)
		} else {
			// Its files may give it a reason to wait, so it is chosen again once they are known.
			stays, err = l.inspect(ctx, b, waiting[:min(len(waiting), next+most)])
		}
		if err != nil {
			return false, err
		}
		if !stays {
			if *lineup, err = l.queue.lineup(ctx); err != nil {
				return false, err
			}
			*lineup = l.queue.refusals.narrow(*lineup)
			l.trim(*lineup)
		}
	}
	return false, nil
}

func (l *line) waiters(beads []*bead.Bead, lineup *store.Lineup) []train.Waiter {
	waiters := make([]train.Waiter, len(beads))
	for i, b := range beads {
		waiters[i] = train.Waiter{
			ID: b.ID, Blockers: lineup.Blockers[b.ID], Layers: b.Flow.Stack.IDs(), Paths: l.works[b.QueueSeq].Paths, Contested: b.Flow.Contested,
		}
	}
	return waiters
}

// explainWaits keeps the reasons of waiting beads true, unless an obstacle or a red base is the better reason.
func (l *line) explainWaits(ctx context.Context, beads []*bead.Bead, behind map[string]string) error {
	if l.queue.obstacles > 0 || l.queue.red != nil {
		return nil
	}
	changed := map[string][]*bead.Bead{}
	for _, b := range beads {
		var why string
		if behind[b.ID] != "" {
			why = "it stays behind " + behind[b.ID] + ", whose work it is built on or shares a file with"
		}
		if b.Reason != why && !b.Held {
			b.Reason, changed[why] = why, append(changed[why], b)
		}
	}
	for why, beads := range changed {
		if err := l.queue.Store.Delay(ctx, beads, why, false); err != nil {
			return err
		}
	}
	return nil
}

// inspect finds a bead's own changes, and reports whether the bead is still in the queue afterwards.
// If it must fetch, it fetches the branches of its neighbours too.
func (l *line) inspect(ctx context.Context, b *bead.Bead, neighbours []*bead.Bead) (stays bool, err error) {
	commit := repo.Commit(b.Commit)
	if !l.git.Has(commit) || !l.fetched {
		if err := l.fetch(ctx, neighbours); err != nil {
			return false, err
		}
		l.fetched = true
	}
	if !l.git.Has(commit) && !l.queue.Repo.Adopt(ctx, b.ID, commit) {
		why := fmt.Sprintf("its commit %s is neither on %s nor on this machine", commit.Short(), b.Branch)
		return false, l.queue.Store.SendBack(ctx, b, l.queue.Settings.Policy(), why, "The work could not be merged: "+why+". Check what is in the workspace, and complete it again.")
	}
	switch there, err := l.git.Contains(ctx, l.tip, commit); {
	case err != nil:
		return false, err
	case there:
		return false, l.foundLanded(ctx, b)
	}
	work, err := l.git.WorkOf(ctx, l.tip, commit, repo.Commit(b.Flow.Base))
	if err == nil {
		l.works[b.QueueSeq] = work
	}
	return true, err
}

// addCar merges an inspected bead onto the end of the line, and reports whether it is still in the queue afterwards.
func (l *line) addCar(ctx context.Context, b *bead.Bead) (stays bool, err error) {
	work := l.works[b.QueueSeq]
	candidate, err := l.git.Add(ctx, l.commitAt(len(l.cars)), work, landingOf(l.queue.config, b))
	if conflict, ok := errors.AsType[*merge.Conflict](err); ok {
		return false, l.sendToResolve(ctx, b, conflict)
	}
	if err != nil {
		return false, err
	}
	if err := l.queue.examine(ctx, b, l.commitAt(len(l.cars)), candidate.Commit); err != nil {
		return false, err
	}
	if why := needsReview(l.queue.config, b, candidate.Paths); why != "" {
		l.queue.Log.Infof("%s waits for review: %s", b.ID, why)
		return false, l.queue.Store.AskReview(ctx, b, why)
	}
	if work.Detached && l.queue.config.Merge.Mode == config.ModePR {
		if err := l.carryOver(ctx, b, candidate); err != nil {
			return false, err
		}
	}
	l.cars = append(l.cars, car{candidate, b})
	return true, nil
}

// sendToResolve sends a bead back to be merged with the base, and with the cars that it conflicts with.
func (l *line) sendToResolve(ctx context.Context, b *bead.Bead, conflict *merge.Conflict) error {
	rivals := slices.DeleteFunc(slices.Clone(l.cars), func(c car) bool {
		return !slices.ContainsFunc(c.Paths, func(path string) bool { return slices.Contains(conflict.Paths, path) })
	})
	// A conflict between a file and a folder, or over a renamed folder, is in no file that a car has changed.
	if len(rivals) == 0 && len(l.cars) > 0 {
		if _, err := l.git.Add(ctx, l.tip, l.works[b.QueueSeq], merge.Landing{Squash: true}); err == nil {
			rivals = l.cars
		}
	}
	with := l.base
	if len(rivals) > 0 {
		with = "the queued work of " + rivals[len(rivals)-1].bead.ID
	}
	why := fmt.Sprintf("merge conflict with %s: %v", with, conflict)
	l.queue.Log.Infof("%s goes back: %s", b.ID, why)
	l.queue.noteSentBack(b)
	// The stack follows the order of the line, since the cars are known to fit together in that order.
	under := slices.DeleteFunc(slices.Clone(l.cars), func(c car) bool {
		return !holds(rivals, c.bead.ID) && !slices.Contains(b.Flow.Stack.IDs(), c.bead.ID)
	})
	return l.queue.Store.Conflicted(ctx, b, lifecycle.Conflict{Why: why, Files: conflict.Paths, Ahead: stackOf(under), Policy: l.queue.Settings.Policy()})
}

// foundLanded records a bead whose commit a person has merged by hand.
func (l *line) foundLanded(ctx context.Context, b *bead.Bead) error {
	span := repo.Span{Onto: repo.Commit(b.Flow.Base), Tip: repo.Commit(b.Commit)}
	if landing, found := l.git.LandingOf(l.tip, span.Tip); found {
		span = repo.Span{Tip: landing}
	}
	if err := l.queue.Store.FoundLanded(ctx, b, string(span.Onto), string(span.Tip)); err != nil {
		return err
	}
	l.queue.tidyAfter(ctx, []*bead.Bead{b}, []string{string(span.Tip)})
	return nil
}

// carryOver gives a bead a commit without the history that the base has lost, since a pull request would bring that back.
func (l *line) carryOver(ctx context.Context, b *bead.Bead, candidate merge.Candidate) error {
	work, err := l.git.Squash(ctx, candidate.Tree, l.tip, safetext.Line(b.Title))
	if err != nil {
		return err
	}
	if err := l.queue.Repo.PushBranch(ctx, b.Branch, work); err != nil {
		return err
	}
	if err := l.queue.Store.CarryOver(ctx, b, bead.Work{Commit: string(work), Base: string(l.tip)}); err != nil {
		return err
	}
	b.Commit, l.works[b.QueueSeq] = string(work), merge.Work{From: l.tip, Tip: work, Paths: candidate.Paths}
	return nil
}

// landingOf says how a bead's commit is written. A squashed one names the agent, as it has none of the agent's own commits.
func landingOf(c *config.Config, b *bead.Bead) merge.Landing {
	squash := c.Merge.Method == config.MethodSquash
	if squash && b.Flow.Agent != "" {
		return merge.Landing{Message: b.LandingMessage("Agent: " + safetext.Line(b.Flow.Agent)), Squash: true}
	}
	return merge.Landing{Message: b.LandingMessage(), Squash: squash}
}

// needsReview says why a change may not land without a person's approval, or "".
func needsReview(c *config.Config, b *bead.Bead, paths []string) string {
	if b.Approved == b.Commit {
		return ""
	}
	if why := heldByGuards(c, b); why != "" {
		return why
	}
	if c.MergeGate() {
		return "every change needs approval in this yard"
	}
	protected := c.ProtectedAmong(paths)
	if len(protected) == 0 {
		return ""
	}
	return "it changes protected files: " + strings.Join(protected[:min(len(protected), 20)], ", ")
}
