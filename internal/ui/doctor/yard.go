package doctor

import (
	"context"
	"strings"

	"railyard/internal/config"
	"railyard/internal/git/repo"
	"railyard/internal/yard"
)

func (e *checkup) config(c *config.Config) {
	e.note("config", OK, "%s (tracks: %s)", c.Path, strings.Join(c.TrackNames(), ", "))
	for _, t := range c.Tracks {
		if t.Test == config.NoTest {
			e.note("tests "+t.Name, Warning, "its work lands untested; set the track's `test:`")
		}
	}
}

func (e *checkup) database(ctx context.Context, y *yard.Yard) (usable bool) {
	err := y.Connect(ctx)
	at := y.Database()
	return e.judge("database", err, "%s at %s:%d", y.Config().Database(), at.Host, at.Port)
}

// repository returns the tip of the base branch, if that can be read.
func (e *checkup) repository(ctx context.Context, y *yard.Yard) (tip repo.Commit, ok bool) {
	base, err := y.CurrentBase(ctx)
	if err == nil {
		tip, err = y.Repo.Fetch(ctx, base)
	}
	if !e.judge("repository", err, "%s of %s is at %s", base, y.Repo, tip.Short()) {
		return "", false
	}
	prefix := y.Config().BranchPrefix
	pushes := e.judge("push access", y.Repo.CanPush(ctx, base, prefix), "branches can be pushed under %s/", prefix)
	if merge := y.Config().Merge; pushes && merge.Fence && merge.Mode != config.ModePR {
		e.judge("landing", y.Repo.CanLand(ctx, y.State.ID, tip), "the repository takes the kind of push that a landing needs")
	}
	warnings, err := y.Repo.Examine(ctx, tip)
	for _, warning := range warnings {
		e.note("checkout", Warning, "%s", warning)
	}
	if err != nil {
		e.note("checkout", Failed, "%v", err)
	}
	return tip, err == nil
}
