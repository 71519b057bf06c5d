// Package guards reads changes from the mirror, and has the rules of package guard examine them.
package guards

import (
	"context"
	"fmt"
	"slices"

	"railyard/internal/git/repo"
	"railyard/internal/rules/bead"
	"railyard/internal/rules/guard"
	"railyard/internal/yard/secrets"
	"railyard/internal/yard/settings"
)

// Inspector examines the changes of one yard.
type Inspector struct {
	Repo     *repo.Repo
	Settings *settings.Live
	Secrets  *secrets.Secrets
}

// Examine returns what both guards find in the change from base to c, whether they are on or not.
func (i Inspector) Examine(ctx context.Context, base, c repo.Commit) (bead.Findings, error) {
	change, err := i.Read(ctx, base, c)
	if err != nil {
		return nil, err
	}
	config := i.Settings.Config()
	policy := guard.Policy{MaxFileBytes: int64(config.Merge.MaxFileMB * (1 << 20)), Secrets: i.Secrets.Vault().Values(), Mask: i.Secrets.Mask}
	for _, track := range config.Tracks {
		policy.TestCommands = append(policy.TestCommands, track.Test)
	}
	return guard.Examine(change, policy), nil
}

// Read returns the change from base to c.
func (i Inspector) Read(ctx context.Context, base, c repo.Commit) (guard.Change, error) {
	contents, err := i.Repo.Contents(ctx, base, c)
	if err != nil {
		return guard.Change{}, fmt.Errorf("read the change in %s: %w", c.Short(), err)
	}
	return guard.Change{Files: filesOf(contents.Files), Neighbours: contents.Neighbours}, nil
}

// Screen returns a *repo.Withheld if the guard `files` is on, and a push of c would carry a suspected secret.
func (i Inspector) Screen(ctx context.Context, base, c repo.Commit) error {
	if !slices.Contains(i.Settings.Config().Merge.Guard, bead.GuardFiles) {
		return nil
	}
	files, err := i.Repo.Unpublished(ctx, base, c)
	if err != nil {
		return fmt.Errorf("look for secrets in %s: %w", c.Short(), err)
	}
	if found := guard.Secrets(filesOf(files), i.Secrets.Vault().Values()); len(found) > 0 {
		return &repo.Withheld{Why: i.Secrets.Mask(found.Brief())}
	}
	return nil
}

func filesOf(changes []repo.FileChange) []guard.File {
	files := make([]guard.File, len(changes))
	for n, f := range changes {
		files[n] = guard.File{Before: guard.Version(f.Before), After: guard.Version(f.After)}
	}
	return files
}
