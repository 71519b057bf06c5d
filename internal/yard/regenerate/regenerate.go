// Package regenerate settles merge conflicts in generated files, by the commands of merge.regenerate.
package regenerate

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"time"

	"railyard/internal/config"
	"railyard/internal/git/repo"
	"railyard/internal/yard"
	"railyard/internal/yard/suite"
)

// drafts says, by a file's name, how much of a conflict its tool can read. Any other file starts as the base has it.
var drafts = map[string]repo.Draft{
	"package-lock.json":   repo.DraftMarked,
	"npm-shrinkwrap.json": repo.DraftMarked,
	"pnpm-lock.yaml":      repo.DraftMarked,
	"go.sum":              repo.DraftUnion,
	"Cargo.lock":          repo.DraftBaseWins,
}

// For returns the settler of a yard. It runs each command as a track's setup is run: in the sandbox, and for no longer
// than limits.test. The output of the last command that failed is in regenerate.log, among the yard's logs.
func For(y *yard.Yard) *repo.Settler {
	return &repo.Settler{
		Recipe: func(file string) (repo.Recipe, bool) {
			rule, ok := y.Config().RegenerateRule(file)
			return repo.Recipe{Dir: path.Clean(rule.Dir), Command: rule.Run, Draft: drafts[path.Base(file)]}, ok
		},
		Run: func(ctx context.Context, in *repo.Scratch, recipe repo.Recipe) (bool, error) {
			place := suite.Place{Path: in.Path(), Record: in.Record()}
			err := suite.RunnerOf(y).Setup(ctx, place, config.Track{Dir: recipe.Dir, Setup: recipe.Command})
			if failure, ok := errors.AsType[*suite.Failure](err); ok {
				report := fmt.Sprintf("%s `%s` %s, so the conflict stands:\n%s\n", time.Now().Format(time.RFC3339), recipe.Command, failure.What, failure.Output)
				log := y.State.LogFile("regenerate")
				return false, errors.Join(os.MkdirAll(filepath.Dir(log), 0o700), os.WriteFile(log, []byte(report), 0o600))
			}
			return err == nil, err
		},
	}
}
