package suite

import (
	"context"
	"errors"

	"railyard/internal/config"
	"railyard/internal/git/repo"
)

// Check runs a track's check. It passes where the track's folder does not exist yet, as setup does.
func (r Runner) Check(ctx context.Context, p Place, t config.Track) error {
	err := r.run(ctx, p, t, t.Check)
	if failure, ok := errors.AsType[*Failure](err); ok && failure.NoFolder {
		return nil
	}
	return err
}

// Hook runs one of the repository's hooks from the checkout's root, as git or husky would.
func (r Runner) Hook(ctx context.Context, p Place, t config.Track, h repo.Hook, program string) error {
	call := `"$RY_HOOK"`
	if h.Husky {
		call = `PATH="$PWD/node_modules/.bin:$PATH" sh -e ` + call
	}
	if h.Name == repo.CommitMsg {
		call += " " + repo.HookMessage
	}
	t.Dir = "."
	// Many hooks do nothing where CI is set.
	return r.run(ctx, p, t, "unset CI; "+call, "RY_HOOK="+program, "GIT_EDITOR=:")
}
