package mergequeue

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/gofrs/flock"

	"railyard/internal/config"
	"railyard/internal/git/merge"
	"railyard/internal/git/repo"
	"railyard/internal/rules/bead"
	"railyard/internal/yard"
	"railyard/internal/yard/suite"
)

// transferTries is how often a transfer is built and tested before it gives way to those who keep moving its target.
const transferTries = 3

// Transfer is what `ry base sync` or `ry base promote` did.
type Transfer struct {
	From    string   `json:"from"`
	To      string   `json:"to"`
	Commit  string   `json:"commit"`  // where To is now
	Moved   bool     `json:"moved"`   // false if To had it all already
	Changes int      `json:"changes"` // the commits that To lacked
	Tested  []string `json:"tested"`  // the tracks whose tests passed
	Base    string   `json:"base"`    // where work lands from now on
}

// SyncBase merges the real base into a trial branch, by default the yard's own, if the result passes every suite.
func SyncBase(ctx context.Context, y *yard.Yard, branch string, progress io.Writer) (Transfer, error) {
	branch, base, err := trialAndBase(ctx, y, branch)
	if err != nil {
		return Transfer{}, err
	}
	t := transfer{y: y, progress: progress, trial: branch, base: base, Transfer: Transfer{From: base, To: branch}}
	t.build = func(git *merge.Merger, d repo.Divergence) (onto, tip repo.Commit, err error) {
		t.Changes = repo.Changes(d.Behind)
		if there, err := git.Contains(ctx, d.Trial, d.Base); there || err != nil {
			return d.Trial, d.Trial, err
		}
		tip, err = git.Sync(ctx, d, fmt.Sprintf("Merge %s into %s", base, branch))
		return d.Trial, tip, err
	}
	return t.run(ctx)
}

// PromoteBase lands a trial branch, by default the yard's own, on the real base, if the result passes every suite.
// A stopped yard then lands on the real base again.
func PromoteBase(ctx context.Context, y *yard.Yard, branch string, progress io.Writer) (Transfer, error) {
	branch, base, err := trialAndBase(ctx, y, branch)
	if err != nil {
		return Transfer{}, err
	}
	if y.Config().Merge.Mode == config.ModePR {
		return Transfer{}, fmt.Errorf("with `merge.mode: pr` the yard never pushes to %s; open a pull request from %s", base, branch)
	}
	t := transfer{y: y, progress: progress, trial: branch, base: base, Transfer: Transfer{From: branch, To: base}}
	t.build = func(git *merge.Merger, d repo.Divergence) (onto, tip repo.Commit, err error) {
		t.Changes = repo.Changes(d.Ahead)
		tip, err = git.Promote(ctx, d, y.Config().Merge.Method == config.MethodSquash, fmt.Sprintf("Merge %s into %s", branch, base))
		return d.Base, tip, err
	}
	done, err := t.run(ctx)
	if err != nil {
		return done, err
	}
	done.Base, err = y.EndTrial(ctx, branch)
	return done, err
}

func trialAndBase(ctx context.Context, y *yard.Yard, named string) (branch, base string, err error) {
	current, err := y.CurrentBase(ctx)
	if err != nil {
		return "", "", err
	}
	base, err = y.DefaultBase(ctx)
	branch = cmp.Or(named, current)
	if err == nil && branch == base {
		err = bead.Invalidf("%s is the real base, and this needs a trial branch; name one, or begin one with `ry start --base BRANCH`", base)
	}
	return branch, base, err
}

// transfer moves one branch to a tested commit that adds the other.
//
// It takes no lease. Its push names the commit that it replaces, as the yardmaster's does, so whichever
// of the two comes second finds that the branch has moved, and builds and tests again.
type transfer struct {
	Transfer
	y           *yard.Yard
	progress    io.Writer
	trial, base string
	build       func(*merge.Merger, repo.Divergence) (onto, tip repo.Commit, err error)
}

func (t *transfer) run(ctx context.Context) (Transfer, error) {
	turn := flock.New(t.y.State.Path("base.lock"))
	if free, err := turn.TryLock(); !free {
		return Transfer{}, cmp.Or(err, errors.New("another `ry base sync` or `ry base promote` is under way; wait for it"))
	}
	defer turn.Close()
	lander := t.y.Repo.Beside()
	if err := lander.AwaitLanding(ctx); err != nil {
		return Transfer{}, err
	}
	err := t.attempt(ctx, lander)
	for try := 1; try < transferTries && (errors.Is(err, repo.ErrBaseMoved) || errors.Is(err, errConfigChanged)); try++ {
		fmt.Fprintf(t.progress, "%s or the config changed during the tests; starting again.\n", t.To)
		err = t.attempt(ctx, lander)
	}
	if err != nil {
		return Transfer{}, t.explain(err)
	}
	t.Base, err = t.y.CurrentBase(ctx)
	return t.Transfer, err
}

func (t *transfer) explain(err error) error {
	if failure, ok := errors.AsType[*suite.Failure](err); ok {
		return fmt.Errorf("%s is unchanged, since with %s it fails its tests: %s", t.To, t.From, failure.Evidence(4<<10))
	}
	switch {
	case errors.As(err, new(*merge.Conflict)):
		return fmt.Errorf("%s is unchanged: %w; merge %s into %s by hand, and run this again", t.To, err, t.base, t.trial)
	case errors.Is(err, repo.ErrBaseMoved):
		return fmt.Errorf("%s kept moving during the tests, so it still lacks %s; run this again, after `ry pause` if it is the yard that moves it", t.To, t.From)
	}
	return err
}

func (t *transfer) attempt(ctx context.Context, lander *repo.Repo) error {
	d, err := t.y.Repo.Diverge(ctx, t.trial, t.base)
	if err != nil {
		return err
	}
	git, err := merge.Open(t.y.Repo)
	if err != nil {
		return err
	}
	defer git.Close()
	onto, tip, err := t.build(git, d)
	t.Commit, t.Moved, t.Tested = string(tip), tip != onto, []string{}
	if err != nil || !t.Moved {
		return err
	}
	if err := t.test(ctx, onto, tip); err != nil {
		return err
	}
	return lander.Land(ctx, t.To, onto, tip)
}

// test runs every suite on a fresh checkout of tip. A track whose folder neither commit has is left out.
func (t *transfer) test(ctx context.Context, onto, tip repo.Commit) (err error) {
	suites := func() []config.Track { return distinctSuites(slices.Clone(t.y.Config().Tracks)) }
	scratch, tracks := t.y.Repo.Scratch("base"), suites()
	defer func() { err = errors.Join(err, scratch.Remove()) }()
	for _, track := range tracks {
		fmt.Fprintf(t.progress, "Testing %s on %s.\n", track.Name, tip.Short())
		err := suite.RunnerOf(t.y).Run(ctx, scratch, tip, track, suite.Options{Cold: true})
		if failure, ok := errors.AsType[*suite.Failure](err); ok && failure.NoFolder && !t.y.Repo.HasPath(ctx, onto, track.Dir) {
			continue
		}
		if err != nil {
			return err
		}
		t.Tested = append(t.Tested, track.Name)
	}
	t.y.Settings.Reload()
	if !slices.EqualFunc(tracks, suites(), func(a, b config.Track) bool { return suite.Digest(a) == suite.Digest(b) }) {
		return errConfigChanged
	}
	return nil
}
