package doctor

import (
	"context"
	"strings"

	"railyard/internal/git/repo"
	"railyard/internal/yard"
)

// hooks says whether the repository's commit hooks judge the agents' work. It says nothing if there are none and none are wanted.
func (e *checkup) hooks(ctx context.Context, y *yard.Yard, base repo.Commit) {
	hooks, err := y.Repo.Hooks(ctx, base)
	paths := make([]string, len(hooks))
	for i, h := range hooks {
		paths[i] = h.Path
	}
	switch wanted := y.Config().Merge.Hooks; {
	case err != nil, wanted && len(hooks) > 0:
		e.judge("hooks", err, "each change must pass %s", strings.Join(paths, " and "))
	case wanted:
		e.note("hooks", Warning, "`merge.hooks` is set, but this checkout has no pre-commit or commit-msg hook; install them here, or remove the key")
	case len(hooks) > 0:
		e.note("hooks", Warning, "the repository's hooks are skipped (%s); set `merge.hooks: true` to have them judge each change", strings.Join(paths, ", "))
	}
}
