package keeper

import (
	"context"
	"fmt"
	"strings"

	"railyard/internal/git/repo"
	"railyard/internal/rules/bead"
	"railyard/internal/yard"
)

// prepareBase returns the branch that a start will land on, which it makes if need be.
func prepareBase(ctx context.Context, y *yard.Yard, integration string) (string, error) {
	if prefix := y.Config().BranchPrefix + "/"; strings.HasPrefix(prefix, integration+"/") {
		return "", bead.Invalidf("--base %s would leave no room for the beads' branches under %s; name another", integration, prefix)
	}
	if _, err := repo.CheckGit(ctx); err != nil {
		return "", err
	}
	base, err := y.DefaultBase(ctx)
	if err != nil {
		return "", err
	}
	if integration != "" {
		if err := y.Repo.EnsureBranch(ctx, integration, base); err != nil {
			return "", fmt.Errorf("make the branch %s: %w", integration, err)
		}
		base = integration
	}
	_, err = y.Repo.Fetch(ctx, base)
	return base, err
}
