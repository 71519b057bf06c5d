package mergequeue

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"unicode"

	"railyard/internal/git/repo"
	"railyard/internal/rules/alert"
	"railyard/internal/rules/bead"
	"railyard/internal/store"
)

// errRefused means that the repo has refused a train, and that the next one will find out more.
var errRefused = errors.New("the repo refused the train")

// refusals finds out whether the repo refuses one bead's content or every push to the base. It halves
// the train until one bead is refused alone. That bead is at fault if the repo's words name one of its
// files, or if it is refused again after another bead has landed.
type refusals struct {
	limit int           // the most beads in the next train; 0 is no limit
	alone map[int64]int // by place in the queue: how many landings there had been when the bead was last refused alone
	// named lists the beads that have been sent back once because a refusal named one of their files. The refusal of a
	// frozen base may name a file too, so this counts as evidence only once.
	named    []string
	landings int
	turn     int // which bead to try next, once all have been refused
}

// narrow leaves the beads that the line should take while the repo refuses some. Each of those can land by itself.
func (r *refusals) narrow(lineup store.Lineup) store.Lineup {
	if len(r.untried(lineup.Beads)) == len(lineup.Beads) {
		return lineup
	}
	beads := independent(lineup)
	if i := slices.IndexFunc(beads, r.overtaken); i >= 0 {
		beads = beads[i : i+1]
	} else if untried := r.untried(beads); len(untried) > 0 || len(beads) == 0 {
		beads = untried
	} else {
		beads = beads[r.turn%len(beads):][:1]
	}
	return store.Lineup{Beads: beads}
}

// independent lists the queued beads that have no blocker left.
func independent(lineup store.Lineup) []*bead.Bead {
	return slices.DeleteFunc(slices.Clone(lineup.Beads), func(b *bead.Bead) bool { return len(lineup.Blockers[b.ID]) > 0 })
}

func (r *refusals) untried(queue []*bead.Bead) []*bead.Bead {
	return slices.DeleteFunc(slices.Clone(queue), func(b *bead.Bead) bool {
		_, refused := r.alone[b.QueueSeq]
		return refused
	})
}

func (r *refusals) refusedAlone(b *bead.Bead) {
	if r.alone == nil {
		r.alone = map[int64]int{}
	}
	r.alone[b.QueueSeq] = r.landings
	r.turn++
}

// overtaken reports whether another bead has landed since this one was refused alone.
func (r *refusals) overtaken(b *bead.Bead) bool {
	landings, refused := r.alone[b.QueueSeq]
	return refused && landings < r.landings
}

// landed takes note of a landing. If the repo takes a bead that it had refused, its refusals were not about content.
func (r *refusals) landed(beads []*bead.Bead) {
	r.landings++
	r.limit, r.named = min(2*r.limit, math.MaxInt32), nil
	if len(r.untried(beads)) < len(beads) {
		r.limit = 0
		clear(r.alone)
	}
}

// refused handles the repo's refusal of some cars. It returns the base's new tip if they have landed after all.
func (l *line) refused(ctx context.Context, cars []car, refusal *repo.Obstacle) (repo.Commit, error) {
	l.queue.Log.Warn(refusal)
	if len(cars) > 1 {
		l.queue.refusals.limit = len(cars) / 2
		return "", errRefused
	}
	// A host checks every commit, even one whose file the agent has since removed. A squashed commit holds only the tested files.
	squashed, b := cars[0], cars[0].bead
	var err error
	squashed.Commit, err = l.git.Squash(ctx, squashed.Tree, l.tip, landingOf(l.queue.config, b).Message)
	if err != nil {
		return "", err
	}
	tip, err := l.push(ctx, []car{squashed})
	if !errors.As(err, &refusal) || !refusal.Refused {
		return tip, err
	}
	if l.queue.refusals.overtaken(b) || namesFile(refusal.Reason, squashed.Paths) && !slices.Contains(l.queue.refusals.named, b.ID) {
		l.queue.refusals.named = append(l.queue.refusals.named, b.ID)
		l.queue.refusals.limit = 0
		words := l.queue.Secrets.Mask(refusal.Reason)
		l.queue.Log.Infof("%s goes back: the repo refuses it", b.ID)
		evidence := "The work was finished, but the repository refuses it. Change the files so that it is accepted, and leave the history to the yard.\n" + words
		return "", cmp.Or(l.queue.Store.SendBack(ctx, b, l.queue.Settings.Policy(), words, evidence), errRefused)
	}
	l.queue.refusals.refusedAlone(b)
	return "", l.tryOthers(ctx, refusal)
}

// tryOthers returns errRefused while some bead has yet to be tried, and then the refusal itself.
func (l *line) tryOthers(ctx context.Context, refusal *repo.Obstacle) error {
	lineup, err := l.queue.lineup(ctx)
	queue := independent(lineup)
	untried := l.queue.refusals.untried(queue)
	if err != nil || len(untried) == 0 || l.queue.Only != "" {
		return cmp.Or[error](err, refusal)
	}
	if len(queue)-len(untried) == 1 {
		return errRefused
	}
	// Trying them all may take hours, and two refusals are reason enough to tell a person.
	l.queue.cleared = false
	return cmp.Or(l.queue.Store.Raise(ctx, alert.LandingScope, alert.CannotLand, l.queue.Secrets.Mask("nothing can land: "+refusal.Reason)), errRefused)
}

// namesFile reports whether the host's own lines of output name one of the paths. A bare word such as "main" or "test"
// does not count.
func namesFile(words string, paths []string) bool {
	var named []string
	for line := range strings.Lines(words) {
		if _, said, ok := strings.Cut(line, "remote: "); ok {
			named = append(named, strings.FieldsFunc(said, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("\"'`:,;()[]", r) })...)
		}
	}
	return slices.ContainsFunc(paths, func(path string) bool {
		return strings.ContainsAny(path, "./") && (slices.Contains(named, path) || slices.Contains(named, path+"."))
	})
}
